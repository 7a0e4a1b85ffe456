"""What adding sites will cost in calls and time."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from app.ingest.feeds.limits import BACKFILL_SHARE, LIMITS, Usage
from app.ingest.feeds.request import Provider
from app.ingest.feeds.sources import CYCLE, SOURCES
from app.service.context import Service
from app.service.feeds.client import limits_of
from app.service.feeds.pieces import live_run, missing_history
from app.store.feeds import Subscription
from app.weather.times import DAY

_SECONDS_PER_REQUEST = 0.4  # a guess
FREE_CALLS_A_DAY = LIMITS[Provider.open_meteo].calls_per[DAY]


@dataclass(frozen=True)
class Estimate:
    requests: dict[Provider, int]
    calls: float  # as Open-Meteo counts them
    seconds: float
    calls_a_day: float  # to stay up to date


def estimate(service: Service, subscriptions: Sequence[Subscription]) -> Estimate:
    """By playing the requests through the rate limits, as if none of today's calls were gone."""
    now, requests, usages = service.clock.now(), Counter[Provider](), defaultdict[Provider, Usage](Usage)
    calls = calls_a_day = 0.0
    start = moment = time.time()
    for subscription in subscriptions:
        sources = [SOURCES[name] for name in subscription.sources]
        runs = [live_run(subscription, source, source.surely_out(now), now) for source in sources]
        calls_a_day += sum(request.weight for run in runs for request in run.requests()) * DAY / CYCLE
        pieces = [*(run for run in runs if run.is_wanted(now)), *missing_history(subscription, now)]
        for request in (each for piece in pieces for each in piece.requests()):
            limits, usage = limits_of(service.settings, request.provider), usages[request.provider]
            moment += usage.wait(limits, request.weight, moment, BACKFILL_SHARE)
            moment += _SECONDS_PER_REQUEST
            usage.count(limits, request.weight, moment)
            requests[request.provider] += 1
            calls += request.weight * (request.provider == Provider.open_meteo)
    return Estimate(dict(requests), calls, moment - start, calls_a_day)
