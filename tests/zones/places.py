"""Sites and members to make zones of."""

from dataclasses import replace

from app.learn.issued import Forecast, inputs_of
from app.learn.uncorrected import uncorrected
from app.learn.view import AsOfView
from app.learn.zones import ALWAYS, Member, Weights, Zone
from tests.support.histories import NOW, SITE, history, run
from tests.support.learning import forecast_of


def place(site_id, *runs, hours=48, timezone="UTC", longitude=0.0, **columns):
    site = replace(SITE, id=site_id, name=site_id, timezone=timezone, longitude=longitude)
    return history(*(runs or [run(hours=hours, **columns)]), site=site)


def member(whole, now=NOW, models=None):
    predictions, passed_on = forecast_of(whole, models, now), uncorrected(AsOfView(whole), now)
    forecast = Forecast(whole.site, now, predictions, {}, inputs_of(whole, 0, now), {}, passed_on)
    return Member(forecast, {name: model.errors for name, model in (models or {}).items()})


def zone(**weights):
    return Zone(replace(SITE, id="zone"), [Weights(ALWAYS, weights)])
