"""Telling a shifted source from the weather, on simulated sites."""

from dataclasses import replace

import pytest

from app.learn.history import Declaration
from app.learn.quality.shifts import DAYS_READ, Change, changes
from app.learn.view import AsOfView
from app.service import quality, skill
from app.service.fleet import read_fleet
from app.service.status import read_status
from app.service.verification import verify
from app.weather.times import DAY, HOUR
from benchmarks.shifts import jumped, planted
from tests.support.histories import MIDNIGHT, NOW, known_at, simulated
from tests.support.stores import load, load_and_issue, state_of

START = MIDNIGHT - 8 * DAY
STARTS = range(START - 60 * DAY, START + 1, 5 * DAY)
(VALLEY,) = simulated(120, only=("temperature",))
SITE = VALLEY.site.id


def found(history, now=NOW, declared=()):
    return list(changes(AsOfView(replace(history, declarations=declared)), now, declared, declared))


@pytest.mark.parametrize("amount", [2, -2])
def test_the_source_the_day_and_the_amount_are_mostly_found(amount):
    right = 0
    for start in STARTS:
        for change in found(planted(VALLEY, start, amount, "sim-regional"), start + 8 * DAY):
            shift = change.declared
            assert (shift.subject, shift.variable) == ("sim-regional", "temperature")
            right += start <= shift.start < start + DAY and abs(shift.amount - amount) < 0.75
    assert right > 2 / 3 * len(STARTS)


def test_weather_alone_raises_no_alarm():
    view = AsOfView(VALLEY)
    assert not [change for now in range(NOW - 119 * DAY, NOW, DAY) for change in changes(view, now, [], [])]


def test_a_warm_week_at_the_station_is_less_often_taken_for_a_shift():
    alarms, noticed = 0, 0
    for start in STARTS:
        alarms += len(found(jumped(VALLEY, start, 2), start + 8 * DAY))
        noticed += len(found(planted(VALLEY, start, -2), start + 8 * DAY))
    assert alarms < noticed / 2


def test_nothing_later_is_read():
    upgraded, now = planted(VALLEY, START, 2), NOW - 2 * DAY
    assert found(upgraded, now) == found(known_at(upgraded, now), now) != []


def test_a_wrong_amount_is_revised_and_a_false_one_withdrawn():
    declared = Declaration("shift", "sim-global", START, None, "temperature", 3.5)
    (change,) = found(planted(VALLEY, START, 2, "sim-global"), declared=[declared])
    assert change.withdrawn == declared
    assert change.declared.amount == pytest.approx(2, abs=0.5)
    assert found(VALLEY, declared=[declared]) == [Change(declared, None)]


def test_a_shift_is_withdrawn_once_the_error_no_longer_bears_out_the_jump():
    """The source jumps, and the station with it: that was the weather."""
    declared = Declaration("shift", "sim-global", START, None, "temperature", 3)
    warm_spell = jumped(planted(VALLEY, START, 7, "sim-global"), START, 7)
    assert Change(declared, None) in found(warm_spell, declared=[declared])


def test_a_step_too_large_for_an_upgrade_is_not_written_into_the_history():
    assert found(planted(VALLEY, START, 7)) == []
    declared = Declaration("shift", "sim-global", START, None, "temperature", 4)
    assert found(planted(VALLEY, START, 7, "sim-global"), declared=[declared]) == [Change(declared, None)]


def test_a_shift_is_declared_shown_and_stays_withdrawn(service):
    load_and_issue(service, planted(VALLEY, START, 2, "sim-global"))
    skill.refresh(service)
    (entry,) = quality.list_declarations(service, SITE)
    assert state_of(service, SITE).retrain_due_at == NOW + 1
    assert "model_shift" in read_fleet(service)["sites"][0]["warnings"]
    assert entry.id in next(each for each in read_status(service).findings if each.code == "model_shift").examples[0]

    service.clock.advance(HOUR)
    quality.withdraw(service, SITE, entry.id)
    for _ in range(DAYS_READ // 3):
        service.clock.advance(3 * DAY)
        skill.refresh(service)
    assert [each.withdrawn_at for each in quality.list_declarations(service, SITE)] == [NOW + HOUR]


def test_verification_scores_a_source_as_it_was_delivered(service):
    service.clock.set(START - 6 * DAY)
    load_and_issue(service, planted(VALLEY, START, 2))
    service.clock.set(NOW)
    before = verify(service, [SITE])
    skill.refresh(service)
    assert quality.list_declarations(service, SITE)
    assert before.variables
    assert verify(service, [SITE]) == before


def test_noticing_can_be_turned_off(service):
    service = replace(service, settings=service.settings.model_copy(update={"notice_shifts": False}))
    load(service, planted(VALLEY, START, 2))
    skill.refresh(service)
    assert not quality.list_declarations(service, SITE)
