import logging
import threading
import traceback
from dataclasses import replace

import orjson
import pytest

from app.errors import InvalidSetting
from app.ingest.feeds import iem, open_meteo_requests
from app.ingest.feeds.faults import Refused
from app.service.feeds.client import Client, base_url, open_client
from app.service.feeds.rounds import backfill, poll_reports, poll_runs
from app.service.feeds.schedule import run_round
from app.service.settings import read_settings
from app.weather.times import DAY, HOUR, MINUTE
from tests.feeds.replay_server import error
from tests.feeds.steps import NOW, add, held, locate, pause, subscription_of, with_settings
from tests.support.clock import at
from tests.support.processes import free_port
from tests.support.stores import contents

KEY = "made-up-key-0123"


def is_jfk_run(call):
    return call.host == "single-runs-api" and call.params["latitude"].startswith("40.6")


def edited(change):
    def spoil(body):
        reply = orjson.loads(body)
        change(reply)
        return 200, orjson.dumps(reply)

    return spoil


def nulls(reply, keep=0):
    for name, values in reply["hourly"].items():
        if name != "time":
            values[keep:] = [None] * len(values[keep:])


SPOILERS = {
    "overload": lambda body: (503, b"<html>Service Unavailable</html>"),
    "server fault": lambda body: error(500, "Something went wrong"),
    "NUL in the reason": lambda body: error(500, "a\0b"),
    "bad request": lambda body: error(400, "Cannot initialize WeatherVariable"),
    "missing run": lambda body: error(400, "The requested model run is not available."),
    "concurrency": lambda body: error(429, "Too many concurrent requests"),
    "broken stream": lambda body: (200, body[:900] + b"Unexpected error while streaming data: timeoutReached"),
    "cut connection": lambda body: (200, body[:900], {"Content-Length": len(body)}),
    "bad compression": lambda body: (200, body, {"Content-Encoding": "gzip"}),
    "empty": lambda body: (200, b""),
    "login page": lambda body: (200, b"<html>Sign in \xff</html>"),
    "error as 200": lambda body: error(200, "Oh"),
    "nulls": edited(nulls),
    "nearly all nulls": edited(lambda reply: nulls(reply, keep=2)),
    "km/h": edited(lambda reply: reply["hourly_units"].update(wind_speed_10m="km/h")),
    "local time": edited(lambda reply: reply.update(utc_offset_seconds=3600)),
    "another place": edited(lambda reply: reply.update(longitude=73.8)),
    "short column": edited(lambda reply: reply["hourly"]["cloud_cover"].pop()),
    "text": edited(lambda reply: reply["hourly"]["cloud_cover"].__setitem__(3, "x")),
    "another start": edited(lambda reply: [values.pop(0) for values in reply["hourly"].values()]),
}


@pytest.mark.parametrize("fault", SPOILERS)
def test_a_bad_reply_stores_nothing_spares_other_sites_and_is_made_good(service, server, clock, fault):
    add(service, "KJFK", "KBOS")
    server.interfere = lambda call: is_jfk_run(call) and SPOILERS[fault](server.proper(call)[1])

    poll_runs(service, pause)

    assert held(service).runs == []
    assert len(held(service, "KBOS").runs) == 1
    assert "Open-Meteo" in subscription_of(service).faults["icon"]

    server.interfere = lambda call: None
    clock.advance(6 * HOUR)
    backfill(service, pause)
    assert held(service).runs[0].init_time == at("2026-11-14T00:00Z")
    assert subscription_of(service).faults == {}


def test_a_reply_that_never_comes_times_out(service, server):
    add(service, "KJFK")
    released = threading.Event()
    server.interfere = lambda call: is_jfk_run(call) and released.wait(30) and (200, b"")

    assert "timed out" in poll_runs(with_settings(service, feed_timeout=0.2), pause)

    released.set()
    assert held(service).runs == []


def test_an_endless_reply_is_cut_off(service, server, monkeypatch):
    add(service, "KJFK")
    monkeypatch.setattr("app.service.feeds.client.MOST_REPLY_BYTES", 1000)
    assert "it is over" in poll_runs(service, pause)
    assert held(service).runs == []


def test_a_call_that_sets_out_late_does_not_crowd_the_next(service, server, real_time, monkeypatch):
    send, delays = Client._send, iter([0.9, 0])

    def late(client, request):
        real_time.sleep(next(delays))
        return send(client, request)

    monkeypatch.setattr(Client, "_send", late)
    with open_client(service, real_time.sleep) as client:
        for _ in range(2):
            client.get(iem.history("KJFK", NOW - DAY, NOW - HOUR), bytes)
    assert not server.violations


