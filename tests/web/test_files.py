import re
from importlib.metadata import distribution
from pathlib import Path

import pytest

from tests.support.http import assert_problem

WEB = Path(__file__).parents[2] / "app" / "web"


@pytest.mark.parametrize("page", ["/", "/docs"])
def test_a_page_may_run_only_its_own_scripts_and_cannot_be_framed(client, page):
    response = client.get(page)
    policy = dict(each.strip().split(" ", 1) for each in response.headers["content-security-policy"].split(";"))
    assert response.headers["content-type"] == "text/html; charset=utf-8"
    assert response.headers["x-content-type-options"] == "nosniff"
    assert policy["script-src"] == policy["connect-src"] == "'self'"
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert "unsafe" not in str(policy)


def test_plotly_is_its_packages_own_file_compressed_and_sent_once(client):
    own = distribution("plotly").locate_file("plotly/package_data/plotly.min.js").read_bytes()
    response = client.get("/assets/plotly.min.js")
    assert response.content == own
    assert int(response.headers["content-length"]) < len(own) / 3
    again = client.get("/assets/plotly.min.js", headers={"If-None-Match": response.headers["etag"]})
    assert (again.status_code, again.content) == (304, b"")


@pytest.mark.parametrize("accepted", ["identity", "gzip;q=0, br"])
def test_a_caller_that_takes_no_gzip_gets_none(client, accepted):
    response = client.get("/assets/js/main.js", headers={"Accept-Encoding": accepted})
    assert "content-encoding" not in response.headers
    assert response.content == (WEB / "js/main.js").read_bytes()


@pytest.mark.parametrize("name", ["%2e%2e/errors.py", "js", "js/%00", "%2Fetc%2Fhostname", "index.html", ""])
def test_nothing_but_the_assets_is_served(client, name):
    assert_problem(client.get(f"/assets/{name}"), 404, "not_found")


def test_no_script_turns_text_into_markup():
    scripts = list(WEB.rglob("*.js"))
    assert scripts
    assert [
        each for each in scripts if re.search(r"(inner|outer|Adjacent)HTML|document\.write", each.read_text())
    ] == []
