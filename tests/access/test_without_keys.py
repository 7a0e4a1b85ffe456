"""A server without keys serves its own machine's programs and its own pages, and nobody else."""

import asyncio
from dataclasses import replace

import httpx
import pytest

from app.api.main import create_app
from app.errors import InvalidSetting
from app.service.settings import read_settings
from tests.support.access import new_key
from tests.support.databases import on_sqlite
from tests.support.http import assert_problem, client_of
from tests.support.stores import contents

pytestmark = on_sqlite
PARTNER = "https://partner.example"


def with_settings(service, **changes):
    return replace(service, settings=service.settings.model_copy(update=changes))


def test_other_origins_hosts_and_proxies_can_neither_read_nor_change_anything(service, client):
    assert client.get("/forecast/mast").is_success  # now it is cached
    before = contents(service)
    for headers, phrase in [
        *(({"host": host}, "Host") for host in ("a.example", "localhost.a.example", "127.0.0.1.a.example", "0.0.0.0")),
        *(({"origin": origin}, "origin") for origin in (PARTNER, "null", "http://127.0.0.1:1")),
        ({"host": "a.example", "origin": "http://a.example", "sec-fetch-site": "same-origin"}, "Host"),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "script"}, "origin"),
        ({"sec-fetch-site": "same-site", "sec-fetch-dest": "iframe", "sec-fetch-mode": "navigate"}, "origin"),
        *(({name: "127.0.0.1"}, "proxy") for name in ("x-forwarded-for", "forwarded", "x-real-ip", "via")),
    ]:
        for method, path in [("GET", "/forecast/mast"), ("GET", "/"), ("POST", "/retrain"), ("DELETE", "/sites/mast")]:
            response = client.request(method, path, headers=headers)
            assert_problem(response, 403, "forbidden", phrase, "sitecast key create")
            assert "access-control-allow-origin" not in response.headers
    assert contents(service) == before


def test_its_own_pages_and_links_to_them_work(client):
    for host in ("localhost:8000", "LOCALHOST", "[::1]:8000", "127.0.0.1"):
        own = {"host": host, "origin": f"http://{host}", "sec-fetch-site": "same-origin"}
        assert client.post("/retrain", headers=own).status_code == 202
    link = {"sec-fetch-site": "cross-site", "sec-fetch-mode": "navigate", "sec-fetch-dest": "document"}
    assert client.get("/docs", headers=link).is_success
    assert_problem(client.post("/retrain", headers=link), 403, "forbidden")


def test_a_peer_beyond_loopback_needs_a_key_however_the_server_was_bound(service):
    def status(peer, headers):
        async def ask():
            app = create_app(service.settings)
            app.state.service = service
            transport = httpx.ASGITransport(app, client=peer and (peer, 1))  # no socket is opened
            async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
                return (await client.get("/sites", headers=headers)).status_code

        return asyncio.run(ask())

    assert [status(peer, {}) for peer in ("::ffff:127.0.0.1", "192.0.2.7", None)] == [200, 403, 403]
    elsewhere = {"host": "sitecast.example", "x-forwarded-for": "192.0.2.8"}
    assert status("192.0.2.7", new_key(service, "read") | elsewhere) == 200


def test_keys_can_be_required_before_there_are_any(service):
    with client_of(with_settings(service, require_keys=True)) as client:
        assert_problem(client.get("/sites"), 401, "not_authenticated")
        assert client.get("/sites", headers=new_key(service, "read")).is_success


def test_roles_hold_under_a_path_prefix(service):
    reader = new_key(service, "read")
    with client_of(service, root_path="/weather") as client:
        assert client.get("/health").is_success
        assert_problem(client.get("/audit", headers=reader), 403, "forbidden")
        assert_problem(client.get("/sites?x=1", headers=reader), 422, "invalid_input")


def test_cors_is_for_the_origins_that_are_set(service):
    asking = {"access-control-request-method": "POST", "access-control-request-headers": "authorization"}
    with client_of(with_settings(service, cors_origins=(PARTNER,))) as client:
        assert client.get("/sites", headers={"origin": PARTNER}).headers["access-control-allow-origin"] == PARTNER
        assert_problem(client.get("/sites", headers={"origin": "https://other.example"}), 403, "forbidden")
        assert client.get("/sites", headers=new_key(service, "read")).is_success
        assert client.options("/retrain", headers=asking | {"origin": PARTNER}).is_success
        assert not client.options("/retrain", headers=asking | {"origin": "https://other.example"}).is_success
        refusal = client.get("/sites", headers={"origin": PARTNER})
        assert (refusal.status_code, refusal.headers["access-control-allow-origin"]) == (401, PARTNER)


def test_origins_are_named_in_full(monkeypatch, database_url):
    monkeypatch.setenv("SITECAST_CORS_ORIGINS", "https://Partner.example/, http://localhost:3000")
    assert read_settings().cors_origins == (PARTNER, "http://localhost:3000")
    for wrong in ("*", "null", "partner.example", f"{PARTNER}/page"):
        monkeypatch.setenv("SITECAST_CORS_ORIGINS", wrong)
        with pytest.raises(InvalidSetting, match="SITECAST_CORS_ORIGINS"):
            read_settings()
