"""Forecasts made without a store, and what a caller is shown of them."""

from dataclasses import replace

import numpy as np
import orjson

from app.learn.forecasting import forecast
from app.learn.issued import Forecast, inputs_of
from app.learn.uncorrected import uncorrected
from app.learn.view import AsOfView
from app.present import as_json
from app.present.options import Options, thresholds_in
from app.present.table import tabulate
from tests.support.histories import MIDNIGHT, SITE, history, run


class _Brief(Forecast):
    def _repr_pretty_(self, printer, _):
        printer.text("Forecast(...)")  # hypothesis would print every array, for every example


def forecast_from(known, now):
    view = AsOfView(known)
    return _Brief(known.site, now, forecast(view, now, {}), {}, inputs_of(known, 0, now), {}, uncorrected(view, now))


def issued(init_time=MIDNIGHT, *, timezone="UTC", hours=240, **columns):
    """Issued half an hour after `init_time`, from one run that began a day before."""
    site = replace(SITE, timezone=timezone)
    return forecast_from(history(run(init_time - 86_400, hours=hours + 24, **columns), site=site), init_time + 1800)


def table_of(made, variables="", *, moment=None, above=(), below=(), warnings=None, **options):
    asked = Options(variables=tuple(variables.split()), thresholds=thresholds_in(above=above, below=below), **options)
    return tabulate(made, moment or made.issue_time, asked, warnings or {})


def shown(made, variables="", **options):
    return orjson.loads(as_json.dumps(as_json.document(table_of(made, variables, **options))))


def series(made, name, **options):
    """One variable, with its lists of numbers as arrays, and its `valid_time` beside them."""
    reply = shown(made, name, **options)
    steps = reply if name in reply["variables"] else reply["daily"]
    found = steps["variables"][name] | {key: steps.get(key) for key in ("valid_time", "hours_in_day")}
    texts = ("valid_time", "reasons")
    return {key: _arrays(each) if key not in texts else each for key, each in found.items()}


def _arrays(value):
    if isinstance(value, dict):
        return {key: _arrays(each) for key, each in value.items()}
    return np.array(value, dtype=float) if isinstance(value, list) else value
