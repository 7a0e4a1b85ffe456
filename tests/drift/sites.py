"""Simulated sites that share their sources, each with weather of its own."""

from dataclasses import replace

from app.learn.quality.shifts import MOST_WITNESSES
from app.weather.times import DAY
from tests.support.histories import MIDNIGHT, simulated

START = MIDNIGHT - 8 * DAY


def named(history, site_id):
    return replace(history, site=replace(history.site, id=site_id))


def only_source(history, source):
    return replace(history, runs=[run for run in history.runs if run.source == source])


FLEET = [named(*simulated(120, only=("temperature",), seed=n), f"site-{n}") for n in range(1 + MOST_WITNESSES)]
VALLEY = FLEET[0]
