"""Issued forecasts, one row each. None is ever changed."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np
from sqlalchemy import select

from app.learn.issued import Forecast
from app.learn.prediction import Prediction
from app.store import digests, packing
from app.store.database import Connection
from app.store.tables.forecasts import forecasts
from app.weather.arrays import Floats

_NO_VALUE = 0
_DIVISORS = np.array([-100, 100], np.float32)  # of an even code, and of an odd one


def add(connection: Connection, forecast: Forecast) -> None:
    row = {"site": forecast.site.id, "issue_time": forecast.issue_time, "packed": packed(forecast)}
    connection.execute(forecasts.insert().values(row))
    digests.put(connection, forecast)


def latest(connection: Connection, site_id: str, issued_by: int) -> Forecast | None:
    query = select(forecasts.c.packed).where(forecasts.c.site == site_id, forecasts.c.issue_time <= issued_by)
    data = connection.scalar(query.order_by(forecasts.c.issue_time.desc()).limit(1))
    return unpacked(data) if data else None


def packed(forecast: Forecast) -> bytes:
    predictions = {name: _converted(each, _to_hundredths) for name, each in forecast.predictions.items()}
    return packing.pack(replace(forecast, predictions=predictions))


def unpacked(data: bytes, *, explained: bool = True) -> Forecast:
    """Each prediction is decoded when it is first used. Contributions, which are most of one, only if `explained`."""
    unopened = packing.unpack(data, _Unopened)
    fields: dict[str, Any] = vars(unopened) | {"predictions": _Predictions(unopened.predictions, explained)}
    return Forecast(**fields)


@dataclass(frozen=True)
class _Unopened(Forecast):
    predictions: dict[str, msgspec.Raw]  # type: ignore[assignment]


@dataclass(frozen=True)
class _Unexplained(Prediction):
    contributions: msgspec.Raw  # type: ignore[assignment]


class _Predictions(Mapping[str, Prediction]):
    def __init__(self, encoded: dict[str, msgspec.Raw], explained: bool) -> None:
        self._encoded, self._explained = encoded, explained
        self._decoded: dict[str, Prediction] = {}

    def __getitem__(self, name: str) -> Prediction:
        if name not in self._decoded:
            coded = packing.decode(self._encoded[name], Prediction if self._explained else _Unexplained)
            self._decoded[name] = _converted(coded, from_hundredths, explained=self._explained)
        return self._decoded[name]

    def __contains__(self, name: object) -> bool:
        return name in self._encoded

    def __iter__(self) -> Iterator[str]:
        return iter(self._encoded)

    def __len__(self) -> int:
        return len(self._encoded)


def _converted(each: Prediction, convert: Callable[[Floats], Floats], *, explained: bool = True) -> Prediction:
    causes = each.contributions if explained else {}
    raw, value, scale, *parts = convert(np.array([each.raw, each.value, each.scale, *causes.values()]))
    contributions = dict(zip(causes, parts, strict=True))
    fields: dict[str, Any] = vars(each) | {"raw": raw, "value": value, "scale": scale, "contributions": contributions}
    return Prediction(**fields)


def _to_hundredths(values: Floats) -> Floats:
    """Signs alternate (0, -1, 1, ... become 1, 2, 3, ...), so the high bytes are zeros and compress to nothing."""
    hundredths = np.rint(values * 100)
    codes = np.where(hundredths < 0, -2 * hundredths, 2 * hundredths + 1)
    return np.where(np.isnan(values), _NO_VALUE, codes).astype(np.uint32)


def from_hundredths(codes: Floats) -> Floats:
    whole = codes.view(np.int32)
    values = (whole >> 1).astype(np.float32)
    values /= _DIVISORS.take(whole & 1)
    values[whole == _NO_VALUE] = np.nan
    return values
