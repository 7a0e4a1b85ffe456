"""Telling a shifted source from the weather and from a faulty sensor, on simulated sites."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.learn.history import Declaration
from app.learn.quality.shifts import DAYS_WATCHED, MOST_WITNESSES, Change, changes
from app.learn.quality.steps import DAYS_READ, Record
from app.weather.times import DAY
from benchmarks.shifts import jumped, planted, recorder, spells, watched
from tests.drift.sites import FLEET, START, VALLEY, only_source
from tests.support.histories import MIDNIGHT, NOW, days_before, history, hours_before, known_at, mild, readings, run

STARTS = range(START - 60 * DAY, START + 1, 10 * DAY)
ALL_DAYS = range(MIDNIGHT - 119 * DAY, NOW, DAY)
UNTOUCHED = [recorder(each, ALL_DAYS) for each in FLEET]


def records(site, now):
    return recorder(site, range(now, now + 1))(now)


def found(site, now=NOW, declared=(), others=()):
    return list(changes(records(site, now), lambda _: others, declared, declared))


def shift_of(amount, start=START):
    return Declaration("shift", "sim-global", start, None, "temperature", amount)


@pytest.mark.parametrize("amount", [2, -2])
def test_a_fleet_finds_the_source_the_day_and_the_amount_every_time(amount):
    for start in STARTS:
        now = start + 8 * DAY
        site, *others = (planted(each, start, amount, "sim-regional") for each in FLEET)
        (change,) = found(site, now, others=[records(each, now) for each in others])
        assert (change.declared.subject, change.declared.variable) == ("sim-regional", "temperature")
        assert start <= change.declared.start < start + DAY
        assert change.declared.amount == pytest.approx(amount, abs=0.75)


@pytest.mark.parametrize("seed", range(10))
def test_one_site_with_one_steady_source_tells_an_upgrade_from_its_sensor(seed):
    """Its runs differ by about 0.4 degC by chance, as those of most real archives do."""
    random, amount = np.random.default_rng(seed), 2 * (-1) ** seed
    runs = [run(each, temperature=lambda t: mild(t) + random.normal(0, 0.3)) for each in days_before(MIDNIGHT, 50)]
    hours = hours_before(MIDNIGHT, 50)
    weather = random.normal(0, 0.6, 51)[(hours - hours[0]) // DAY]
    site, days = history(*runs, temperature=readings(hours, mild(hours) + weather)), range(START, NOW, DAY)

    (shift,) = watched(recorder(planted(site, START, amount), days), [], days)[MIDNIGHT]
    assert (shift.start, shift.amount) == (START, pytest.approx(amount, abs=0.75))
    assert not spells(watched(recorder(jumped(site, START, amount), days), [], days))


def test_weather_alone_raises_no_alarm():
    assert not spells(watched(UNTOUCHED[0], [], ALL_DAYS))


@pytest.mark.parametrize("amount", [2, -2])
def test_a_sensor_that_jumps_is_never_taken_for_a_shift(amount):
    """Other sites tell, where there is one source, and other sources, where there is one site."""
    for start in STARTS:
        days, faulty = range(start, start + 9 * DAY, DAY), jumped(VALLEY, start, amount)
        assert not spells(watched(recorder(only_source(faulty, "sim-global"), days), UNTOUCHED[1:], days))
        assert not spells(watched(recorder(faulty, days), [], days))


def test_a_step_must_last_before_it_is_declared():
    upgraded = planted(VALLEY, START, 3, "sim-global")
    assert not found(upgraded, START + 3 * DAY)
    assert found(upgraded, START + 4 * DAY)
    assert not found(jumped(upgraded, START + 6 * DAY, 3), START + 8 * DAY)


@pytest.mark.parametrize("lasts", [6, 14])
def test_a_shift_is_withdrawn_within_two_days_of_its_end(lasts):
    start = START - 30 * DAY
    end, days = start + lasts * DAY, range(start, start + 20 * DAY, DAY)
    spell = jumped(planted(only_source(VALLEY, "sim-global"), start, 2.5), end, 2.5)
    (in_force,) = spells(watched(recorder(spell, days), [], days)).values()
    assert end <= in_force[-1] < end + 2 * DAY


def test_a_shift_that_the_fleet_bears_out_outlives_the_weather_at_one_site():
    site, *others = (planted(each, START, 2, "sim-global") for each in FLEET)
    warm_spell = jumped(site, NOW - 2 * DAY, 3)
    ended = Change(shift_of(2), None)
    assert ended in found(warm_spell, declared=[shift_of(2)])
    assert ended not in found(warm_spell, declared=[shift_of(2)], others=[records(each, NOW) for each in others])


def test_a_site_whose_runs_leave_no_doubt_needs_no_witness():
    """A new grid can change the height of one site's box alone."""
    assert found(planted(VALLEY, START, 4, "sim-global"), others=[each(MIDNIGHT) for each in UNTOUCHED[1:]])


def test_witnesses_are_called_only_when_there_is_a_step():
    called = []
    assert not list(changes(UNTOUCHED[0](MIDNIGHT), called.append, [], []))
    assert not called


def test_nothing_later_is_read():
    upgraded, now = planted(VALLEY, START, -2), NOW - 2 * DAY
    with_the_future = recorder(upgraded, range(now, NOW + 1, DAY))(now)
    assert list(changes(with_the_future, lambda _: [], [], [])) == found(known_at(upgraded, now), now) != []


def test_a_wrong_amount_is_revised_and_a_false_one_withdrawn():
    (change,) = found(planted(VALLEY, START, 4, "sim-global"), declared=[shift_of(2)])
    assert change.withdrawn == shift_of(2)
    assert change.declared.amount == pytest.approx(4, abs=0.5)
    assert found(VALLEY, declared=[shift_of(3)]) == [Change(shift_of(3), None)]


def test_a_step_too_large_for_an_upgrade_is_not_written_into_the_history():
    assert found(planted(VALLEY, START, 7)) == []
    assert found(planted(VALLEY, START, 7, "sim-global"), declared=[shift_of(4)]) == [Change(shift_of(4), None)]


def test_a_second_upgrade_is_measured_from_the_first():
    earlier = START - 18 * DAY
    twice = planted(planted(VALLEY, earlier, 2, "sim-global"), START, 3, "sim-global")
    (change,) = found(twice, declared=[shift_of(2, earlier)])
    assert change.withdrawn is None
    assert change.declared.amount == pytest.approx(3, abs=0.75)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 2**32), st.floats(0, 1), st.floats(-6, 6), st.integers(0, MOST_WITNESSES))
def test_whatever_the_gaps_a_shift_is_recent_and_of_a_size_that_an_upgrade_can_have(seed, gaps, amount, witnesses):
    random, day = np.random.default_rng(seed), np.arange(DAYS_READ)

    def site():
        error, jump = random.normal(0, 0.5, (2, DAYS_READ)) + amount * np.array([day >= 36, day == 36])
        holed = (np.where(random.random(DAYS_READ) < gaps, np.nan, each) for each in (error, jump))
        return {("model", "temperature"): Record(day * float(DAY), *holed)}

    others = [site() for _ in range(witnesses)]
    for change in changes(site(), lambda _: others, [], []):
        assert change.declared.start >= (DAYS_READ - DAYS_WATCHED) * DAY
        assert 1 < change.declared.amount * np.sign(amount) <= 4.5
