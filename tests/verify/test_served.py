"""Verification and model-wide explanations of what a store has really issued."""

import json
from dataclasses import asdict
from datetime import time
from xml.etree import ElementTree

import pytest

from app.service.backtest import backtest
from app.service.backtest_plan import Plan
from app.service.issuing import issue_if_due
from app.service.settings import Settings
from app.service.verification import verify
from app.verify.evidence import SiteEvidence
from app.verify.verifier import Verifier
from app.weather.times import DAY, HOUR, iso
from tests.support import processes
from tests.support.histories import MIDNIGHT, NOW, batch_of, days_before, history, hours_before, mild, readings, run
from tests.support.http import assert_problem, client_of
from tests.support.mending import mended_model
from tests.support.stores import load, service_with_set_clock, train
from tests.verify.forecasts import off_by

ISSUES, HOURS = list(days_before(MIDNIGHT - DAY, 4)), hours_before(MIDNIGHT, 5)
MAST = history(
    *(run(init, temperature=off_by(1), dew_point=off_by(0.5)) for init in ISSUES),
    *(run(init, source="benchmark", temperature=off_by(-1.5)) for init in ISSUES),
    temperature=readings(HOURS, mild),
    dew_point=readings(HOURS, off_by(-0.2)),
)


def issue_all(service):
    service.clock.set(ISSUES[0])
    load(service, MAST)
    for moment in ISSUES:
        service.clock.set(moment)
        issue_if_due(service, "mast")
    service.clock.set(NOW)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    settings = Settings(database_url=f"sqlite:///{folder}/sitecast.db", models_store=folder / "models")
    with service_with_set_clock(settings) as service:
        issue_all(service)
        yield service


@pytest.fixture(scope="module")
def client(store):
    with client_of(store) as opened:
        yield opened


def test_the_issued_forecasts_score_as_their_backtest_does(service, pool):
    issue_all(service)
    ((_, predictions),) = backtest(batch_of(MAST), Plan(), pool)
    verifier = Verifier(["sitecast"])
    for name in predictions:
        verifier.add(SiteEvidence(MAST, NOW), name, {"sitecast": predictions})
    served = verify(service).variables
    assert {"dew_point", "temperature_max"} < set(served)
    for name in ("temperature", "dew_point", "temperature_max"):
        assert asdict(served[name]) == asdict(verifier.results()[name])


def test_the_route_scores_the_issues_of_a_span_beside_the_vendor(client):
    query = {"variables": "temperature", "start": iso(ISSUES[1]), "end": iso(ISSUES[2]), "cutoff": "12:00"}
    (found,) = client.get("/verification/mast", params=query).json()["variables"].values()
    assert [(each["rival"], each["cases"]) for each in found["overall"]] == [("raw", 96), ("model", 96)]
    assert found["overall"][1]["theirs"]["bias"] == 1
    vendor = found["at_cutoff"]["overall"][1]
    assert (vendor["rival"], vendor["cases"], vendor["theirs"]["bias"]) == ("benchmark", 36, -1.5)
    assert client.get("/verification/mast", params={"end": iso(ISSUES[0] - HOUR)}).json()["variables"] == {}


def test_in_imperial_units_sizes_and_their_squares_convert_and_shares_do_not(client):
    metric, imperial = (
        client.get(f"/verification/mast?variables=temperature&units={units}").json()["variables"]["temperature"]
        for units in ("metric", "imperial")
    )
    assert (metric["unit"], imperial["unit"]) == ("degC", "degF")
    assert imperial["at_cutoff"]["by"]["site"]["mast"][1]["theirs"]["bias"] == -2.7
    before, after = (each["overall"][0] for each in (metric, imperial))
    factors = dict.fromkeys(["mse_bias", "mse_distribution", "mse_sequence"], 1.8**2)
    factors |= dict.fromkeys(["correlation", "critical_error_rate", "cover", "flagged_share"], 1)
    expected = {name: score and score * factors.get(name, 1.8) for name, score in before["ours"]["sitecast"].items()}
    assert after["ours"]["sitecast"] == pytest.approx(expected, abs=3e-4)
    assert after["gains"] == before["gains"]


