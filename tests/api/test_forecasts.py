"""Reading forecasts and explanations, from one store with a site in each tier."""

from dataclasses import replace

import numpy as np
import pytest

from app.api.forecast_replies import Explanation, Forecast
from app.learn import forecasting
from app.service import reproducing
from app.service.reproducing import NOT_REPRODUCED
from app.service.retraining import retrain
from app.service.settings import Settings
from app.weather.variables import DAILY, KINDS
from tests.support.histories import simulated
from tests.support.http import assert_problem, client_of
from tests.support.learning import assert_adds_up
from tests.support.stores import load, load_and_issue, service_with_set_clock

TIERS = ["raw", "bias", "trained"]


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def client(request, tmp_path_factory, pool):
    folder = tmp_path_factory.mktemp("tiers")
    on_sqlite = request.param == "sqlite"
    url = f"sqlite:///{folder}/sitecast.db" if on_sqlite else request.getfixturevalue("cluster").new_database()
    (valley,) = simulated(70)
    raw, bias, trained = (replace(valley, site=replace(valley.site, id=tier)) for tier in TIERS)
    with service_with_set_clock(Settings(database_url=url, models_store=folder / "models")) as service:
        load_and_issue(service, replace(raw, observations={}), bias)
        load(service, trained)
        list(retrain(service, pool, ["trained"]))
        # A backfill that no forecast has read yet must not get into an explanation that is worked out again.
        revised = {name: replace(each, value=each.value + 1)[-9:] for name, each in valley.observations.items()}
        load(service, replace(trained, runs=[], observations=revised))
        with client_of(service) as opened:
            yield opened


def test_a_forecast_has_the_form_of_the_contract(client):
    reply = client.get("/forecast/trained?hours=2&variables=temperature").json()
    temperature = reply["variables"].pop("temperature")
    assert reply == {
        "site": "trained",
        "issue_time": "2025-07-15T00:30:00Z",
        "warnings": [],
        "warning_details": {},
        "inputs": {
            "runs": {"sim-global": "2025-07-14T12:00:00Z", "sim-regional": "2025-07-14T12:00:00Z"},
            "last_observation": "2025-07-15T00:00:00Z",
        },
        "valid_time": ["2025-07-15T01:00:00Z", "2025-07-15T02:00:00Z"],
        "variables": {},
    }
    assert [temperature[key] for key in ("unit", "method", "tier")] == ["degC", "stack", "trained"]
    assert client.get(f"/models/{temperature['model']}").json()["status"] == "active"
    assert {len(temperature[key]) for key in ("value", "p10", "p90", "raw", "unreliable", "reasons")} == {2}


@pytest.mark.parametrize("tier", TIERS)
def test_every_variable_is_served_for_eight_days_as_documented(client, tier):
    forecast = Forecast.model_validate_json(client.get(f"/forecast/{tier}").content)
    assert len(forecast.valid_time) == 192
    assert set(forecast.variables) == set(KINDS) - set(DAILY)
    assert set(forecast.daily.variables) == set(DAILY)
    assert forecast.daily.valid_time[0].isoformat() == "2025-07-14T22:00:00+00:00"
    assert forecast.variables["temperature"].tier == tier
    for each in forecast.variables.values():
        assert None not in each.value
        assert each.unreliable == [bool(reasons) for reasons in each.reasons]


@pytest.mark.parametrize("tier", TIERS)
@pytest.mark.parametrize("by", ["cause", "feature"])
def test_every_explanation_adds_up_to_the_served_value(client, tier, by):
    forecast = client.get(f"/forecast/{tier}").json()
    for name, served in (forecast["variables"] | forecast["daily"]["variables"]).items():
        found = Explanation.model_validate_json(client.get(f"/explain/{tier}?variable={name}&by={by}").content)
        assert (found.raw, found.value, found.tier) == (served["raw"], served["value"], served["tier"])
        assert_adds_up(name, found.raw, found.contributions, found.value)
        assert NOT_REPRODUCED not in found.contributions


def test_features_that_an_upgrade_no_longer_reproduces_still_add_up_and_say_so(client, monkeypatch):
    def upgraded(view, issue_time, _models, **options):
        return forecasting.forecast(view, issue_time, {}, **options)

    monkeypatch.setattr(reproducing, "compute_forecast", upgraded)
    found = client.get("/explain/trained?by=feature").json()
    assert NOT_REPRODUCED in found["contributions"]
    assert_adds_up("temperature", found["raw"], found["contributions"], found["value"])


def test_one_hour_of_temperature_is_explained_with_its_largest_cause_first(client):
    found = client.get("/explain/trained", params={"valid_time": "2025-07-15T05:00+02:00"}).json()
    assert (found["variable"], found["valid_time"]) == ("temperature", ["2025-07-15T03:00:00Z"])
    assert found["value"] == client.get("/explain/trained").json()["value"][2:3]
    sizes = [abs(part) for (part,) in found["contributions"].values()]
    assert sizes == sorted(sizes, reverse=True)


def test_any_percentile_is_served_on_request(client):
    found = client.get("/forecast/trained?percentiles=99.5,2.5&percentiles=50").json()["variables"]["temperature"]
    assert (np.diff([found[key] for key in ("p2.5", "p10", "p50", "p90", "p99.5")], axis=0) > 0).all()


@pytest.mark.parametrize(
    ("path", "phrase"),
    [
        ("/forecast/raw?hours=0", "hours"),
        ("/forecast/raw?hours=193", "192"),
        ("/forecast/raw?variables=temperature,snow", "Choose from temperature"),
        ("/forecast/raw?percentiles=100", "percentiles"),
        ("/forecast/raw?percentiles=nan", "percentiles"),
        ("/forecast/raw?asof=2025-07-15T00:30Z", "asof"),
        ("/forecast/raw?as_of=2025-07-15T00:30", "Write a time like"),
        ("/forecast/raw?as_of=2025-07-15T02:30+02:00", "%2B"),
        ("/forecast/raw?as_of=20250715", "Write a time like"),
        ("/forecast/raw?as_of=9999-12-31T23:59-12:00", "as_of"),
        ("/explain/raw?variable=snow", "Choose from temperature"),
        ("/explain/raw?valid_time=2025-07-15T00:00Z", "from 2025-07-15T01:00:00Z"),
        ("/explain/raw?by=magic", "'cause' or 'feature'"),
    ],
)
def test_a_bad_query_is_refused_with_its_remedy(client, path, phrase):
    assert_problem(client.get(path), 422, "invalid_input", phrase)


@pytest.mark.parametrize("path", ["/forecast/nowhere", "/explain/nowhere", "/forecast/a%00b"])
def test_an_unknown_site_is_not_found(client, path):
    assert_problem(client.get(path), 404, "not_found", "GET /sites")


def test_hindcasts_never_answer_as_of(client):
    assert_problem(client.get("/forecast/trained?as_of=2025-07-10T00:00Z"), 404, "not_found", "later as_of")
