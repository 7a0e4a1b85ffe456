"""Issued forecasts, one row each. None is ever changed."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from sqlalchemy import select

from app.learn.issued import Forecast
from app.learn.prediction import Prediction
from app.store import packing
from app.store.database import Connection
from app.store.tables.forecasts import forecasts
from app.weather.arrays import Floats

_NO_VALUE = 0


def add(connection: Connection, forecast: Forecast) -> None:
    packed = packing.pack(_converted(forecast, _to_hundredths))
    connection.execute(forecasts.insert().values(site=forecast.site.id, issue_time=forecast.issue_time, packed=packed))


def latest(connection: Connection, site_id: str, issued_by: int) -> Forecast | None:
    query = select(forecasts.c.packed).where(forecasts.c.site == site_id, forecasts.c.issue_time <= issued_by)
    packed = connection.scalar(query.order_by(forecasts.c.issue_time.desc()).limit(1))
    return _converted(packing.unpack(packed, Forecast), from_hundredths) if packed else None


def _converted(forecast: Forecast, convert: Callable[[Floats], Floats]) -> Forecast:
    def converted(each: Prediction) -> Prediction:
        contributions = {cause: convert(values) for cause, values in each.contributions.items()}
        raw, value, scale = map(convert, (each.raw, each.value, each.scale))
        return replace(each, raw=raw, value=value, scale=scale, contributions=contributions)

    return replace(forecast, predictions={name: converted(each) for name, each in forecast.predictions.items()})


def _to_hundredths(values: Floats) -> Floats:
    """Signs alternate (0, -1, 1, ... become 1, 2, 3, ...), so the high bytes are zeros and compress to nothing."""
    hundredths = np.rint(values * 100)
    codes = np.where(hundredths < 0, -2 * hundredths, 2 * hundredths + 1)
    return np.where(np.isnan(values), _NO_VALUE, codes).astype(np.uint32)


def from_hundredths(codes: Floats) -> Floats:
    hundredths = np.where(codes % 2, 1, -1) * (codes // 2)
    return np.where(codes == _NO_VALUE, np.nan, hundredths / 100).astype(np.float32)
