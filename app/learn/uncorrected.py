"""The model columns that are served as the sources give them."""

import numpy as np

from app.learn.outlook import HORIZON_HOURS
from app.learn.view import AsOfView
from app.weather.arrays import Floats, known_mean
from app.weather.times import HOUR

_SERVED = ("cloud_cover", "precipitation", "wind_gust", "pressure")


def uncorrected(view: AsOfView, issue_time: int) -> dict[str, Floats]:
    """The mean of the sources, by hour from the first after `issue_time`."""
    names = [name for name in view.columns if name in _SERVED]
    by_source = view.modelled(names, np.array([issue_time]), np.array([issue_time // HOUR + 1]), HORIZON_HOURS)
    blends = known_mean(by_source, axis=0)[:, 0].round(2)
    return {name: blend for name, blend in zip(names, blends, strict=True) if not np.isnan(blend).all()}
