"""What one site may have in a body, which a server must hold in memory at once."""

import pytest

from app.api import inputs
from tests.support.histories import MIDNIGHT
from tests.support.http import assert_problem
from tests.support.stores import rows_of

CSV = {"content-type": "text/csv"}
pytestmark = pytest.mark.usefixtures("mast")


def runs(site, count):
    times = range(MIDNIGHT - 3600 * count, MIDNIGHT, 3600)
    return "".join(f"{site},other,{time},{time},{time + 3600},5\n" for time in times)


@pytest.mark.parametrize(
    ("limit", "most", "what"), [("ROWS", 4, "rows"), ("VALUES", 24, "values"), ("RUNS", 4, "runs")]
)
def test_the_limits_of_one_site_hold_for_each_and_not_for_all(service, client, monkeypatch, limit, most, what):
    monkeypatch.setattr(inputs, f"MOST_{limit}_OF_A_SITE", most)
    monkeypatch.setattr("app.ingest.pieces.MOST_CELLS", 16)
    client.put("/sites/hill", json={"latitude": 1, "longitude": 1, "timezone": "UTC"}).raise_for_status()
    header, before = "site,source,init_time,available_time,valid_time,temperature\n", len(rows_of(service, "runs"))
    refusal = client.post("/nwp", content=header + runs("hill", 4) + runs("mast", 5), headers=CSV)
    assert_problem(refusal, 413, "too_large", f"{most} {what} of one site")
    assert len(rows_of(service, "runs")) == before
    assert client.post("/nwp", content=header + runs("hill", 4) + runs("mast", 4), headers=CSV).json()["runs"] == 8


def test_an_endless_heading_is_refused(client):
    assert_problem(client.post("/observations", json=[{"x" * 1001: 1}]), 422, "invalid_input", "over 1,000 characters")
