from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from app.learn.heat import model as heat_model
from app.service.issuing import issue_if_due
from app.service.retraining import retrain
from app.weather.times import DAY, HOUR
from tests.heat.stations import HUMIDITY, station
from tests.support.databases import sqlite_unless_marked
from tests.support.histories import MIDNIGHT, history, mild, readings, run, simulated
from tests.support.http import assert_problem
from tests.support.stores import load, load_and_issue, state_of, statuses

NEXT_DAYS = ["2025-07-15T00:00:00Z", "2025-07-16T00:00:00Z", "2025-07-17T00:00:00Z"]


database_url = sqlite_unless_marked


def train_here(service, *variables, **options):
    """In this process, which has compiled the networks already."""
    service.clock.advance(1)
    with ThreadPoolExecutor(1) as executor:
        return list(retrain(service, executor, ["mast"], variables, **options))


@pytest.fixture
def model_id(service):
    load(service, station(120))
    return train_here(service)[0].model


def heat(client, site="mast", **params):
    response = client.get(f"/heat/{site}", params=params)
    assert response.status_code == 200, response.text
    return response.json()


def assert_adds_up(reply):
    total = np.sum([reply["shap"]["base"], *reply["shap"]["contributions"].values()], axis=0)
    assert total == pytest.approx(reply["probability"], abs=1e-9)


def test_a_site_with_observations_alone_is_trained_in_the_pool_and_served(service, client, pool):
    record = station(340)
    load(service, record)
    assert_problem(client.get("/heat/mast"), 503, "no_current_forecast", "POST /retrain")
    (result,) = retrain(service, pool)
    assert (result.variable, result.verdict) == ("heat", "promoted")

    reply = heat(client)
    assert (reply["source"], reply["method"], reply["model"]) == ("observations", "regression", result.model)
    assert (reply["valid_time"], reply["warnings"]) == (NEXT_DAYS, [])
    maxima = record.observations["temperature_max"].value
    assert reply["threshold"] == pytest.approx(np.percentile(maxima, 95), abs=0.05)
    assert reply["value"][0] == pytest.approx(42.5, abs=0.5)
    assert reply["probability"][0] > 0.95
    assert heat(client, threshold=45)["probability"][0] < 0.05
    assert next(iter(reply["shap"]["contributions"])) == next(iter(reply["lime"]["weights"])) == HUMIDITY
    assert_adds_up(reply)
    assert heat(client, explain=False) == reply | {"shap": None, "lime": None}

    assert [each["variable"] for each in client.get("/models").json()] == ["heat"]
    assert HUMIDITY in client.get(f"/models/{result.model}").json()["features"]
    assert_problem(client.get("/forecast/mast"), 503, "no_current_forecast", "no model run")


def test_a_network_serves_and_without_its_library_the_regression(service, client, bent_record, monkeypatch):
    load(service, bent_record)
    train_here(service)
    reply = heat(client)
    assert reply["method"] in heat_model.NETWORKS
    assert reply["value"][0] > 41
    monkeypatch.setattr(heat_model, "find_spec", lambda _: None)
    reply = heat(client)
    assert (reply["method"], reply["warnings"]) == ("regression", ["networks_unavailable"])
    assert reply["value"][0] < 39
    assert "sitecast[heat]" in train_here(service)[0].reason


def test_late_observations_give_a_warning_and_then_no_answer(service, client, model_id):
    service.clock.advance(2 * DAY)
    reply = heat(client, threshold=38)
    assert (reply["valid_time"][0], reply["warnings"]) == (NEXT_DAYS[2], ["stale_observations"])
    assert reply["probability"][0] < 0.6  # the dry day foretold only the day after it
    service.clock.advance(DAY)
    assert_problem(client.get("/heat/mast"), 503, "no_current_forecast", "POST /observations")


def test_a_heat_model_is_rolled_back_like_any_other(service, client, model_id):
    load(service, history(temperature_max=readings([MIDNIGHT], 41, delay=DAY)))
    service.clock.advance(DAY)
    assert train_here(service)[0].model == heat(client)["model"] != model_id
    assert client.post(f"/models/{model_id}/promote").json()["pinned"]
    assert train_here(service, scheduled=True)[0].verdict == "held"
    assert heat(client)["model"] == model_id


