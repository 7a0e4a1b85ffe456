"""Reading the metrics and the log, and filling a store with the forecasts of past days."""

import json
from contextlib import contextmanager

from prometheus_client.parser import text_string_to_metric_families

from app.service.issuing import issue_if_due
from tests.support.processes import serving


def samples(response):
    assert response.status_code == 200, response.text
    return [sample for family in text_string_to_metric_families(response.text) for sample in family.samples]


def total(found, name, **labels):
    """None if there is no such series."""
    values = [each.value for each in found if each.name == name and labels.items() <= each.labels.items()]
    return sum(values) if values else None


def issue_at(service, site_id, moments):
    for moment in moments:
        service.clock.set(int(moment))
        issue_if_due(service, site_id)


@contextmanager
def serving_with_log(env, path, *options):
    """As `serving`. `client.logged(**fields)` gives the log's lines so far that have these fields."""

    def logged(**fields):
        lines = map(json.loads, path.read_text().split("\n")[:-1])
        return [line for line in lines if fields.items() <= line.items()]

    with path.open("a") as log, serving(env, *options, stderr=log) as client:
        client.logged = logged
        yield client
