import gzip
import socket
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest

from app.api import bodies, inputs
from app.service import job_requests
from tests.support.access import filled, operations
from tests.support.databases import on_sqlite
from tests.support.http import assert_problem
from tests.support.stores import contents, rows_of

pytestmark = on_sqlite
CSV, JSON = {"content-type": "text/csv"}, {"content-type": "application/json"}
GZIP = {"content-encoding": "gzip"}
MIB = 2**20


def observation(hour=0, padding=0):
    row = f'[{{"site": "mast", "valid_time": "2025-07-14T{hour:02}:00Z", "temperature": 12}}]'
    return row.encode() + b" " * padding


def first_reply(client, head, body=b""):
    """What the server says although the request is not yet whole."""
    with socket.create_connection((client.base_url.host, client.base_url.port), timeout=60) as connection:
        connection.sendall(f"{head}\r\nHost: localhost\r\n\r\n".encode() + body)
        return connection.recv(65_536)


def test_every_route_refuses_a_long_body_before_it_has_come(client):
    for method, path, operation in operations(client.get("/openapi.json").json()):
        if method != "GET":
            length = (64 if path in ("/observations", "/nwp") else 4) * MIB + 1
            assert b" 413 " in first_reply(client, f"{method} {filled(path)} HTTP/1.1\r\nContent-Length: {length}")
            assert "413" in operation["responses"]


def test_a_body_without_a_length_is_refused_as_it_passes_the_limit(client):
    unfinished = b"%x\r\n" % (8 * MIB) + b" " * (4 * MIB + 1)
    assert b" 413 " in first_reply(client, "POST /retrain HTTP/1.1\r\nTransfer-Encoding: chunked", unfinished)
    assert_problem(client.post("/retrain", content=iter([b" " * MIB] * 5), headers=JSON), 413, "too_large", "4 MiB")
    assert client.post("/retrain", content=iter([b"{}", b" " * (4 * MIB - 2)]), headers=JSON).status_code == 202


def test_a_body_that_stops_coming_is_given_up(client, monkeypatch):
    monkeypatch.setattr(bodies, "LONGEST_SILENCE_SECONDS", 0.05)
    assert b" 408 " in first_reply(client, "POST /retrain HTTP/1.1\r\nContent-Length: 2", b"{")


def test_headers_without_end_are_cut_off(client):
    assert client.get("/sites", headers={"cookie": "x" * 60_000}).is_success
    with pytest.raises(ConnectionError):
        first_reply(client, "GET /sites HTTP/1.1\r\nCookie: " + "x" * 32 * MIB)


def test_gzip_is_read_whole_or_not_at_all(service, client):
    before, packed = contents(service), gzip.compress(observation(padding=MIB))
    for broken in (packed[:-4], packed[:-8] + bytes(8), observation()):
        assert_problem(client.post("/observations", content=broken, headers=JSON | GZIP), 422, "invalid_input", "gzip")
    other = JSON | {"content-encoding": "br"}
    assert_problem(client.post("/observations", content=packed, headers=other), 415, "unsupported_media_type", "gzip")
    assert contents(service) == before
    in_two_members = gzip.compress(observation(1)[:20]) + gzip.compress(observation(1)[20:])
    for body in (packed, in_two_members):
        assert client.post("/observations", content=body, headers=JSON | GZIP).json()["observations"] == 1


def test_gzip_is_unpacked_no_further_than_the_limit(client):
    a_gibibyte = gzip.compress(b" " * MIB) * 1024
    client.get("/sites")
    tracemalloc.start()
    try:
        response = client.post("/retrain", content=a_gibibyte, headers=JSON | GZIP)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert_problem(response, 413, "too_large", "once unpacked")
    assert peak < 20 * MIB


