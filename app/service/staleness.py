"""Warnings about the age of a forecast's inputs. They are decided on reading, since they grow true as time passes."""

from app.learn.issued import Feed, Forecast, Inputs
from app.weather.times import HOUR, MINUTE, iso


def warnings_at(forecast: Forecast, moment: int) -> dict[str, str]:
    return forecast.warnings | age_warnings(forecast.inputs, moment)


def age_warnings(inputs: Inputs, moment: int) -> dict[str, str]:
    warnings, station = {}, inputs.station

    def aged(time: int) -> str:
        return f"{iso(time)}, {moment // HOUR - time // HOUR} h ago"

    overdue = {name: feed for name, feed in inputs.sources.items() if moment >= feed.overdue_from}
    if overdue and len(overdue) == len(inputs.sources):
        newest = max(feed.newest for feed in overdue.values())
        warnings["stale_nwp"] = f"The newest model run started at {aged(newest)}. Check the model feeds."
    elif overdue:
        silent = "; ".join(f"{name} since {aged(feed.newest)}" for name, feed in overdue.items())
        warnings["missing_source"] = f"No new run from {silent}. Check the feed."
    if station and moment >= station.overdue_from:
        warnings["stale_observations"] = f"The last observation is of {aged(station.newest)}. Check the station."
    elif silent_sensors := {name: feed for name, feed in _watched(inputs).items() if moment >= feed.overdue_from}:
        silent = "; ".join(f"{name} since {aged(feed.newest)}" for name, feed in silent_sensors.items())
        warnings["stale_observations"] = f"No reading of {silent}. Check the sensor."
    elif inputs.ever_observed and not station:
        warnings["stale_observations"] = "There has been no observation for over a month. Check the station."
    return warnings


def _watched(inputs: Inputs) -> dict[str, Feed]:
    """A calm has no direction, and many stations report no sun at night."""
    return {name: feed for name, feed in inputs.sensors.items() if not name.startswith(("wind_direction", "shortwave"))}


def next_change(forecast: Forecast, moment: int) -> int:
    """When a reply may next differ without a new forecast: at an hour, a local midnight or a feed falling overdue."""
    quarter = 15 * MINUTE  # every time zone's day starts on one
    feeds = [*forecast.inputs.sources.values(), *forecast.inputs.sensors.values()]
    return min(
        [(moment // quarter + 1) * quarter, *(feed.overdue_from for feed in feeds if feed.overdue_from > moment)]
    )