def test_a_closed_port_names_the_setting(service):
    add(service, "KJFK")
    unreachable = with_settings(service, aviation_weather_url=f"http://127.0.0.1:{free_port()}")
    assert "SITECAST_AVIATION_WEATHER_URL" in poll_reports(unreachable, pause)


def test_a_passing_fault_is_tried_again_after_growing_pauses(service, server):
    add(service, "KJFK")
    faults, pauses = [(500, b""), (200, b"{")], []
    server.interfere = lambda call: is_jfk_run(call) and faults and faults.pop()

    assert poll_runs(service, pauses.append) is None

    assert [seconds for seconds in pauses if seconds] == [1, 2]
    assert len(held(service).runs) == 1


@pytest.mark.parametrize(
    ("refusal", "resumes"),
    [
        (error(429, "Hourly API request limit exceeded."), lambda now: (now // HOUR + 1) * HOUR),
        ((429, b"", {"Retry-After": "900"}), lambda now: now + 900),
    ],
)
def test_a_429_stops_all_calls_until_the_limit_resets(service, server, real_time, refusal, resumes):
    add(service, "KJFK", "KBOS")
    real_time.sleep(HOUR + MINUTE - real_time.time() % HOUR)
    until = resumes(real_time.time())
    server.interfere = lambda call: call.host == "single-runs-api" and real_time.time() < until and refusal

    for _ in range(2):
        assert "rate limit" in run_round(service, "poll_runs", threading.Event())
    assert len(server.calls_to("single-runs-api")) == 1
    assert poll_reports(service, pause) is None

    assert poll_runs(service, pause) is None
    assert len(server.calls_to("single-runs-api")) == 3
    assert len(held(service).runs) == 1


@pytest.mark.parametrize("aligned_by", ["valid_time", "lead"])
def test_a_run_that_repeats_the_last_is_not_stored(service, server, clock, aligned_by):
    add(service, "KJFK")
    poll_runs(service, pause)

    def stuck(call):
        reply = orjson.loads(server.proper(call)[1])
        old = orjson.loads(server.proper(replace(call, params=call.params | {"run": "2026-11-14T00:00"}))[1])["hourly"]
        skip = 6 if aligned_by == "valid_time" else 0
        reply["hourly"] |= {name: values[skip:] + [None] * skip for name, values in old.items() if name != "time"}
        return 200, orjson.dumps(reply)

    server.interfere = lambda call: is_jfk_run(call) and stuck(call)
    clock.set("2026-11-14T10:15Z")
    poll_runs(service, pause)
    assert len(held(service).runs) == 1
    assert "repeated the run of 2026-11-14T00:00:00Z" in subscription_of(service).faults["icon"]

    server.interfere = lambda call: None
    clock.advance(15 * MINUTE)
    poll_runs(service, pause)
    assert len(held(service).runs) == 2


def test_a_model_that_stays_empty_is_asked_ever_less_often(service, server, clock):
    add(service, "KJFK")
    server.interfere = lambda call: is_jfk_run(call) and SPOILERS["nulls"](server.proper(call)[1])
    clock.set("2026-11-14T10:10Z")
    for _ in range(70):
        poll_runs(service, pause)
        clock.advance(5 * MINUTE)

    assert 3 <= len(server.calls_to("single-runs-api")) <= 7


@pytest.mark.parametrize(
    "spoil",
    [
        lambda body: body[:-3],
        lambda body: b"ERROR: server over capacity, please try later\n",
        lambda body: body + b"JFK,2026-11-14\n",
        lambda body: body.replace(b",M,", b",?,"),
    ],
)
def test_a_broken_history_of_reports_is_refused_and_fetched_later(service, server, spoil):
    add(service, "KJFK")
    server.interfere = lambda call: call.host == "iem" and (200, spoil(server.proper(call)[1]))
    assert "IEM sent a broken reply" in backfill(service, pause)
    assert held(service).observations == {}

    server.interfere = lambda call: None
    backfill(service, pause)
    assert len(held(service).observations["temperature"].value) == 8


def test_odd_reports_do_not_cost_the_others(service, server):
    add(service, "KJFK", "KBOS")
    reports = [
        {"icaoId": "KBOS", "obsTime": "soon", "temp": 1},
        {"icaoId": "KBOS", "obsTime": NOW + 5 * HOUR, "temp": 2},
        {"icaoId": "KSFO", "obsTime": NOW - 600, "temp": 3},
        {"icaoId": "KJFK", "obsTime": NOW - 600, "temp": 4, "wdir": "VRB", "wspd": 3},
    ]
    for reply in ((204, b""), (200, orjson.dumps(reports))):
        server.interfere = lambda call, reply=reply: reply
        assert poll_reports(service, pause) is None

    assert held(service, "KBOS").observations == {}
    assert {name: each.value.tolist() for name, each in held(service).observations.items()} == {
        "temperature": [4],
        "wind_speed": [1.5],
    }


def test_the_key_goes_to_open_meteo_alone_and_into_no_log_or_row(service, server, caplog):
    caplog.set_level(logging.DEBUG)
    service, server.key = with_settings(service, open_meteo_key=KEY), KEY
    add(service, "KJFK")
    assert [step(service, pause) for step in (poll_runs, poll_reports, backfill)] == [None] * 3

    server.key = "another"  # so it quotes ours in its refusal
    service.clock.advance(6 * HOUR)
    message = poll_runs(service, pause)
    with pytest.raises(Refused) as refusal:
        locate(service, "KBOS")

    assert "<key> is invalid" in message
    assert "SITECAST_OPEN_METEO_KEY" in message
    for text in (message, caplog.text, contents(service), service.settings, traceback.format_exception(refusal.value)):
        assert KEY not in str(text)


def test_a_redirect_is_not_followed(service, server):
    add(service, "KJFK")
    server.interfere = lambda call: is_jfk_run(call) and (303, b"", {"Location": f"{server.url}/elsewhere/"})

    assert "303" in poll_runs(service, pause)
    assert server.calls_to("elsewhere") == []


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"open_meteo_url": None}, "https://single-runs-api.open-meteo.com"),
        ({"open_meteo_url": None, "open_meteo_key": KEY}, "https://customer-single-runs-api.open-meteo.com"),
        ({"open_meteo_url": "https://customer-api.open-meteo.com/"}, "https://customer-single-runs-api.open-meteo.com"),
        ({"open_meteo_url": "http://127.0.0.1:8080/"}, "http://127.0.0.1:8080"),
    ],
)
def test_the_archives_address_follows_from_the_settings(service, changes, expected):
    request = replace(open_meteo_requests.status("dwd_icon"), host="single-runs-api")
    assert base_url(with_settings(service, **changes).settings, request) == expected  # only text: nothing is called


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SITECAST_OPEN_METEO_KEY", f"{KEY} é"),
        ("SITECAST_OPEN_METEO_URL", f"http://127.0.0.1/?apikey={KEY}"),
        ("SITECAST_IEM_URL", f"http://user:{KEY}@127.0.0.1"),
        ("SITECAST_IEM_URL", "http://127.0.0.1:port"),
    ],
)
def test_a_bad_setting_is_refused_without_showing_it(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(InvalidSetting, match=name) as refusal:
        read_settings()
    assert KEY not in "".join(traceback.format_exception(refusal.value))


@pytest.mark.parametrize("recovers", [True, False])
def test_an_old_period_of_nulls_is_asked_for_once_more_a_day_later(service, server, clock, recovers):
    add(service, "KJFK", days=20, whole_run_days=0)
    archive = "previous-runs-api"
    server.interfere = lambda call: call.host == archive and SPOILERS["nulls"](server.proper(call)[1])

    def asked_for_the_start():
        return [call.params["start_date"] for call in server.calls_to(archive)].count("2026-10-25")

    clock.advance(10 * DAY)
    for _ in range(2):
        backfill(service, pause)
    assert asked_for_the_start() == 1
    assert "nulls" in subscription_of(service).faults["icon previous runs"]

    if recovers:
        server.interfere = lambda call: None
    for _ in range(2):
        clock.advance(DAY)
        backfill(service, pause)
    assert asked_for_the_start() == 2
    assert (held(service).runs[0].init_time < at("2026-10-26T00:00Z")) == recovers
    assert subscription_of(service).faults == {}


def test_a_calm_has_no_direction(service, server):
    add(service, "KJFK")
    reports = [
        {"icaoId": "KJFK", "obsTime": NOW - 1200, "wdir": 0, "wspd": 0},
        {"icaoId": "KJFK", "obsTime": NOW - 600, "wdir": 360, "wspd": 3},
    ]
    server.interfere = lambda call: (200, orjson.dumps(reports))
    poll_reports(service, pause)

    found = {name: each.value.tolist() for name, each in held(service).observations.items()}
    assert found == {"wind_direction": [360], "wind_speed": [0, 1.5]}
