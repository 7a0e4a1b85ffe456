"""kill -9, with a transaction half done."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from app.ingest.simulated import SITES
from app.service import retraining
from app.service.issuing import issue_if_due
from app.store import sites
from app.weather.times import HOUR
from tests.support.databases import on_postgresql
from tests.support.faults import (
    finished,
    job_row,
    kill,
    model_served,
    observe,
    replaying,
    retrain,
    spawned_by,
    stalled,
    stalled_training,
)
from tests.support.histories import MIDNIGHT, NOW, simulated, write_archive
from tests.support.processes import SITECAST, eventually, run, serving
from tests.support.stores import load, rows_of, state_of, statuses


def doomed(service):
    """A server whose leases soon run out. The next has the usual ones, which outlast any pause on a busy machine."""
    return serving(replaying(service, lease_seconds=3))


def test_a_killed_import_stores_nothing_and_can_be_repeated(service, tmp_path):
    (site,) = simulated(2, only=["temperature"])
    archive, env = write_archive(tmp_path / "archive", site), replaying(service)
    with stalled(service, "observations") as reached, subprocess.Popen([SITECAST, "import", archive], env=env) as child:
        try:
            reached()
        finally:
            child.kill()
    assert [rows_of(service, name) for name in ("sites", "runs", "observations")] == [[], [], []]
    run("import", archive, env=env)
    assert len(rows_of(service, "runs")) == len(site.runs)
    assert len(rows_of(service, "observations")) == len(site.observations["temperature"].value)


def test_a_killed_issue_loses_no_acknowledged_row_and_is_made_once_by_the_next_server(service, mast):
    with doomed(service) as client, stalled(service, "forecasts") as reached:
        assert observe(client, MIDNIGHT).is_success
        reached()
        kill(client.process)
    assert (len(rows_of(service, "forecasts")), state_of(service, mast).issued_at) == (1, NOW)
    with serving(replaying(service)) as client:
        eventually(lambda: client.get(f"/forecast/{mast}").json()["inputs"]["last_observation"])
        eventually(lambda: not any(job.kind == "issue" for job in rows_of(service, "jobs")))
    assert len(rows_of(service, "forecasts")) == 2


def test_a_job_killed_in_its_promotion_leaves_no_version_and_is_taken_up_again(service, valley):
    with doomed(service) as client, stalled(service, "job_results") as reached:  # the last write of the promotion
        job_id = retrain(client, valley)
        reached()
        kill(client.process)
    assert (statuses(service, valley), job_row(service, job_id).status) == ({}, "running")
    with serving(replaying(service)) as client:
        job = finished(client, job_id)
        (result,) = [each for each in job["results"] if each["variable"] == "temperature"]
        assert (job["status"], result["verdict"], model_served(client)) == ("succeeded", "promoted", result["model"])
    assert [row.id for row in rows_of(service, "models") if row.variable == "temperature"] == [result["model"]]


@on_postgresql
def test_a_job_killed_in_training_goes_on_with_the_sites_that_are_left(service, valley):
    load(service, *simulated(35, places=SITES[1:2], only=["temperature"]))
    coast = SITES[1].site.id
    job = retraining.request(service, [valley, coast], ["temperature"])
    with service.database.writing() as connection:
        sites.retrain_at(connection, coast, NOW + 24 * HOUR)
    issue_if_due(service, coast)
    with stalled(service, "forecasts") as reached, doomed(service) as client:  # after the first site's promotion
        reached()
        kill(client.process)
    first = statuses(service, valley)
    assert (list(first.values()), statuses(service, coast)) == (["active"], {})
    with serving(replaying(service)) as client:
        results = finished(client, job.id)["results"]
    assert [(each["site"], each["verdict"]) for each in results] == [(valley, "promoted"), (coast, "promoted")]
    assert statuses(service, valley) == first


@on_postgresql
def test_a_rollback_that_is_killed_has_not_happened(service, valley, two_versions):
    older, newer = two_versions
    with serving(replaying(service)) as client, stalled(service, "audit") as reached, ThreadPoolExecutor() as caller:
        answer = caller.submit(client.post, f"/models/{older}/promote")
        reached()
        kill(client.process)
        with pytest.raises(httpx.TransportError):
            answer.result()
    assert statuses(service, valley) == {older: "superseded", newer: "active"}


@on_postgresql
def test_a_training_process_that_is_killed_alone_is_replaced(service, valley):
    with serving(replaying(service)) as client:
        with stalled_training(service) as reached:
            job_id = retrain(client, valley)
            reached()
            children = spawned_by(client.process)  # scoring may have one of its own
            assert children
            for child in children:
                kill(child)
        assert finished(client, job_id)["status"] == "succeeded"
        assert model_served(client)
    assert job_row(service, job_id).attempts == 1
