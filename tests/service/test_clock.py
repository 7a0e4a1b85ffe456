from contextlib import closing
from types import SimpleNamespace

import pytest

from app.service import clock
from app.service.clock import ReplayClock
from app.store import replay
from app.weather.times import DAY
from tests.support.histories import NOW
from tests.support.processes import eventually


@pytest.fixture
def real(monkeypatch):
    """Real time, moved on by hand."""
    time = SimpleNamespace(seconds=2e9)
    time.time = lambda: time.seconds
    monkeypatch.setattr(clock, "time", time)
    return time


def replaying(service, start):
    return closing(ReplayClock(service.database, start))


def test_a_replay_runs_on_from_its_start(service, real):
    with replaying(service, NOW) as replayed:
        assert replayed.now() == NOW
        real.seconds += 100
        assert replayed.now() == NOW + 100


def test_a_process_that_joins_reads_the_same_time(service, real):
    def marked():
        with service.database.writing() as connection:
            return replay.last_mark(connection)[0]

    with replaying(service, NOW) as first:
        real.seconds += 100
        eventually(lambda: marked() == NOW + 100)
        real.seconds += 1
        with replaying(service, NOW) as second:
            assert second.exact() == first.exact() == NOW + 101


def test_a_restart_goes_on_from_where_the_clock_stood(service, real):
    with replaying(service, NOW):
        real.seconds += 100
    real.seconds += DAY
    with replaying(service, NOW) as restarted:
        assert NOW + 100 <= restarted.now() < NOW + 110


def test_a_later_start_moves_every_process_on(service, real):
    with replaying(service, NOW) as first, replaying(service, NOW + DAY) as second:
        assert second.now() == NOW + DAY
        eventually(lambda: first.now() == NOW + DAY)


def test_a_fast_replay_is_shared_with_joiners_and_tasks(service, real):
    with closing(ReplayClock(service.database, NOW, speed=3600)) as first:
        real.seconds += 2
        with closing(ReplayClock(service.database, NOW, speed=3600)) as second:
            assert first.now() == second.now() == second.portable().now() == NOW + 7200
