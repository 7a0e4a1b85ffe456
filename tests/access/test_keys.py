import logging
import time

import pytest

from app.api.access_rules import role_needed
from app.errors import Conflict, InvalidInput, NotFound
from app.service import key_format, keys
from tests.support.access import bearer, filled, new_key, operations
from tests.support.databases import on_postgresql, on_sqlite
from tests.support.http import assert_problem
from tests.support.stores import contents

ROLES = ["read", "ingest", "admin"]
TRUSTED_FOR = 1.05  # a server never goes by keys that it read longer ago


def expected_role(method, path):
    if method == "GET":
        return {"/health": None, "/ready": None, "/audit": "admin"}.get(path, "read")
    return "ingest" if (method, path) in [("POST", "/observations"), ("POST", "/nwp")] else "admin"


@on_sqlite
def test_every_route_admits_exactly_the_roles_that_it_describes(service, client):
    callers = {role: new_key(service, role) for role in ROLES} | {None: {}}
    document = client.get("/openapi.json").json()
    assert document["components"]["securitySchemes"]["key"]["scheme"] == "bearer"
    for method, path, operation in operations(document):
        needed = expected_role(method, path)
        assert (operation.get("x-role"), "security" in operation) == (needed, bool(needed))
        for role, headers in callers.items():
            response = client.request(method, filled(path), headers=headers)
            assert str(response.status_code) in operation["responses"], (method, path, response.text)
            if needed and not role:
                assert_problem(response, 401, "not_authenticated", "Authorization: Bearer")
                assert response.headers["www-authenticate"] == "Bearer"
            elif needed and ROLES.index(role) < ROLES.index(needed):
                assert_problem(response, 403, "forbidden", f"--role {needed}")
            else:
                assert response.status_code not in (401, 403, 500), (method, path, role)


def test_a_route_that_is_added_later_is_closed():
    assert role_needed("GET", "/new") == "read"
    assert {role_needed(method, "/new") for method in ("POST", "PUT", "PATCH", "DELETE", "OPTIONS")} == {"admin"}
    assert role_needed("POST", "/health") == role_needed("DELETE", "/observations") == "admin"


def test_a_new_key_works_at_once_and_a_revoked_one_gets_no_cached_reply(service, client):
    first = new_key(service, "read", "first")
    assert client.get("/forecast/mast", headers=first).is_success
    second = new_key(service, "read", "second")
    assert client.get("/forecast/mast", headers=second).is_success
    assert_problem(client.get("/forecast/mast"), 401, "not_authenticated")
    keys.revoke(service, "first")
    time.sleep(TRUSTED_FOR)
    assert_problem(client.get("/forecast/mast", headers=first), 401, "not_authenticated", "revoked")
    assert client.get("/forecast/mast", headers=second).is_success


@on_sqlite
def test_the_first_key_closes_a_running_server_and_revoking_the_last_does_not_open_it(service, client):
    assert client.get("/sites").is_success
    keys.create(service, "only", "admin")
    keys.revoke(service, "only")
    time.sleep(TRUSTED_FOR)
    assert_problem(client.get("/sites"), 401, "not_authenticated")
    assert client.get("/ready").is_success


@on_sqlite
def test_whatever_is_not_a_key_is_refused_and_not_quoted(service, client):
    key = keys.create(service, "duty", "admin")[1]
    assert client.get("/sites", headers={"authorization": f"bearer  {key}"}).is_success
    digest = key_format.digest_of(key.encode()).hex()
    for value in (key, f"Basic {key}", f"Bearer {key[:-1]}", f"Bearer {key_format.new_key()}", f"Bearer {digest}"):
        response = client.get("/sites", headers={"authorization": value})
        assert_problem(response, 401, "not_authenticated", "holds no key")
        assert value[-20:] not in response.text
    assert_problem(client.get("/sites", headers={"authorization": b"Bearer \xff\xfe"}), 401, "not_authenticated")


@on_sqlite
def test_a_key_is_never_stored_logged_or_echoed_wherever_it_is_sent(service, client, caplog):
    caplog.set_level(logging.DEBUG, "app")
    caplog.set_level(logging.INFO, "uvicorn.access")
    key = keys.create(service, "duty", "admin")[1]
    client.headers.update(bearer(key))
    urls = (f"/sites?key={key}", f"/sites?{key}", f"/sites/{key}", f"/models?site={key.replace('_', '%5F')}")
    responses = [client.get(url) for url in urls]
    for response in responses:
        assert_problem(response, 422, "invalid_input", "The URL holds a key")
    responses += [client.post("/retrain", json=body) for body in ({"sites": [key]}, {key: 1})]
    responses.append(client.get("/nothing", headers={"x-request-id": key}))
    logged = [str(vars(record)) for record in caplog.records if record.name.startswith(("app", "uvicorn"))]
    assert any("/sites" in line for line in logged)
    echoed = [f"{response.headers} {response.text}" for response in responses]
    assert key[-40:] not in str([logged, echoed, contents(service)])


@on_postgresql
def test_known_keys_work_through_an_outage_and_no_others(service, client, cluster):
    reader = new_key(service, "read")
    assert client.get("/sites", headers=reader).is_success
    cluster.stop()
    try:
        time.sleep(TRUSTED_FOR)
        assert client.get("/metrics", headers=reader).is_success
        assert_problem(client.post("/retrain", headers=reader), 403, "forbidden")
        assert_problem(client.get("/metrics"), 401, "not_authenticated")
        for response in (client.get("/metrics", headers=bearer(key_format.new_key())), client.get("/ready")):
            assert_problem(response, 503, "store_unavailable")
            assert int(response.headers["retry-after"]) > 0
            assert "postgres" not in response.text
    finally:
        cluster.start()
    later = new_key(service, "admin")
    assert client.get("/audit", headers=later).is_success


@on_sqlite
def test_wrong_keys_do_not_each_cost_a_query(service, client, monkeypatch):
    reader, readings, read = new_key(service, "read"), [], keys.by_digest
    monkeypatch.setattr("app.service.key_ring._RENEW_AFTER", 600)
    monkeypatch.setattr(keys, "by_digest", lambda service: readings.append(1) or read(service))
    for headers in [reader, {}, bearer("guess")] * 20:
        client.get("/forecast/mast", headers=headers)
    assert len(readings) == 1


def test_a_name_is_used_once_and_a_key_can_be_revoked_by_its_text(service):
    key = keys.create(service, "duty", "admin")[1]
    revoked = keys.revoke(service, key)
    service.clock.advance(5)
    assert (revoked.name, keys.revoke(service, "duty")) == ("duty", revoked)
    with pytest.raises(Conflict):
        keys.create(service, "duty", "read")
    for name in ("", "a b", "a\0", "a\n", "x" * 65, key):
        with pytest.raises(InvalidInput):
            keys.create(service, name, "read")
    with pytest.raises(NotFound, match="REDACTED"):
        keys.revoke(service, key_format.new_key())
