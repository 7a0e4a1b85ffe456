"""One variable of many issued forecasts, read without unpacking the others or any explanation."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import msgspec
import numpy as np
from sqlalchemy import select

from app.learn.prediction import Prediction, concatenated
from app.store import packing
from app.store.database import Connection
from app.store.forecasts import from_hundredths
from app.store.tables.forecasts import forecasts

_ARRAYS = [field.name for field in fields(Prediction) if field.name not in ("variable", "contributions")]
_Arrays = msgspec.defstruct("_Arrays", _ARRAYS)


@dataclass(frozen=True)
class _Unopened:
    predictions: dict[str, msgspec.Raw]


def between(
    connection: Connection, site_id: str, name: str, beside: Sequence[str], start: int, end: int
) -> dict[str, Prediction]:
    """`name` in each forecast that has it, and the variables `beside` it at the same issue times. Empty if none."""
    query = select(forecasts.c.packed).where(forecasts.c.site == site_id, forecasts.c.issue_time.between(start, end))
    parts: dict[str, list[Prediction]] = {each: [] for each in (name, *beside)}
    for packed in connection.scalars(query.order_by(forecasts.c.issue_time).execution_options(yield_per=200)):
        held = packing.unpack(packed, _Unopened).predictions
        if name in held:
            own = _opened(name, held[name])
            parts[name].append(own)
            for other in beside:
                blank = replace(own, variable=other, value=np.zeros_like(own.value))  # the code for no value
                parts[other].append(_opened(other, held[other]) if other in held else blank)
    return {each: _in_units(concatenated(found)) for each, found in parts.items() if found}


def _opened(name: str, raw: msgspec.Raw) -> Prediction:
    arrays: dict[str, Any] = msgspec.structs.asdict(packing.decode(raw, _Arrays))
    return Prediction(variable=name, contributions={}, **arrays)


def _in_units(coded: Prediction) -> Prediction:
    raw, value, scale = map(from_hundredths, (coded.raw, coded.value, coded.scale))
    return replace(coded, raw=raw, value=value, scale=scale)
