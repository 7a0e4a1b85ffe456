"""One variable of many issued forecasts, read without unpacking the others or any explanation."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select

from app.learn.prediction import Prediction, concatenated
from app.store.database import Connection
from app.store.forecasts import unpacked
from app.store.tables.forecasts import forecasts
from app.weather.arrays import missing


def between(
    connection: Connection, site_id: str, name: str, beside: Sequence[str], start: int, end: int
) -> dict[str, Prediction]:
    """`name` in each forecast that has it, and the variables `beside` it at the same issue times. Empty if none."""
    query = select(forecasts.c.packed).where(forecasts.c.site == site_id, forecasts.c.issue_time.between(start, end))
    parts: dict[str, list[Prediction]] = {each: [] for each in (name, *beside)}
    for packed in connection.scalars(query.order_by(forecasts.c.issue_time).execution_options(yield_per=200)):
        held = unpacked(packed, explained=False).predictions
        if own := held.get(name):
            parts[name].append(own)
            for other in beside:
                parts[other].append(held.get(other) or replace(own, variable=other, value=missing(*own.value.shape)))
    return {each: concatenated(found) for each, found in parts.items() if found}
