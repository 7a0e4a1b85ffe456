"""`sitecast serve`, as real processes."""

from app.weather.times import HOUR, iso
from tests.support.histories import MIDNIGHT, NOW, history, run
from tests.support.learning import assert_adds_up
from tests.support.processes import environment, eventually, serving
from tests.support.processes import run as sitecast
from tests.support.stores import load, rows_of


def finished(client, accepted):
    assert accepted.status_code == 202
    eventually(lambda: client.get(accepted.headers["location"]).json()["finished_at"], seconds=600)
    return client.get(accepted.headers["location"]).json()


def test_two_workers_issue_once_at_start_up_and_once_for_a_posted_observation(service):
    load(service, history(run(temperature=10)))
    with serving(environment(service.settings, now=iso(NOW)), "--workers", "2") as client:
        first = client.get("/forecast/mast").json()
        assert iso(NOW) <= first["issue_time"] < iso(NOW + HOUR)
        observation = {"site": "mast", "valid_time": iso(MIDNIGHT), "temperature": 12}
        assert client.post("/observations", json=[observation]).is_success
        eventually(lambda: all(client.get("/forecast/mast").json()["inputs"]["last_observation"] for _ in range(20)))
        assert finished(client, client.post("/retrain", json={"sites": ["mast"]}))["status"] == "succeeded"
    assert len(rows_of(service, "forecasts")) == 2
    assert {job.attempts for job in rows_of(service, "jobs") if job.key is None} == {1}


def test_a_real_archive_is_imported_served_and_retrained_and_survives_a_restart(shared, settings):
    env = environment(settings, now="2025-07-15T00:30Z")
    sitecast("import", shared / "data" / "budva", env=env)
    with serving(env) as client:
        job = finished(client, client.post("/retrain", json={}))
        assert (job["status"], job["progress"]["done"]) == ("succeeded", 1)
        promoted = {each["variable"]: each["model"] for each in job["results"] if each["verdict"] == "promoted"}
        forecast, explanation = client.get("/forecast/budva").json(), client.get("/explain/budva").json()
    for name in ("temperature", "dew_point"):
        assert (forecast["variables"][name]["tier"], forecast["variables"][name]["model"]) == (
            "trained",
            promoted[name],
        )
    assert forecast["valid_time"][0] == "2025-07-15T01:00:00Z"
    assert max(forecast["inputs"]["runs"].values()) <= forecast["issue_time"]
    assert explanation["value"] == forecast["variables"]["temperature"]["value"]
    assert_adds_up("temperature", explanation["raw"], explanation["contributions"], explanation["value"])

    with serving(env) as client:
        assert client.get("/forecast/budva").json() == forecast
        assert client.get("/explain/budva").json() == explanation