def test_a_damaged_file_is_named(service, client, model_id):
    (file,) = service.files.folder.iterdir()
    file.write_bytes(b"torn")
    assert_problem(client.get("/heat/mast"), 409, "model_file_damaged", file.name)
    assert_problem(client.post(f"/models/{model_id}/promote"), 409, "model_file_damaged")


def test_too_short_a_record_is_skipped(service):
    load(service, station(30))
    (result,) = train_here(service)
    assert (result.verdict, statuses(service, "mast")) == ("skipped", {})
    assert "60 days" in result.reason


def test_model_input_takes_over_and_is_trained_on(service, client, model_id):
    load_and_issue(service, history(run(hours=96, temperature=mild)))
    assert "model_unavailable" not in client.get("/forecast/mast").json()["warnings"]
    assert heat(client)["source"] == "forecast"
    assert statuses(service, "mast") == {model_id: "superseded"}
    assert state_of(service, "mast").retrain_due_at <= service.clock.now() + 1
    assert "heat" not in [result.variable for result in train_here(service)]


def test_with_model_input_the_probability_is_that_of_the_served_percentiles(service, client):
    (record,) = simulated(15, only=["temperature"])
    site = record.site.id
    load_and_issue(service, record)
    served = client.get(f"/forecast/{site}").json()["daily"]
    maximum = served["variables"]["temperature_max"]
    for day, percentile, probability in [(1, "p90", 0.1), (2, "p10", 0.9)]:
        reply = heat(client, site, threshold=maximum[percentile][day])
        assert reply["probability"][day] == pytest.approx(probability, abs=0.005)
        assert_adds_up(reply)
    assert (reply["valid_time"], reply["value"]) == (served["valid_time"][:3], maximum["value"][:3])
    assert (reply["source"], reply["method"]) == ("forecast", maximum["method"])
    # A correction that warms the day raises its probability.
    assert reply["shap"]["contributions"]["usual_site_bias"][2] * (maximum["value"][2] - maximum["raw"][2]) > 0
    assert heat(client, site)["warnings"] == ["short_record"]


def test_a_threshold_already_reached_today_is_certain_and_a_day_without_a_forecast_is_null(service, client):
    service.clock.set(MIDNIGHT + 14 * HOUR)
    load(service, history(run(hours=48, temperature=30), temperature=readings([MIDNIGHT + 13 * HOUR], 33)))
    issue_if_due(service, "mast")
    reply = heat(client, threshold=33)
    assert (reply["probability"][0], reply["probability"][2]) == (1, None)
    assert reply["shap"]["contributions"]["already_reached_today"][0] > 0.3
    assert_problem(client.get("/heat/mast"), 422, "invalid_input", "Give a threshold")


def test_imperial_units_are_those_of_the_threshold_and_the_maximum(client, model_id):
    metric, imperial = heat(client, threshold=42.5), heat(client, threshold=108.5, units="imperial")
    assert imperial["value"] == pytest.approx([1.8 * each + 32 for each in metric["value"]], abs=0.015)
    assert imperial == metric | {"threshold": 108.5, "unit": "degF", "value": imperial["value"]}
    assert heat(client, units="imperial")["threshold"] == pytest.approx(1.8 * heat(client)["threshold"] + 32)
    assert_problem(client.get("/heat/mast?units=imperial&threshold=150"), 422, "invalid_input", "150 degF", "to 149")


@pytest.mark.parametrize("query", ["threshold=nan", "threshold=105", "threshold=hot", "treshold=40"])
def test_a_wrong_query_is_refused(client, query):
    assert_problem(client.get(f"/heat/mast?{query}"), 422, "invalid_input", query.partition("=")[0])


def test_an_unknown_site_is_not_found(client):
    assert_problem(client.get("/heat/nowhere"), 404, "not_found", "nowhere")
