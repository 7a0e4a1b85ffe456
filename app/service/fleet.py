"""Every site and zone at a glance. The status and the metrics are made from the same survey."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from app.present.digest import Digest, HeatDay
from app.present.stamps import stamp
from app.service.context import Service
from app.service.staleness import age_warnings
from app.store import declarations, digests, forecasts, sites, skill
from app.store.declarations import Entry
from app.store.sites import SiteState
from app.verify.live import Skill
from app.weather.times import DAY, HOUR, iso

_SHIFT_IS_NEWS = 21 * DAY  # from its start, so for a week at least after it was found
_FLAGS_AHEAD = 48 * HOUR


@dataclass(frozen=True)
class Surveyed:
    state: SiteState
    digest: Digest | None  # of the newest forecast, though that may have run out
    is_served: bool
    warnings: dict[str, str]
    skill: Skill | None  # of the digest's variable
    heat: list[HeatDay]

    @property
    def condition(self) -> str:
        return "no_forecast" if not self.is_served else "warning" if self.warnings else "ok"


def survey(service: Service) -> tuple[int, list[Surveyed]]:
    with service.database.reading() as connection:
        states, newest = sites.everyone(connection, with_zones=True), digests.everyone(connection)
        scored, now = skill.scored(connection), service.clock.now()
        shifts = defaultdict(list)
        for site_id, entry in declarations.shifts_since(connection, now - _SHIFT_IS_NEWS):
            shifts[site_id].append(entry)
        for site_id, state in states.items():
            # A store that was upgraded or restored lacks them until its sites are scored.
            lacking = state.issued_at and site_id not in newest
            if lacking and (forecast := forecasts.latest(connection, site_id, now + 1)):
                newest[site_id] = digests.of(connection, forecast)
        skills = skill.everyone(connection, {digest.variable for digest in newest.values()})
    result = []
    for site_id, state in states.items():
        digest, own = newest.get(site_id), skills.get(site_id, {})
        warnings = digest.warnings | age_warnings(digest.inputs, now) if digest else {}
        if worse := [
            f"{name} {each.rmse:.2f} to {each.raw_rmse:.2f}" for name, each in own.items() if each.worse_than_raw
        ]:
            warnings["worse_than_raw"] = f"RMSE against raw: {', '.join(worse)}."
        if shifts[site_id]:
            warnings["model_shift"] = " ".join(map(_described, shifts[site_id]))
        heat = digest.heat if digest else []
        heat = [day for day in heat or (scored[site_id].observed_heat if site_id in scored else []) if day.end > now]
        is_served = bool(digest and now < digest.expires_at)
        first = own.get(digest.variable) if digest else None
        result.append(Surveyed(state, digest, is_served, warnings, first, heat))
    return now, result


def _described(entry: Entry) -> str:
    shift = entry.declaration
    return f"{shift.subject}'s {shift.variable} by {shift.amount:+.1f} degC from {iso(shift.start)} (id {entry.id})."


def read_fleet(service: Service) -> dict[str, Any]:
    now, surveyed = survey(service)
    return {"now": iso(now), "sites": [_row(each, now) for each in surveyed]}


def _row(each: Surveyed, now: int) -> dict[str, Any]:
    site, digest = each.state.site, each.digest
    station = digest.inputs.station if digest else None
    runs = [feed.newest for feed in digest.inputs.sources.values()] if digest else []
    hottest = max(each.heat, key=lambda day: day.probability, default=None)
    return {
        "site": site.id,
        "name": site.name,
        "timezone": site.timezone,
        "is_zone": each.state.is_zone,
        "issue_time": digest and stamp(digest.issue_time, "UTC"),
        "state": each.condition,
        "warnings": list(each.warnings),
        "last_observation": station and stamp(station.newest, "UTC"),
        "newest_run": stamp(max(runs), "UTC") if runs else None,
        "variable": digest and digest.variable,
        "tier": digest and digest.tier,
        "gain_on_raw": each.skill and each.skill.gain_on_raw,
        "skill": each.skill and vars(each.skill),
        "flagged_hours": sum(now < hour <= now + _FLAGS_AHEAD for hour in digest.flagged) if digest else 0,
        "heat": hottest and {"probability": hottest.probability, "valid_time": stamp(hottest.valid_time, "UTC")},
    }
