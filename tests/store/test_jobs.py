from concurrent.futures import ThreadPoolExecutor

from app.store import jobs
from tests.support.histories import NOW
from tests.support.stores import rows_of

LEASE = 30


def schedule(service, *slots, kind="retrain"):
    jobs.add_scheduled(service.database, kind, {slot: {} for slot in slots}, NOW)


def claim(service, worker, real_now=0):
    with service.database.writing() as connection:
        return jobs.claim(connection, ["retrain"], worker, real_now, LEASE)


def record(service, job, worker, **changes):
    with service.database.writing() as connection:
        return jobs.record(connection, job.id, worker, **changes)


def test_workers_that_race_schedule_and_claim_each_job_once(service):
    slots = [f"slot {number}" for number in range(20)]

    def work(worker):
        schedule(service, *slots)
        return [job.key for job in iter(lambda: claim(service, worker), None)]

    with ThreadPoolExecutor(4) as threads:
        claimed = [key for keys in threads.map(work, "abcd") for key in keys]
    assert sorted(claimed) == sorted(f"retrain:{slot}" for slot in slots)


def test_a_finished_slot_is_not_done_again(service):
    schedule(service, "monday")
    record(service, claim(service, "a"), "a", status="succeeded")
    schedule(service, "monday")
    assert claim(service, "a", real_now=999) is None
    assert len(rows_of(service, "jobs")) == 1


def test_the_job_of_a_crashed_worker_passes_on_when_its_lease_ends(service):
    schedule(service, "monday")
    job = claim(service, "crashed")
    assert claim(service, "next", real_now=LEASE - 1) is None
    taken = claim(service, "next", real_now=LEASE + 1)
    assert (taken.id, taken.attempts) == (job.id, 2)
    assert not record(service, job, "crashed", status="failed")
    assert record(service, job, "next", status="succeeded")


def test_a_stopping_worker_hands_its_job_back_at_once(service):
    schedule(service, "monday")
    claim(service, "stopping")
    with service.database.writing() as connection:
        jobs.release(connection, "stopping")
    assert claim(service, "next").attempts == 1


def test_a_job_that_someone_waits_for_goes_first_and_other_kinds_are_left(service):
    schedule(service, "now", kind="issue")
    schedule(service, "monday")
    with service.database.writing() as connection:
        jobs.add(connection, "retrain", {}, NOW)
    asked_for = claim(service, "a")
    assert asked_for.key is None
    assert claim(service, "b") is None, "it may be about to train the same site"
    record(service, asked_for, "a", status="succeeded")
    assert [job.key for job in iter(lambda: claim(service, "a"), None)] == ["retrain:monday"]
