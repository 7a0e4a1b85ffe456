"""GET /metrics within one process, and the example alert rules."""

import re
from pathlib import Path

import pytest

from app.service import skill
from app.store import jobs
from app.weather.times import HOUR
from tests.support.databases import on_postgresql
from tests.support.histories import NOW, history, noise, run
from tests.support.monitoring import samples, total
from tests.support.stores import load_and_issue

ALERTS = Path(__file__).parents[2] / "deploy" / "alerts.yml"


def test_requests_are_counted_by_template_whether_cached_or_not(service, client):
    load_and_issue(service, history(run(temperature=10)))
    before = samples(client.get("/metrics"))
    for path in ["/forecast/mast"] * 3 + ["/forecast/nowhere", "/a", "/b/c"]:
        client.get(path)
    client.request("PROPFIND", "/health")
    after = samples(client.get("/metrics"))

    def increase(name="sitecast_requests_total", **labels):
        return total(after, name, **labels) - (total(before, name, **labels) or 0)

    assert increase(route="/forecast/{site}", status="200") == 3
    assert increase(route="/forecast/{site}", status="404") == 1
    assert increase(route="other") == 2
    assert increase(method="other") == 1
    assert increase("sitecast_request_duration_seconds_bucket", route="/forecast/{site}", le="+Inf") == 4
    assert increase("sitecast_request_duration_seconds_sum", route="/forecast/{site}") > 0


def test_the_store_is_reported_and_every_alert_names_real_series(service, client, past):
    past(lambda times: 12 + noise(times, 0.5))
    skill.refresh(service)
    with service.database.writing() as connection:
        jobs.add(connection, "retrain", {}, NOW)
    service.clock.advance(HOUR)
    client.get("/health")
    found = samples(client.get("/metrics"))
    assert total(found, "sitecast_site_forecast_age_seconds", site="mast") == HOUR
    assert total(found, "sitecast_feed_age_seconds", feed="model") == 1.5 * HOUR
    assert total(found, "sitecast_queue_depth", kind="retrain", status="queued") == 1
    assert total(found, "sitecast_findings", code="no_worker", level="critical") >= 1
    assert total(found, "sitecast_skill_raw_rmse", variable="temperature") == pytest.approx(2.06, abs=0.15)
    assert not [each for each in samples(client.get("/metrics?sites=false")) if "site" in each.labels]

    selectors = re.findall(r"(sitecast_\w+)(?:\{(.*?\")\})?", ALERTS.read_text())
    assert len(selectors) > 10
    for name, matchers in selectors:
        labels = set(re.findall(r"(\w+)[!=]", matchers))
        assert any(each.name == name and labels <= set(each.labels) for each in found), name


def test_a_label_stays_text(service, client):
    odd = 'a"b\\c} 1\nup 0'
    load_and_issue(service, history(run(temperature=10, source=odd)))
    found = samples(client.get("/metrics"))
    assert total(found, "sitecast_feed_age_seconds", feed=odd) == HOUR / 2
    assert total(found, "up") is None


@on_postgresql
def test_metrics_and_status_answer_during_an_outage(client, cluster):
    assert total(samples(client.get("/metrics")), "sitecast_store_up") == 1
    with cluster.stopped():
        found = samples(client.get("/metrics"))
        assert total(found, "sitecast_store_up") == 0
        assert total(found, "sitecast_requests_total", route="/metrics") >= 1
        assert client.get("/status").json()["findings"][0]["code"] == "store_unavailable"
    assert total(samples(client.get("/metrics")), "sitecast_store_up") == 1
