"""Marks by API and command, declarations, and recovery from a moved sensor and an iced one."""

from dataclasses import replace

import numpy as np
import pytest

from app.learn.history import Declaration
from app.service.quality import declare
from app.weather.times import DAY, HOUR, iso
from tests.support import processes
from tests.support.databases import on_sqlite
from tests.support.histories import (
    MIDNIGHT,
    NOW,
    days_before,
    history,
    hours_before,
    known_at,
    mild,
    readings,
    run,
    simulated,
)
from tests.support.http import assert_problem, client_of
from tests.support.learning import forecast_of, models_of, rmse
from tests.support.stores import load, load_and_issue, state_of

DECLARATIONS = "/sites/mast/declarations"


@pytest.fixture
def client(service):
    """Two sources, 2 degC apart, and a station that reads 3 degC above their mean."""
    times = hours_before(MIDNIGHT, 10)
    runs = [
        run(start, source=source, temperature=lambda t, s=shift: mild(t) + s)
        for start in days_before(MIDNIGHT, 10)
        for source, shift in (("cool", -1), ("warm", 1))
    ]
    load_and_issue(service, history(*runs, temperature=readings(times, mild(times) + 3)))
    with client_of(service) as opened:
        opened.event_hooks["request"] = [lambda _: service.clock.advance(1)]
        yield opened


def first_hour(client, **query):
    reply = client.get("/forecast/mast", params={"hours": 1, **query}).json()
    found = reply["variables"]["temperature"]
    return found["tier"], round(found["raw"][0] - mild(MIDNIGHT + HOUR)), reply["warnings"]


def test_a_bad_reading_is_kept_shown_and_revisable(client):
    def send(value):
        row = {"site": "mast", "valid_time": iso(MIDNIGHT - 5 * HOUR), "temperature": value}
        assert client.post("/observations", json=[row]).is_success
        return client.get("/observations/mast", params={"marked": True}).json()

    (shown,) = send(9999)
    assert (shown["valid_time"], shown["value"], shown["mark"]) == (iso(MIDNIGHT - 5 * HOUR), 9999, "sentinel")
    assert [each["mark"] for each in send(2.5)] == ["spike"]
    assert send(20.5) == []
    assert len(client.get("/observations/mast").json()) == 7 * 24


def test_an_excluded_period_is_reinstated(client, service):
    before = iso(service.clock.now())
    declared = client.post(DECLARATIONS, json={"kind": "exclude", "start": iso(MIDNIGHT - 20 * DAY), "note": "mowing"})
    assert declared.status_code == 201
    assert first_hour(client) == ("raw", 0, ["doubted_observations"])
    assert first_hour(client, as_of=before) == ("bias", 0, [])
    assert {each["mark"] for each in client.get("/observations/mast").json()} == {"excluded"}
    assert state_of(service, "mast").retrain_due_at <= service.clock.now()

    assert client.delete(f"{DECLARATIONS}/{declared.json()['id']}").status_code == 204
    assert first_hour(client) == ("bias", 0, [])
    assert [(each["note"], bool(each["withdrawn_at"])) for each in client.get(DECLARATIONS).json()] == [
        ("mowing", True)
    ]


def test_a_suspended_source_is_resumed(client):
    declared = client.post(DECLARATIONS, json={"kind": "suspend", "subject": "cool", "start": iso(NOW)}).json()
    assert first_hour(client) == ("bias", 1, ["source_suspended"])
    last = client.post(DECLARATIONS, json={"kind": "suspend", "subject": "warm", "start": iso(NOW)})
    assert_problem(last, 422, "invalid_input", "last source")
    client.delete(f"{DECLARATIONS}/{declared['id']}")
    assert first_hour(client) == ("bias", 0, [])


def test_a_note_longer_than_a_request_may_have_is_listed(client, service):
    declare(service, "mast", Declaration("exclude", None, NOW), "long " * 300)
    assert [each["note"] for each in client.get(DECLARATIONS).json()] == ["long " * 300]


