"""Issued forecasts, one row each. None is ever changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np
from sqlalchemy import select

from app.learn.issued import Forecast
from app.learn.persistence import USUAL_PERSISTENCE
from app.learn.prediction import Prediction
from app.learn.sheet import BY_VARIABLE, NUMBERS, PackedPredictions, Sheet
from app.store import digests, packing
from app.store.database import Connection
from app.store.packing import PackedArray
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
    predictions = {name: _in_hundredths(each) for name, each in forecast.predictions.items()}
    return packing.pack(replace(forecast, predictions=predictions))


def unpacked(data: bytes, *, explained: bool = True) -> Forecast:
    """Each prediction is decoded when it is first used. Contributions, which are most of one, only if `explained`."""
    unopened = packing.unpack(data, _Unopened)
    predictions = _Predictions(unopened.predictions, unopened.issue_time, explained)
    fields: dict[str, Any] = vars(unopened) | {"predictions": predictions}
    return Forecast(**fields)


class _PackedPrediction(msgspec.Struct):
    valid_time: PackedArray
    value: PackedArray
    raw: PackedArray
    scale: PackedArray
    reasons: PackedArray
    quantiles: PackedArray
    tier: PackedArray
    observed_extreme: PackedArray
    contributions: msgspec.Raw
    persistence: PackedArray = packing.packed_array(USUAL_PERSISTENCE[None])


@dataclass(frozen=True)
class _Unopened(Forecast):
    predictions: dict[str, _PackedPrediction]  # type: ignore[assignment]


class _Predictions(PackedPredictions):
    def __init__(self, packed: dict[str, _PackedPrediction], issue_time: int, explained: bool) -> None:
        self._packed, self._issue_time, self._explained = packed, issue_time, explained
        self._decoded: dict[str, Prediction] = {}

    def sheet(self, names: Sequence[str]) -> Sheet:
        rows = [self._packed[name] for name in names]
        numbers = from_hundredths(packing.stacked([getattr(row, part) for part in NUMBERS for row in rows]))
        others = [packing.stacked([getattr(row, part) for row in rows]) for part in BY_VARIABLE]
        valid_time = packing.stacked([rows[0].valid_time])[0]
        return Sheet(tuple(names), valid_time, numbers.reshape(len(NUMBERS), len(rows), -1), *others)

    def __getitem__(self, name: str) -> Prediction:
        if name not in self._decoded:
            self._decoded[name] = self.sheet([name]).prediction(0, self._issue_time, self._contributions(name))
        return self._decoded[name]

    def __contains__(self, name: object) -> bool:
        return name in self._packed

    def __iter__(self) -> Iterator[str]:
        return iter(self._packed)

    def __len__(self) -> int:
        return len(self._packed)

    def _contributions(self, name: str) -> dict[str, Floats]:
        causes = packing.decode(self._packed[name].contributions, dict[str, PackedArray]) if self._explained else {}
        parts = from_hundredths(packing.stacked(list(causes.values())))[:, None] if causes else ()
        return dict(zip(causes, parts, strict=True))


def _in_hundredths(each: Prediction) -> Prediction:
    raw, value, scale, *parts = _to_hundredths(
        np.array([each.raw, each.value, each.scale, *each.contributions.values()])
    )
    contributions = dict(zip(each.contributions, parts, strict=True))
    return replace(each, raw=raw, value=value, scale=scale, contributions=contributions)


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