def test_too_many_rows_or_values_are_refused_before_they_are_parsed(client):
    for body, headers, phrase in [
        (b"a\n" * 1_000_002, CSV, "1,000,000 rows"),
        (b"[" + b"{}," * 1_000_001 + b"]", JSON, "1,000,000 rows"),
        (b"[" + b"1," * 10_000_001 + b"]", JSON, "10,000,000 values"),
    ]:
        assert_problem(client.post("/nwp", content=body, headers=headers), 413, "too_large", phrase)
    sparse = [{f"field{number}": 1 for number in range(300)}] + [{}] * 40_000
    assert_problem(client.post("/nwp", json=sparse), 422, "invalid_input", "most rows lack most")


def test_large_bodies_take_turns_while_small_ones_pass_and_none_is_lost(service, client, monkeypatch):
    check, inside, seen, go_on = inputs._check_size, [], [], threading.Event()

    def watched(body, media_type):
        if len(body) > MIB:
            inside.append(1)
            go_on.wait(60)
            seen.append(len(inside))
            inside.pop()
        check(body, media_type)

    def post(hour, padding=MIB):
        return client.post("/observations", content=observation(hour, padding), headers=JSON).status_code

    monkeypatch.setattr(inputs, "_check_size", watched)
    with ThreadPoolExecutor(6) as senders:
        large = senders.map(post, range(6))
        while not inside:
            go_on.wait(0.01)
        assert post(6, padding=0) == 200
        go_on.set()
        assert list(large) == [200] * 6
    assert (seen, len(rows_of(service, "observations"))) == ([1] * 6, 7)


def test_past_the_room_for_waiting_bodies_the_caller_is_told_to_come_back(client, monkeypatch):
    monkeypatch.setattr(bodies, "MOST_WAITING_BYTES", 2 * MIB)
    response = client.post("/observations", content=observation(padding=3 * MIB), headers=JSON)
    assert_problem(response, 429, "too_busy", "send it again")
    assert int(response.headers["retry-after"]) > 0
    for _ in range(3):  # each gives its room back
        assert client.post("/observations", content=observation(padding=MIB), headers=JSON).is_success


def test_retraining_joins_the_waiting_job_and_the_queue_has_an_end(client, monkeypatch):
    monkeypatch.setattr(job_requests, "MOST_QUEUED", 1)
    first, again = (client.post("/retrain", json={"variables": ["temperature"]}) for _ in range(2))
    assert (again.status_code, again.json()["id"]) == (202, first.json()["id"])
    response = client.post("/retrain", json={})
    assert_problem(response, 429, "too_busy")
    assert "retry-after" in response.headers


def test_every_route_refuses_a_parameter_that_it_does_not_know(service, client):
    before = contents(service)
    for method, path, _ in operations(client.get("/openapi.json").json()):
        response = client.request(method, f"{filled(path, 'mast')}?colour")
        assert_problem(response, 422, "invalid_input", "'colour' in the query")
    assert contents(service) == before
    assert_problem(client.get("/models?stauts=active"), 422, "invalid_input", "Did you mean status?")
    assert_problem(client.delete("/sites/mast?purge=false&purge=true"), 422, "invalid_input", "more than once")
    assert client.get("/forecast/mast?variables=temperature&variables=temperature").is_success
    assert_problem(client.get(f"/models?site={'x' * 40_000}"), 422, "invalid_input", "32 KiB")
    with closing(HTTPConnection(client.base_url.host, client.base_url.port)) as plain:  # httpx sends no longer URL
        plain.request("GET", f"/models?site={'x' * 70_000}")
        assert b"32 KiB" in plain.getresponse().read()


@pytest.mark.parametrize("body", [b'{"sites": ["\xff"]}', b"[" * 100_000], ids=["not UTF-8", "too deep"])
def test_json_that_cannot_be_read_is_invalid_input(client, body):
    assert_problem(client.post("/retrain", content=body, headers=JSON), 422, "invalid_input", "JSON")


def test_every_error_is_described_as_a_problem_document(client):
    for method, path, operation in operations(client.get("/openapi.json").json()):
        for status, response in operation["responses"].items():
            if status >= "400":
                assert list(response["content"]) == ["application/problem+json"], (method, path, status)
