from contextlib import contextmanager
from dataclasses import replace

from app.service import job_requests, managing, retraining
from app.service.reply_cache import ReplyCache
from app.service.scheduler import running_scheduler
from app.store import jobs
from app.store.database import Database
from app.weather.times import DAY, HOUR
from tests.support.histories import MIDNIGHT, NOW, SITE, history, readings, run, simulated
from tests.support.processes import eventually
from tests.support.stores import load, rows_of, state_of

VALLEY = "sim-valley"


@contextmanager
def two_schedulers(service):
    other = replace(service, database=Database(service.settings.database_url), replies=ReplyCache())
    with running_scheduler(service), running_scheduler(other):
        yield
    other.database.close()


def test_each_arrival_brings_exactly_one_forecast(service):
    later_run = run(MIDNIGHT + HOUR, delay=HOUR, temperature=12)
    site = history(run(temperature=10), later_run, temperature=readings([MIDNIGHT + HOUR], 11))
    moments = [NOW, MIDNIGHT + HOUR + 1, MIDNIGHT + 2 * HOUR]
    load(service, site)
    with two_schedulers(service):
        for moment in moments:
            service.clock.set(moment)
            eventually(lambda: state_of(service, SITE.id).issued_at == service.clock.now())
    assert [row.issue_time for row in rows_of(service, "forecasts")] == moments


def test_a_site_is_trained_once_when_its_history_comes_and_once_more_when_it_is_due(service):
    def trained_at():
        versions = managing.list_models(service, site=VALLEY, variable="temperature", limit=9, offset=0)
        return sorted(each.trained_at for each in versions)

    def wait_for_training():
        eventually(lambda: state_of(service, VALLEY).retrain_due_at > service.clock.now())
        return state_of(service, VALLEY).retrain_due_at

    load(service, *simulated(35, days_ahead=8, only=["temperature"]))
    with two_schedulers(service):
        due = wait_for_training()
        assert due <= NOW + 7 * DAY
        service.clock.set(due)
        wait_for_training()
    assert trained_at() == [NOW, due]


def test_a_job_left_by_a_crash_is_finished_unless_it_keeps_crashing(service):
    def abandoned(times):
        job = retraining.request(service, [], [])
        for attempt in range(times):
            with service.database.writing() as connection:
                jobs.claim(connection, ["retrain"], "crashed", real_now=attempt, lease_seconds=0.5)
        return job.id

    for times, status in ((1, "succeeded"), (5, "failed")):
        job_id = abandoned(times)
        with running_scheduler(service):
            eventually(lambda job_id=job_id: job_requests.get_job(service, job_id).finished_at)
        assert job_requests.get_job(service, job_id).status == status


def test_a_site_that_was_deleted_while_its_training_waited_is_trained_once_it_is_back(service):
    load(service, history(run(temperature=10)))
    jobs.add_scheduled(service.database, "retrain", {f"{SITE.id}:{NOW}": {"sites": [SITE.id]}}, NOW)
    managing.delete_site(service, SITE.id)
    with running_scheduler(service):
        eventually(lambda: not any(job.status in ("queued", "running") for job in rows_of(service, "jobs")))
    load(service, history())
    with running_scheduler(service):
        eventually(lambda: state_of(service, SITE.id).retrain_due_at > NOW)
