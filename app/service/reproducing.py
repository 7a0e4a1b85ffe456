"""A stored forecast's explanation by feature, which is not stored but worked out again."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from app.errors import InvalidInput
from app.learn.forecasting import forecast as compute_forecast
from app.learn.issued import Forecast
from app.learn.methods.registry import DEFAULT_METHOD
from app.learn.outlook import LOOKBACK
from app.learn.prediction import Prediction
from app.learn.tier import Tier
from app.learn.view import AsOfView
from app.present.explanation import explained_prediction
from app.service.context import Service
from app.store import inputs, registry
from app.weather.arrays import Floats
from app.weather.variables import describe
from app.weather.wind import turn_degrees

NOT_REPRODUCED = "not_reproduced"


def by_feature(service: Service, forecast: Forecast, variable: str) -> Mapping[str, Floats]:
    """Make the forecast again from the very rows and models that it used, and keep each feature's part."""
    if forecast.members:
        raise InvalidInput(
            f"{forecast.site.id!r} is a zone, which has no model of its own. Leave out by=feature, or ask for one "
            f"of its sites, such as {next(iter(forecast.members))!r}."
        )
    issued, issue_time = explained_prediction(forecast, variable), forecast.issue_time
    with service.database.reading() as connection:
        revision = forecast.inputs.revision
        history = inputs.load(
            connection, forecast.site, since=issue_time - LOOKBACK, known_at=issue_time, revision=revision
        )
        files = {name: registry.get(connection, used.id).file for name, used in forecast.models.items()}
    models = {name: service.files.load(file) for name, file in files.items()}
    # The site's choice of method may have changed since, but without a model the tier tells what served.
    raw = {name for name, each in forecast.predictions.items() if each.tier[0] == Tier.raw}
    again = compute_forecast(
        AsOfView(history),
        issue_time,
        models,
        choice_for=lambda name: "blend" if name in raw else DEFAULT_METHOD,
        group=str,
        wanted=[variable],
    )
    return _adding_up_to(issued, again[variable])


def _adding_up_to(issued: Prediction, again: Prediction) -> Mapping[str, Floats]:
    """Summing in another order can move the last digit. A wider gap, as after an upgrade, is shown as such."""
    gap: Floats = issued.value - issued.raw - sum(again.contributions.values())
    if describe(issued.variable).kind == "wind_direction":
        gap = turn_degrees(0 * gap, gap)
    parts = again.contributions | {NOT_REPRODUCED: np.where(np.abs(gap) < 0.05, 0, gap)}
    return replace(issued, contributions=parts).rounded().contributions
