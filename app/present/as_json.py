"""A table as JSON."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import orjson

from app.learn.issued import Forecast
from app.present.series import REASON_NAMES, Series
from app.present.stamps import stamp, stamps_of_steps
from app.present.table import Steps, Table

_REASONS = np.fromiter(REASON_NAMES, dtype=object)


def dumps(content: object) -> bytes:
    """Arrays are written as they are, and NaN as null."""
    return orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY)


def heading(forecast: Forecast, timezone: str, warnings: Mapping[str, str]) -> dict[str, Any]:
    return {
        "site": forecast.site.id,
        "issue_time": stamp(forecast.issue_time, timezone),
        "warnings": list(warnings),
        "warning_details": warnings,
    }


def document(table: Table) -> dict[str, Any]:
    timezone, inputs = table.timezone, table.forecast.inputs
    station = inputs.station
    content = heading(table.forecast, timezone, table.warnings)
    content["inputs"] = {
        "runs": {source: stamp(feed.newest, timezone) for source, feed in inputs.sources.items() if feed.in_use},
        "last_observation": stamp(station.newest, timezone) if station else None,
    }
    content |= steps_document(table.steps, timezone)
    if table.daily.variables:
        content["daily"] = steps_document(table.daily, timezone)
    return content


def steps_document(steps: Steps, timezone: str) -> dict[str, Any]:
    content: dict[str, Any] = {"valid_time": stamps_of_steps(steps.valid_time, timezone)}
    if steps.hours_in_day is not None:
        content["hours_in_day"] = steps.hours_in_day
    content["variables"] = {name: series_document(each) for name, each in steps.variables.items()}
    return content


def series_document(series: Series) -> dict[str, Any]:
    content: dict[str, Any] = series.about | series.numbers
    for threshold, chances in series.probabilities.items():
        content.setdefault(threshold.side, {})[threshold.label] = chances
    if series.partial is not None:
        content["partial"] = series.partial
    content["unreliable"] = series.reasons > 0
    content["reasons"] = _REASONS.take(series.reasons).tolist()
    return content
