"""Several servers, and several workers, on one database."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace

import psutil
import psycopg

from app.weather.times import iso
from tests.support.databases import on_postgresql
from tests.support.faults import (
    family,
    finished,
    job_row,
    model_served,
    move_clocks,
    replaying,
    retrain,
    stalled_training,
)
from tests.support.histories import NOW, SITE, history, run, simulated
from tests.support.processes import environment, eventually, serving
from tests.support.stores import load, rows_of, service_with_set_clock, state_of, statuses


def started_together(stack, env, *options):
    with ThreadPoolExecutor() as starters:
        starts = [starters.submit(stack.enter_context, serving(env, *options)) for _ in range(2)]
    return [each.result() for each in starts]


def test_two_servers_of_two_workers_migrate_once_and_do_each_piece_of_work_once(settings):
    fleet = [history(run(temperature=10), site=replace(SITE, id=f"mast-{number}")) for number in range(12)]
    with ExitStack() as stack:
        clients = started_together(stack, environment(settings, now=iso(NOW)), "--workers", "2")
        service = stack.enter_context(service_with_set_clock(settings))
        load(service, *fleet, *simulated(35, only=["temperature"]))
        eventually(lambda: all(row.retrain_due_at > NOW + 600 for row in rows_of(service, "sites")))
        eventually(lambda: all(map(model_served, clients)))
        jobs = eventually(lambda: (found := rows_of(service, "jobs")) and all(j.finished_at for j in found) and found)
        issues = Counter(row.site for row in rows_of(service, "forecasts"))
        versions = Counter((row.site, row.variable) for row in rows_of(service, "models"))
    assert {(job.status, job.attempts) for job in jobs} == {("succeeded", 1)}
    assert Counter(job.kind for job in jobs if job.kind in ("retrain", "share")) == {"retrain": 13, "share": 1}
    assert set(versions.values()) == {1}
    assert [issues[each.site.id] for each in fleet] == [1] * 12


@on_postgresql
def test_a_rollback_reaches_every_server_and_outlasts_the_next_scheduled_training(service, valley, two_versions):
    older, newer = two_versions
    with ExitStack() as stack:
        first, second = started_together(stack, replaying(service))
        assert [model_served(first), model_served(second)] == [newer, newer]
        assert first.post(f"/models/{older}/promote").is_success
        assert model_served(first) == older
        eventually(lambda: model_served(second) == older)

        due_at = state_of(service, valley).retrain_due_at
        move_clocks(service, due_at)
        eventually(lambda: state_of(service, valley).retrain_due_at > due_at)
        versions = second.get("/models", params={"site": valley, "variable": "temperature"}).json()
        assert [each["status"] for each in versions] == ["held", "superseded", "active"]
        assert [model_served(first), model_served(second)] == [older, older]


def freeze_between_transactions(service, process):
    """Frozen with a lock in hand, it would hold up the others until it woke."""
    at_work = """SELECT count(*) FROM pg_stat_activity
        WHERE application_name = 'frozen' AND state <> 'idle' AND query NOT LIKE '%method_choices%'"""

    def holds_no_lock():
        process.suspend()
        eventually(lambda: process.status() == psutil.STATUS_STOPPED)
        with psycopg.connect(service.settings.database_url) as connection:
            return not connection.execute(at_work).fetchone()[0] or process.resume()

    eventually(holds_no_lock)


@on_postgresql
def test_a_worker_that_wakes_after_its_lease_registers_nothing(service, valley, tmp_path):
    named = f"{service.settings.database_url}&application_name=frozen"
    log = tmp_path / "log"
    with (
        log.open("w") as output,
        serving(replaying(service, lease_seconds=3, database_url=named), stderr=output) as one,
    ):
        server = family(one.process)[0]
        with stalled_training(service) as reached:
            job_id = retrain(one, valley)
            reached()
            freeze_between_transactions(service, server)
        with serving(replaying(service)) as other:
            job = finished(other, job_id)
        registered = statuses(service, valley)
        server.resume()
        eventually(lambda: "lease ran out" in log.read_text())
        assert finished(one, job_id) == job
    assert (job["status"], job_row(service, job_id).attempts) == ("succeeded", 2)
    assert statuses(service, valley) == registered
