import os
import signal
from concurrent.futures import CancelledError
from dataclasses import replace
from unittest.mock import Mock

import psutil
import pytest

from app.errors import ProcessDied
from app.service.issuing import Issuer
from app.service.own_load import OwnLoad
from app.service.pool import Pool, open_pool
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


def test_a_spared_core_takes_no_task_until_it_is_given_back(monkeypatch, tmp_path):
    monkeypatch.setattr("app.service.pool.CORES", 2)
    os.mkfifo(pipe := tmp_path / "pipe")
    with open_pool() as pool:
        pool.spare_a_core(True)
        assert len({each.result() for each in [pool.submit(os.getpid) for _ in range(6)]}) == 1
        pool.spare_a_core(False)
        # Each end of a pipe waits for the other, so these finish only side by side.
        reading, _ = pool.submit(pipe.read_text), pool.submit(pipe.write_text, "through")
        assert reading.result(180) == "through"


def test_the_only_core_is_not_spared(monkeypatch, own_pool):
    monkeypatch.setattr("app.service.pool.CORES", 1)
    own_pool.spare_a_core(True)
    assert own_pool.submit(pow, 2, 5).result(180) == 32


def test_own_load_is_the_share_of_the_last_few_looks_spent_working(monkeypatch):
    real, used = [0], [0]
    monkeypatch.setattr("app.service.own_load.time", Mock(monotonic=lambda: real[0], process_time=lambda: used[0]))
    load = OwnLoad()
    for share in (0.75, 0):
        for _ in range(20):
            real[0], used[0] = real[0] + 1, used[0] + share
            cores = load.cores()
        assert cores == share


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
