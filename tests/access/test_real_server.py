"""`sitecast serve` and `sitecast key`, as real processes."""

import pytest

from app.cli import serving as server
from app.errors import InvalidSetting
from app.service import keys
from tests.support.access import bearer
from tests.support.databases import on_sqlite
from tests.support.processes import environment, eventually, run, serving

pytestmark = on_sqlite


def test_listening_beyond_loopback_needs_a_key_in_force(service, monkeypatch):
    started = []
    monkeypatch.setenv("SITECAST_DATABASE_URL", service.settings.database_url)
    monkeypatch.setattr(server.uvicorn, "run", lambda _, host, **__: started.append(host))
    for host in ("127.0.0.1", "localhost", "::1"):
        server.run_server(host, 0, 1)
    keys.create(service, "duty", "read")
    server.run_server("0.0.0.0", 0, 1)
    keys.revoke(service, "duty")
    for host in ("0.0.0.0", "::", "", "sitecast.example"):
        with pytest.raises(InvalidSetting, match="sitecast key create"):
            server.run_server(host, 0, 1)
    assert started == ["127.0.0.1", "localhost", "::1", "0.0.0.0"]


def test_a_key_that_a_command_makes_and_revokes_reaches_every_worker(service):
    env = environment(service.settings)
    with serving(env, "--workers", "2") as client:

        def statuses():
            return {client.get("/sites").status_code for _ in range(30)}

        assert statuses() == {200}
        client.headers.update(bearer(run("key", "create", "duty", env=env).stdout.strip()))
        assert statuses() == {200}
        keys.revoke(service, "duty")
        eventually(lambda: statuses() == {401})  # how soon is for the tests of one process
