from concurrent.futures import ThreadPoolExecutor

import pytest

from app.errors import TooBusy
from app.service import actors, job_requests, retraining
from app.service.scheduler import running_scheduler
from app.store import jobs
from app.weather.times import DAY
from tests.support.histories import NOW, simulated
from tests.support.processes import eventually
from tests.support.stores import load, rows_of


def ask(service, sites=(), variables=(), kind="retrain", **more):
    return job_requests.queue(service, kind, {"sites": sites, "variables": variables, **more}).id


def test_requests_that_race_join_one_job(service):
    with ThreadPoolExecutor(8) as callers:
        assert len(set(callers.map(lambda _: ask(service), range(24)))) == 1


def test_a_request_joins_only_a_waiting_job_that_does_all_of_it(service):
    waiting = ask(service, ["a", "b"])
    assert {ask(service, ["b", "a"]), ask(service, ["a"], ["temperature"])} == {waiting}
    others = [ask(service, ["a", "c"]), ask(service, ["a"], kind="hindcast"), ask(service, ["a"], day=1), ask(service)]
    assert len({waiting, *others}) == 5


def test_a_job_under_way_is_not_joined(service):
    begun = ask(service)
    with service.database.writing() as connection:
        jobs.claim(connection, ["retrain"], "worker", 0, 30)
    assert ask(service) != begun


def test_a_full_queue_refuses_new_jobs_but_can_still_be_joined(service, monkeypatch):
    monkeypatch.setattr(job_requests, "MOST_QUEUED", 2)
    first, _ = ask(service, ["a"]), ask(service, ["b"])
    with pytest.raises(TooBusy, match="2 jobs"):
        ask(service, ["c"])
    assert ask(service, ["a"]) == first


def test_a_promotion_is_audited_as_that_of_whoever_asked(service):
    load(service, *simulated(35, only=["temperature"]))
    with actors.acting_as("ada"):
        job = retraining.request(service, ["sim-valley"], [])
    with running_scheduler(service):
        eventually(lambda: job_requests.get_job(service, job.id).finished_at)
    assert {(row.actor, row.action) for row in rows_of(service, "audit")} == {("ada", "promote")}


def test_old_jobs_are_forgotten_and_those_that_were_asked_for_last(service):
    asked = ask(service, kind="hindcast")
    jobs.add_scheduled(service.database, "hindcast", {"old": {}}, NOW)
    with service.database.writing() as connection:
        while job := jobs.claim(connection, ["hindcast"], "worker", 0, 30):
            jobs.add_results(connection, job.id, [{}])
            jobs.record(connection, job.id, "worker", status="succeeded", finished_at=NOW)
    with running_scheduler(service):
        for days, left in ((31, [asked]), (335, [])):
            service.clock.advance(days * DAY)
            eventually(lambda left=left: [row.job for row in rows_of(service, "job_results")] == left)
