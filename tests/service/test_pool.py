import os
import signal
from concurrent.futures import CancelledError
from dataclasses import replace

import psutil
import pytest

from app.errors import ProcessDied
from app.service.issuing import Issuer
from app.service.pool import Pool
from tests.support.histories import NOW, SITE, history, run
from tests.support.processes import eventually
from tests.support.stores import load, rows_of


@pytest.fixture
def own_pool():
    pool = Pool()
    yield pool
    pool.abandon()


def test_a_task_that_always_kills_its_process_fails_alone(own_pool):
    fatal, other = own_pool.submit(os._exit, 1), own_pool.submit(pow, 2, 5)
    with pytest.raises(ProcessDied, match="memory"):
        fatal.result()
    assert other.result() == 32


def test_idle_processes_are_closed_and_abandoning_ends_the_busy_ones(own_pool):
    first = own_pool.submit(os.getpid).result()
    own_pool.close_idle(0)
    assert not psutil.pid_exists(first)

    second, endless = own_pool.submit(os.getpid).result(), own_pool.submit(signal.pause)
    eventually(endless.running)
    own_pool.abandon()
    with pytest.raises(CancelledError):
        endless.result()
    assert not psutil.pid_exists(second)


def test_only_a_burst_of_forecasts_leaves_the_process(service, pool):
    class Counting:
        tasks = 0

        def submit(self, *task):
            self.tasks += 1
            return pool.submit(*task)

    fleet = [history(run(temperature=10), site=replace(SITE, id=f"mast-{number}")) for number in range(11)]
    load(service, *fleet)
    issue = Issuer(executor := Counting())
    for each in fleet:
        issue(service, each.site.id)
    assert executor.tasks == 3
    assert [row.issue_time for row in rows_of(service, "forecasts")] == [NOW] * 11
