"""Sites with a past of issued forecasts, and ways to read it."""

import io
from contextlib import contextmanager

import pandas as pd

from app.service.issuing import issue_if_due
from app.service.settings import Settings
from app.weather.site import Site
from tests.support.stores import service_with_set_clock

PARIS = Site("paris", "Paris", 48.8, 2.3, 40.0, "Europe/Paris")


@contextmanager
def scratch_service(folder):
    folder.mkdir(exist_ok=True)
    settings = Settings(database_url=f"sqlite:///{folder}/sitecast.db", models_store=folder / "models")
    with service_with_set_clock(settings) as service:
        yield service


def issue_at(service, site_id, moments):
    for moment in moments:
        service.clock.set(moment)
        issue_if_due(service, site_id)


def got(client, path, **params):
    response = client.get(path, params=params)
    assert response.status_code == 200, response.text
    return response.json()


def frame(client, path, **params):
    response = client.get(path, params=params | {"format": "csv"})
    assert response.status_code == 200, response.text
    texts = ("reasons", "warnings", "mark")
    return pd.read_csv(io.StringIO(response.text), dtype=dict.fromkeys(texts, str)).fillna(dict.fromkeys(texts, ""))
