"""SIGTERM, and the death of one process of a server."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from tests.support.databases import on_postgresql
from tests.support.faults import (
    family,
    finished,
    job_row,
    kill,
    observe,
    replaying,
    retrain,
    spawned_by,
    stalled,
    stalled_training,
    wait_until_gone,
)
from tests.support.histories import MIDNIGHT
from tests.support.processes import eventually, serving
from tests.support.stores import rows_of


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """The servers' folder for temporary files."""
    monkeypatch.setenv("TMPDIR", str(folder := tmp_path / "temporary"))
    folder.mkdir()
    return folder


def refuses(client):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", client.base_url.port)) != 0


@on_postgresql
@pytest.mark.parametrize("workers", ["1", "2"])
def test_on_sigterm_requests_finish_and_leases_are_released_and_no_child_is_left(
    service, valley, mast, workers, temporary
):
    with (
        serving(replaying(service), "--workers", workers) as client,
        ThreadPoolExecutor() as caller,
        stalled_training(service) as training,
    ):
        job_id = retrain(client, valley)
        training()
        with (
            stalled(service, "observations") as posting,
            socket.create_connection(("127.0.0.1", client.base_url.port)) as idle,
        ):
            answer = caller.submit(observe, client, MIDNIGHT)
            posting()
            everyone = family(client.process)
            client.process.terminate()
            idle.settimeout(180)
            with suppress(ConnectionResetError):
                idle.recv(1)  # closed once the server has begun to stop
        assert answer.result().is_success
        wait_until_gone(everyone)
    assert not list(temporary.iterdir())
    job = job_row(service, job_id)
    assert (job.status, job.attempts, job.leased_to) == ("queued", 0, None)
    assert not any(each.status == "running" for each in rows_of(service, "jobs"))
    assert [row.value for row in rows_of(service, "observations") if row.site == mast] == [12]


@on_postgresql
def test_a_killed_worker_is_replaced_and_workers_do_not_outlive_their_server(service, valley, temporary):
    with serving(replaying(service, lease_seconds=3), "--workers", "2") as client:
        with stalled_training(service) as reached:
            job_id = retrain(client, valley)
            reached()
            (training,) = [each for each in spawned_by(client.process) if spawned_by(each)]
            kill(training)
            assert client.get(f"/forecast/{valley}").is_success
        assert finished(client, job_id)["status"] == "succeeded"
        eventually(lambda: len(spawned_by(client.process)) == 2)
        kill(client.process)
        assert refuses(client)
    assert not list(temporary.iterdir())