@pytest.mark.parametrize(("hours", "cases"), [(11, None), (12, 36)])
def test_a_cutoff_after_the_end_is_not_scored(store, hours, cases):
    found = verify(store, variables=["temperature"], end=ISSUES[0] + hours * HOUR, cutoff=time(12))
    at_cutoff = found.variables["temperature"].at_cutoff
    assert (at_cutoff and at_cutoff.overall[1].cases) == cases


@pytest.mark.parametrize(
    ("path", "status", "phrase"),
    [
        ("/verification/nowhere", 404, "nowhere"),
        ("/verification/mast?variables=warmth", 422, "temperature"),
        ("/verification/mast?cutoff=25:00", 422, "cutoff"),
        ("/verification/mast?start=2030-01-01T00:00Z", 422, "span"),
        ("/explain/mast/importance", 404, "POST /retrain"),
        ("/explain/mast/summary?variable=wind_direction", 422, "wind_u"),
    ],
)
def test_a_request_that_cannot_be_answered_is_told_why(client, path, status, phrase):
    assert_problem(client.get(path), status, "not_found" if status == 404 else "invalid_input", phrase)


def test_the_command_prints_a_table_or_the_routes_json(store, client):
    env = processes.environment(store.settings)
    options = ("--variables", "temperature", "--end", iso(NOW))
    lines = [line.split() for line in processes.run("verify", *options, "--by", "month", env=env).stdout.splitlines()]
    assert [line[3] for line in lines if line and line[0] in ("model", "benchmark")] == ["1.00", "1.50"]
    assert sum(line[:1] == ["2025-07"] for line in lines) == 2
    printed = json.loads(processes.run("verify", "mast", *options, "--units", "imperial", "--json", env=env).stdout)
    assert printed == client.get("/verification/mast?variables=temperature&units=imperial").json()


def test_the_model_in_service_is_explained_as_data_and_as_plots(pool, tmp_path):
    settings = Settings(database_url=f"sqlite:///{tmp_path}/sitecast.db", models_store=tmp_path / "models")
    with service_with_set_clock(settings) as service, client_of(service) as client:
        load(service, mended_model(NOW + DAY, days=30))
        train(service, pool, "mast")

        def get(what, **query):
            return client.get(f"/explain/mast/{what}", params=query)

        sizes = get("importance").json()
        assert (sizes["method"], next(iter(sizes["causes"]))) == ("stack", "cloud")
        assert [each["feature"] for each in get("summary").json()["effects"]] == list(sizes["features"])
        feature = next(name for name in sizes["features"] if name.startswith("cloud"))
        (effect,) = get("dependence", feature=feature).json()["effects"]
        assert (effect["feature"], len(effect["value"])) == (feature, len(effect["shap"]))
        assert_problem(get("dependence", feature="luck"), 422, "invalid_input", "luck", feature)
        assert "need trees" in get("interactions").json()["note"]
        cohorts = get("cohorts", days=10).json()
        assert (cohorts["days"], cohorts["held_out"], len(cohorts["tree"]["parts"])) == (10, True, 2)
        imperial = get("importance", units="imperial").json()
        assert (imperial["unit"], imperial["causes"]["cloud"]) == (
            "degF",
            pytest.approx(1.8 * sizes["causes"]["cloud"], abs=2e-4),
        )
        in_fahrenheit = get("cohorts", days=10, units="imperial").json()["tree"]
        assert in_fahrenheit["rmse"] == pytest.approx(1.8 * cohorts["tree"]["rmse"], abs=2e-4)
        for what, text in {"summary": feature, "interactions": "need trees", "cohorts": "all cases"}.items():
            reply = get(what, format="svg")
            assert reply.headers["content-type"] == "image/svg+xml"
            assert text in "".join(ElementTree.fromstring(reply.content).itertext())
