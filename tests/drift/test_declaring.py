"""What the score job does about a shift, on simulated sites."""

from dataclasses import replace

from app.learn.quality.steps import DAYS_READ
from app.service import quality, skill
from app.service.fleet import read_fleet
from app.service.status import read_status
from app.service.verification import verify
from app.store import sites, witnesses
from app.weather.times import DAY, HOUR
from benchmarks.shifts import jumped, planted
from tests.drift.sites import FLEET, START, VALLEY, named, only_source
from tests.support.histories import MIDNIGHT, NOW, history, readings, run
from tests.support.stores import load, load_and_issue, state_of

SITE = VALLEY.site.id


def test_a_shift_is_declared_shown_and_stays_withdrawn(service):
    load_and_issue(service, planted(VALLEY, START, 3, "sim-global"))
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


def test_a_shift_that_has_lapsed_comes_back_with_the_error(service):
    start = START - 20 * DAY
    load(service, jumped(planted(only_source(VALLEY, "sim-global"), start, 3), start + 7 * DAY, 4, start + 9 * DAY))
    for day in (6, 9, 15):
        service.clock.set(start + day * DAY)
        skill.refresh(service)
    lapsed, resumed = quality.list_declarations(service, SITE)
    assert lapsed.withdrawn_at == lapsed.declaration.end == start + 9 * DAY
    assert (resumed.declaration.start, resumed.withdrawn_at) == (lapsed.declaration.start, None)


def test_verification_scores_a_source_as_it_was_delivered(service):
    service.clock.set(START - 6 * DAY)
    load_and_issue(service, planted(VALLEY, START, 3))
    service.clock.set(NOW)
    before = verify(service, [SITE])
    skill.refresh(service)
    assert quality.list_declarations(service, SITE)
    assert before.variables
    assert verify(service, [SITE]) == before


def test_noticing_can_be_turned_off(service):
    service = replace(service, settings=service.settings.model_copy(update={"notice_shifts": False}))
    load(service, planted(VALLEY, START, 3))
    skill.refresh(service)
    assert not quality.list_declarations(service, SITE)


def test_a_step_that_other_sites_lack_is_not_declared_until_they_are_gone(service):
    load(service, *(only_source(each, "sim-global") for each in (planted(VALLEY, START, -2), *FLEET[1:3])))
    skill.refresh(service)
    assert not quality.list_declarations(service, SITE)

    with service.database.writing() as connection:
        for each in FLEET[1:3]:
            sites.hide(connection, each.site.id, NOW)
    service.clock.advance(DAY)
    skill.refresh(service)
    assert quality.list_declarations(service, SITE)


def test_a_witness_has_the_source_and_a_station_and_both_are_known_by_now(service):
    whole = history(run(temperature=15), temperature=readings([MIDNIGHT], 15))
    unfit = {
        "asking": whole,
        "early": replace(whole, runs=[run(MIDNIGHT - 9 * DAY, temperature=15)]),
        "late": replace(whole, runs=[run(temperature=15, delay=DAY)]),
        "other-source": replace(whole, runs=[run(source="other", temperature=15)]),
        "unobserved": replace(whole, observations={}),
    }
    load(service, *(named(each, site_id) for site_id, each in (unfit | dict.fromkeys("xyz", whole)).items()))
    with service.database.reading() as connection:
        found = witnesses.of_source(connection, "model", besides="asking", since=NOW - DAY, known_at=NOW, most=2)
    assert found == ["x", "y"]
