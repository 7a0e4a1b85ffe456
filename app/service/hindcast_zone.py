"""A zone's hindcasts, from what its members issued or hindcast. It runs in a pool's process, and only reads."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache

from app.errors import ModelFileDamaged, NotFound
from app.learn.forecasting import learned_for
from app.learn.issued import Forecast
from app.learn.outlook import HORIZON_DAYS
from app.learn.past_errors import PastErrors
from app.learn.zones import Member, Zone, combined, in_reach
from app.service.hindcast_plan import CURRENT_FOR, HindcastPlan
from app.service.hindcast_site import Errors
from app.service.pool_context import service_of
from app.service.settings import Settings
from app.service.staleness import warnings_at
from app.store import history, registry, sites
from app.store.database import Connection
from app.store.history import Origin
from app.weather.arrays import Ints
from app.weather.times import DAY

# The first that a member has stands for it, with how old it may be.
_PREFERRED: tuple[tuple[Origin, int], ...] = (("issued", CURRENT_FOR), ("hindcast", 0), ("issued", HORIZON_DAYS * DAY))


def combine(
    settings: Settings, zone: Zone, moments: Ints, plan: HindcastPlan, replayed: Mapping[str, Errors]
) -> list[Forecast]:
    """`replayed` holds, by member, the errors of the models that made its hindcasts."""
    service = service_of(settings)
    with service.database.reading() as connection:
        live = sites.some(connection, zone.members)

        @cache
        def errors_of(model_id: str) -> PastErrors | None:
            with suppress(ModelFileDamaged, NotFound):  # distance stands in
                return service.files.load_errors(registry.get(connection, model_id).file)
            return None

        def members(moment: int) -> Iterator[Member]:
            for site_id in in_reach(zone, moment).members:
                if site_id in live and (standing := _standing(connection, site_id, moment)):
                    origin, forecast = standing
                    # Replayed errors date from the member's first hindcast of the period, which may be still to come.
                    own = replayed.get(site_id, {}) if origin == "hindcast" else {}
                    yield _member(forecast, moment, plan, errors_of, own)

        deleted = set(zone.members) - set(live)
        made = [combined(zone, members(moment), moment, deleted=deleted) for moment in moments.tolist()]
    return [each for each in made if each]


def _standing(connection: Connection, site_id: str, moment: int) -> tuple[Origin, Forecast] | None:
    for origin, age in _PREFERRED:
        if times := history.issue_times(connection, site_id, origin, moment - age, moment, newest_first=True, limit=1):
            forecast = next(history.each_of(connection, site_id, origin, times))
            return (origin, forecast) if forecast else None
    return None


def _member(
    forecast: Forecast, moment: int, plan: HindcastPlan, errors_of: Callable[[str], PastErrors | None], replayed: Errors
) -> Member:
    held = forecast.predictions
    names = learned_for([name for name in plan.variables or held if name in held], held)
    issued = {
        name: found for name in names if name in forecast.models and (found := errors_of(forecast.models[name].id))
    }
    aged = replace(forecast, predictions={name: held[name] for name in names}, warnings=warnings_at(forecast, moment))
    return Member(aged, issued or replayed)
