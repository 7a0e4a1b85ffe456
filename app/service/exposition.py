"""The metrics in Prometheus's text format: what this server has counted, and how the store stands."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from typing import get_args

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from app.errors import StoreUnavailable
from app.service import metrics
from app.service.context import Service
from app.service.findings import finding
from app.service.fleet import Surveyed, survey
from app.service.metrics import Labels
from app.service.status import troubles
from app.store import skill, status
from app.store.jobs import Kind
from app.verify.live import Skill

_SKILL = {
    "rmse": "Root mean squared error, in the variable's unit",
    "raw_rmse": "The raw blend's, on the same cases",
    "bias": "Mean of forecast less observation",
    "cover": "Share of observations between p10 and p90",
    "flag_rate": "Share of scored hours that were flagged",
}


@dataclass
class _Collected(Collector):
    families: list[Metric]

    def collect(self) -> list[Metric]:
        return self.families


def read_metrics(service: Service, *, by_site: bool = True) -> bytes:
    stored: list[Metric] = []
    with suppress(StoreUnavailable):
        now, surveyed = survey(service)
        stored = [*_of_store(service, now, surveyed), *_of_fleet(now, surveyed)]
        stored += _of_sites(now, surveyed) if by_site else ()
    up = _gauge("store_up", "Whether the database answered this scrape", (), {(): bool(stored)})
    return generate_latest(_Collected([*_counted(), up, *stored]))


def _gauge(name: str, meaning: str, labels: Labels, values: Mapping[Labels, float]) -> Metric:
    family = GaugeMetricFamily(f"sitecast_{name}", meaning, labels=labels)
    for label_values, value in values.items():
        family.add_metric(label_values, value)
    return family


def _counted() -> Iterator[Metric]:
    # From zero, or Prometheus would not see the first failure as an increase.
    unseen = {("job", kind, "failed"): [0.0] * (len(metrics.BOUNDS["job"]) + 2) for kind in get_args(Kind)}
    totals = sorted((unseen | metrics.totals()).items())
    for family, names in (("request", ("method", "route", "status")), ("job", ("kind", "outcome"))):
        counter = CounterMetricFamily(f"sitecast_{family}s", f"Finished {family}s of this server", labels=names)
        times = HistogramMetricFamily(f"sitecast_{family}_duration_seconds", "How long they took", labels=names)
        bounds = [*map(str, metrics.BOUNDS[family]), "+Inf"]
        for (counted_as, *labels), (*counts, seconds) in totals:
            if counted_as == family:
                counter.add_metric(labels, sum(counts))
                times.add_metric(labels, list(zip(bounds, accumulate(counts), strict=True)), seconds)
        yield from (counter, times)


def _of_store(service: Service, now: int, surveyed: Sequence[Surveyed]) -> Iterator[Metric]:
    with service.database.reading() as connection:
        queue, pooled = status.queue(connection), skill.pooled(connection)
    yield from _of_skill("skill", ("variable",), {(name,): each for name, each in pooled.items()})
    depth: dict[Labels, float] = {(kind, state): 0 for kind in get_args(Kind) for state in ("queued", "running")}
    depth |= {(each.kind, each.status): each.count for each in queue}
    yield _gauge("queue_depth", "Jobs that wait or run", ("kind", "status"), depth)
    waits: dict[Labels, float] = {(each.kind,): now - each.since for each in queue if each.status == "queued"}
    yield _gauge("queue_wait_seconds", "Age of the oldest queued job", ("kind",), waits)
    cases = Counter(code for code, _ in troubles(service, now, surveyed))
    found: dict[Labels, float] = {(code, finding(code, [], 0).severity): count for code, count in cases.items()}
    yield _gauge("findings", "Cases of each finding of GET /status", ("code", "level"), found)


def _of_fleet(now: int, surveyed: Sequence[Surveyed]) -> Iterator[Metric]:
    states = Counter(each.condition for each in surveyed)
    counts: dict[Labels, float] = {(state,): states[state] for state in ("ok", "warning", "no_forecast")}
    yield _gauge("sites", "Sites and zones", ("state",), counts)
    oldest: dict[Labels, float] = defaultdict(float)
    for (_, source), age in _feed_ages(now, surveyed).items():
        oldest[source,] = max(oldest[source,], age)
    yield _gauge("feed_age_seconds", "Age of the newest input, at the site where it is oldest", ("feed",), oldest)


def _of_sites(now: int, surveyed: Sequence[Surveyed]) -> Iterator[Metric]:
    issued = [(each.state.site.id, each.digest, each.skill) for each in surveyed if each.digest]
    ages: dict[Labels, float] = {(site_id,): now - digest.issue_time for site_id, digest, _ in issued}
    yield _gauge("site_forecast_age_seconds", "Since the newest forecast was issued", ("site",), ages)
    yield _gauge("site_feed_age_seconds", "Age of the newest input", ("site", "feed"), _feed_ages(now, surveyed))
    first: dict[Labels, Skill] = {(site_id, digest.variable): own for site_id, digest, own in issued if own}
    yield from _of_skill("site_skill", ("site", "variable"), first)


def _feed_ages(now: int, surveyed: Iterable[Surveyed]) -> dict[Labels, float]:
    ages: dict[Labels, float] = {}
    for each in surveyed:
        if each.digest and not each.state.is_zone:
            feeds = {**each.digest.inputs.sources, "observations": each.digest.inputs.station}
            ages |= {(each.state.site.id, name): now - feed.newest for name, feed in feeds.items() if feed}
    return ages


def _of_skill(prefix: str, labels: Labels, skills: Mapping[Labels, Skill]) -> Iterator[Metric]:
    for name, meaning in _SKILL.items():
        yield _gauge(f"{prefix}_{name}", meaning, labels, {key: getattr(each, name) for key, each in skills.items()})
