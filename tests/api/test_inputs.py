import pytest

from app.service.issuing import issue_if_due
from tests.support.histories import NOW
from tests.support.http import assert_problem
from tests.support.stores import contents, rows_of

OBSERVATION = {"site": "mast", "valid_time": "2025-07-15T00:00Z", "temperature": 12.5}
RUN = OBSERVATION | {
    "source": "other",
    "init_time": "2025-07-15T00:00Z",
    "available_time": "2025-07-15T00:10Z",
    "valid_time": "2025-07-15T01:00Z",
}
CSV = {"content-type": "text/csv; charset=utf-8"}
pytestmark = pytest.mark.usefixtures("mast")


def test_an_observation_is_known_from_its_receipt_and_sending_it_again_adds_nothing(service, client):
    assert client.post("/observations", json=[OBSERVATION]).json()["observations"] == 1
    service.clock.advance(60)
    as_csv = "site,valid_time,temperature\nmast,2025-07-15T02:00+02:00,12.5\n"
    assert client.post("/observations", content=as_csv, headers=CSV).json()["observations"] == 0
    assert [(row.available_time, row.value) for row in rows_of(service, "observations")] == [(NOW, 12.5)]


def test_a_posted_run_gets_into_the_next_forecast(service, client):
    service.clock.advance(1)
    assert client.post("/nwp", json=[RUN]).json()["runs"] == 1
    issue_if_due(service, "mast")
    assert client.get("/forecast/mast").json()["variables"]["temperature"]["raw"][:2] == [11.25, 10]


def test_a_bad_row_is_named_and_keeps_the_good_ones_out(service, client):
    before = contents(service)
    for path, good, change, phrase in [
        ("/observations", OBSERVATION, {"temperature": "warm"}, "temperature"),
        ("/observations", OBSERVATION, {"temperature": 13}, "contradicts row 1"),
        ("/observations", OBSERVATION, {"valid_time": "2025-07-14T23:00"}, "valid_time"),
        ("/observations", OBSERVATION, {"valid_time": "2025-07-15T02:00Z"}, "future"),
        ("/observations", OBSERVATION, {"site": "nowhere"}, "PUT /sites"),
        ("/nwp", RUN, {"available_time": "2025-07-14T00:00Z"}, "before init_time"),
        ("/nwp", RUN, {"source": None}, "source"),
    ]:
        assert_problem(client.post(path, json=[good, good | change]), 422, "invalid_input", "row 2", phrase)
    assert contents(service) == before


def test_a_body_that_holds_no_rows_is_refused(client):
    as_json = {"content-type": "application/json"}
    assert_problem(client.post("/nwp", content="[{", headers=as_json), 422, "invalid_input", "not JSON")
    assert_problem(client.post("/nwp", json=RUN), 422, "invalid_input", "array")
    assert_problem(client.post("/nwp", json=[OBSERVATION]), 422, "invalid_input", "init_time")
    assert_problem(client.post("/nwp", data={"site": "mast"}), 415, "unsupported_media_type", "text/csv")
