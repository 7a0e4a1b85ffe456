"""Ways to stop a real server at a chosen step, and to see what became of its work."""

import sqlite3
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
import psycopg

from app.service.clock import ReplayClock
from app.weather.times import iso
from tests.support.histories import SITE
from tests.support.processes import environment, eventually
from tests.support.stores import rows_of

VALLEY = "sim-valley"
_ENDLESS = "SELECT count(*) FROM (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i FROM n)"


def replaying(service, **variables):
    """The environment of a server that goes on from the test's clock."""
    return environment(service.settings, now=iso(service.clock.now() + 1), **variables)


def move_clocks(service, moment):
    """Of every server on the store."""
    ReplayClock(service.database, moment).close()


@contextmanager
def stalled(service, table, *, mode="SHARE"):
    """Whoever writes to the table hangs in mid-transaction. It gives a function that waits until someone does.

    On SQLite such a writer never goes on, and must be killed.
    """
    url = service.settings.database_url
    if url.startswith("sqlite"):
        with _endless_triggers(url.removeprefix("sqlite:///"), table) as is_reached:
            yield lambda: eventually(is_reached)
        return
    waiters = "SELECT count(*) FROM pg_locks WHERE relation = %s::regclass AND NOT granted"
    with psycopg.connect(url) as connection:
        connection.execute(f"LOCK TABLE {table} IN {mode} MODE")
        yield lambda: eventually(lambda: connection.execute(waiters, [table]).fetchone()[0])


def stalled_training(service):
    """It hangs in the pool's process, on the first thing that it reads."""
    return stalled(service, "method_choices", mode="ACCESS EXCLUSIVE")


@contextmanager
def _endless_triggers(path, table):
    """A trigger first writes more than the page cache holds. That spills into the log, where it can be seen."""
    log, steps = Path(f"{path}-wal"), f"INSERT INTO spill VALUES (printf('%.*c', 4000000, '~')); {_ENDLESS};"
    with closing(sqlite3.connect(path, timeout=120, isolation_level=None)) as connection:
        connection.execute("CREATE TABLE spill (mark)")
        for event in ("INSERT", "UPDATE"):
            connection.execute(f"CREATE TRIGGER stall_{event} BEFORE {event} ON {table} BEGIN {steps} END")
        yield lambda: b"~" * 1000 in log.read_bytes()
        connection.executescript("DROP TRIGGER stall_INSERT; DROP TRIGGER stall_UPDATE; DROP TABLE spill")


def family(process):
    parent = psutil.Process(process.pid)
    return [parent, *parent.children(recursive=True)]


def spawned_by(process):
    """A server's workers, or a worker's pool."""
    spawned = []
    for child in psutil.Process(process.pid).children():
        with suppress(psutil.NoSuchProcess):
            if "spawn_main" in " ".join(child.cmdline()):
                spawned.append(child)
    return spawned


def is_alive(process):
    """It is called a zombie once its first thread has ended, but holds its sockets and locks until the last has."""
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    return False


def kill(process):
    """It alone. Its children must end by themselves."""
    everyone = family(process)
    process.kill()
    wait_until_gone(everyone)


def wait_until_gone(processes):
    eventually(lambda: not any(map(is_alive, processes)))


def retrain(client, *site_ids):
    accepted = client.post("/retrain", json={"sites": site_ids})
    assert accepted.status_code == 202, accepted.text
    return accepted.json()["id"]


def finished(client, job_id):
    return eventually(lambda: (job := client.get(f"/jobs/{job_id}").json()).get("finished_at") and job)


def job_row(service, job_id):
    return next(row for row in rows_of(service, "jobs") if row.id == job_id)


def observe(client, valid_time, value=12, site=SITE.id):
    return client.post("/observations", json=[{"site": site, "valid_time": iso(valid_time), "temperature": value}])


def model_served(client, site=VALLEY):
    reply = client.get(f"/forecast/{site}")
    return reply.is_success and reply.json()["variables"]["temperature"]["model"]
