"""The model in service, and the recent cases over which it is explained as a whole."""

from dataclasses import dataclass

from app.errors import InvalidInput, NotFound
from app.learn.heat import HEAT
from app.learn.methods.registry import own_features
from app.learn.model import Model
from app.learn.outlook import LOOKBACK
from app.learn.sample import Sample
from app.learn.sampling import training_cases
from app.learn.training import observed_sample
from app.learn.view import AsOfView
from app.service.context import Service
from app.store import inputs, registry, sites
from app.store.registry import Version
from app.weather.times import DAY


@dataclass(frozen=True)
class InService:
    version: Version
    model: Model
    sample: Sample


def in_service(service: Service, site_id: str, variable: str, days: int) -> InService:
    """The cases are the latest observed ones; if the model is older than `days`, those just after its training."""
    now = service.clock.now()
    with service.database.reading() as connection:
        state, versions = sites.get_site(connection, site_id), registry.active(connection, site_id)
        if variable.startswith("wind_direction"):
            raise InvalidInput("A direction has no model: it follows from the wind's vector. Ask for wind_u or wind_v.")
        if variable == HEAT:
            raise InvalidInput("The heat forecast explains itself. Ask GET /heat/{site}.")
        if variable not in versions:
            raise NotFound(
                f"Site {site_id!r} has no trained model of {variable[:80]!r} in service; it has "
                f"{', '.join(versions) or 'none'}. Train one with POST /retrain."
            )
        version = versions[variable]
        start = version.window_end - days * DAY
        end = min(now, version.window_end + days * DAY)
        history = inputs.load(connection, state.site, since=start - LOOKBACK, known_at=now, revision=state.revision)
    model, view = service.files.load(version.file), AsOfView(history)
    cases = training_cases(view, [variable], start, end, own_features([model.method])).get(variable)
    sample = observed_sample(view, cases, end).latest(days) if cases else None
    if sample is None or not len(sample.cases):
        raise NotFound(f"Site {site_id!r} has no observed {variable} in these {days} days. Ask for more days.")
    return InService(version, model, sample)