def test_the_last_source_is_not_suspended_in_advance_or_beside_useless_ones(client, service):
    def suspend(source, start, end=None):
        period = {"start": iso(start), "end": end and iso(end)}
        return client.post(DECLARATIONS, json={"kind": "suspend", "subject": source} | period)

    ended, vendor = run(MIDNIGHT - 9 * DAY, source="ended", temperature=9), run(source="benchmark", temperature=9)
    load(service, history(ended, vendor))
    assert suspend("cool", NOW + DAY).status_code == 201
    for start in (NOW, NOW + 2 * DAY):
        assert_problem(suspend("warm", start), 422, "invalid_input", "last source")
    assert suspend("warm", NOW, NOW + DAY).status_code == 201


@pytest.mark.parametrize(
    ("fields", "phrase"),
    [
        ({"kind": "suspend", "subject": "col"}, "Choose from cool, warm"),
        ({"kind": "move", "subject": "dew_point"}, "It has temperature"),
        ({"kind": "exclude", "end": iso(NOW - 1)}, "end must be after start"),
        ({"kind": "move", "start": "2025-07-01T00:00"}, "start in the body"),
        ({"kind": "exclude", "start": 20250701}, "not a number"),
    ],
)
def test_a_bad_declaration_is_refused(client, fields, phrase):
    assert_problem(client.post(DECLARATIONS, json={"start": iso(NOW)} | fields), 422, "invalid_input", phrase)
    assert client.get(DECLARATIONS).json() == []


@on_sqlite
def test_the_commands_declare_list_and_withdraw(client, settings):
    def quality(*arguments):
        return processes.run("quality", *arguments, env=processes.environment(settings, now=iso(NOW + 60))).stdout

    period = "--start", iso(MIDNIGHT - 3 * HOUR), "--end", iso(MIDNIGHT - HOUR)
    entry_id = quality("exclude", "mast", *period).split()[-1]
    assert quality("marks", "mast").count("excluded") == 2
    quality("withdraw", "mast", entry_id)
    assert entry_id in quality("list", "mast")
    assert client.get(DECLARATIONS).json()[0]["withdrawn_at"]


def with_readings(whole, name, change):
    each = whole.observations[name]
    value = change(each.valid_time, each.value).astype(np.float32)
    return replace(whole, observations={**whole.observations, name: replace(each, value=value)})


def next_days(whole, name, moments):
    """What was served for the day after each moment, by a model trained at that moment."""
    known = {moment: known_at(whole, moment) for moment in moments}
    return np.array(
        [forecast_of(each, models_of(each, name, now=now), now)[name].value[0, :24] for now, each in known.items()]
    )


def test_a_declared_step_is_taken_up_within_days():
    (steady,) = simulated(80, only=["temperature"])
    moved_at, moments = MIDNIGHT - 5 * DAY, [NOW - 2 * DAY, NOW]
    stepped = with_readings(steady, "temperature", lambda times, values: values + 1.5 * (times >= moved_at))
    declared = replace(stepped, declarations=[Declaration("move", "temperature", moved_at)])
    right = next_days(steady, "temperature", moments) + 1.5
    still_off, recovered = (rmse(next_days(each, "temperature", moments) - right) for each in (stepped, declared))
    assert recovered < 0.45
    assert still_off > 1.5 * recovered


def test_an_iced_anemometer_is_not_learned_from():
    (free,) = simulated(60, only=["wind_speed", "wind_u", "wind_v"])
    iced = with_readings(
        free, "wind_speed", lambda times, values: np.where((times > NOW - 5 * DAY) & (times < NOW - DAY), 0, values)
    )
    right = next_days(free, "wind_speed", [NOW - DAY, NOW])
    assert np.mean(next_days(iced, "wind_speed", [NOW - DAY, NOW])) == pytest.approx(right.mean(), rel=0.1)
