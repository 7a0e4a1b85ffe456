import json
from dataclasses import replace

import pytest

from app.errors import NoCurrentForecast
from app.service.issuing import issue_if_due
from app.service.methods import choose_method
from app.service.reading import read_explanation
from app.service.reply_cache import Reply, ReplyCache
from app.weather.times import DAY, HOUR, MINUTE, iso
from tests.support.histories import MIDNIGHT, NOW, SITE, history, hours_before, mild, readings, run
from tests.support.stores import load, load_and_issue, rows_of, served


def test_triggers_coalesce_into_one_forecast_and_nothing_new_issues_none(service):
    for source in "abc":
        load(service, history(run(source=source, temperature=10)))
    for _ in range(2):
        issue_if_due(service, SITE.id)
        service.clock.advance(HOUR)
    assert [row.issue_time for row in rows_of(service, "forecasts")] == [NOW]


def test_an_imported_row_arrives_when_the_clock_passes_it(service):
    load_and_issue(service, history(run(temperature=10), run(MIDNIGHT + HOUR, delay=HOUR, temperature=14)))
    for moment, issue_time, value in ((2 * HOUR - 1, NOW, 10), (2 * HOUR + 5, MIDNIGHT + 2 * HOUR + 5, 14)):
        service.clock.set(MIDNIGHT + moment)
        issue_if_due(service, SITE.id)
        reply = served(service, SITE.id)
        assert (reply["issue_time"], reply["variables"]["temperature"]["value"][0]) == (iso(issue_time), value)


def test_a_forecast_never_changes_whatever_is_backfilled(service):
    load_and_issue(service, history(run(MIDNIGHT - DAY, hours=96, temperature=mild)))
    first = served(service, SITE.id)
    service.clock.advance(60)
    times = hours_before(MIDNIGHT, 1)
    load_and_issue(service, history(temperature=readings(times, mild(times) + 2)))
    assert served(service, SITE.id)["variables"]["temperature"]["tier"] == "bias"
    assert first["variables"]["temperature"]["tier"] == "raw"
    assert served(service, SITE.id, as_of=NOW) == first


def test_a_run_that_covers_only_the_past_gives_no_forecast(service):
    load_and_issue(service, history(run(MIDNIGHT - 3 * DAY, temperature=10)))
    with pytest.raises(NoCurrentForecast):
        served(service, SITE.id)


def test_a_report_from_just_before_the_hour_is_used_from_that_hour_on(service):
    report = MIDNIGHT + 51 * MINUTE
    service.clock.set(report + MINUTE)
    load_and_issue(service, history(run(temperature=10), temperature=readings([report], 14)))
    for moment in (MIDNIGHT + HOUR, MIDNIGHT + 3 * HOUR):
        service.clock.set(moment)
        issue_if_due(service, SITE.id)
    assert [row.issue_time for row in rows_of(service, "forecasts")] == [report + MINUTE, MIDNIGHT + HOUR]
    assert served(service, SITE.id)["variables"]["temperature"]["value"][0] == 12  # one day is believed half way


def test_features_add_up_under_a_method_that_has_no_model_yet(service):
    times = hours_before(MIDNIGHT, 1)
    load(service, history(run(MIDNIGHT - DAY, temperature=mild), temperature=readings(times, mild(times) + 2)))
    choose_method(service, SITE.id, "blend")
    issue_if_due(service, SITE.id)
    reply = json.loads(read_explanation(service, SITE.id, variable="temperature", by_feature=True).body)
    assert (reply["value"], reply["contributions"]) == (reply["raw"], {})


def test_a_forecast_that_another_process_was_quicker_to_issue_is_served_at_once(service):
    load_and_issue(service, history(run(temperature=10)))
    service.replies.refresh(lambda: {SITE.id: NOW})
    service.replies.put(key := ("/forecast", b""), Reply.of(b"old", site=SITE.id, issue_time=NOW, expires_at=NOW + DAY))
    service.clock.advance(60)
    load_and_issue(replace(service, replies=ReplyCache()), history(run(source="other", temperature=14)))
    assert service.replies.get(key, NOW)
    issue_if_due(service, SITE.id)
    assert service.replies.get(key, NOW) is None
    service.replies.put(key, Reply.of(b"new", site=SITE.id, issue_time=NOW + 60, expires_at=NOW + DAY))
    assert service.replies.get(key, NOW + 60).body == b"new"  # without waiting for a refresh
