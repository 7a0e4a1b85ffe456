"""Choosing a site's methods."""

from collections.abc import Mapping, Sequence

from app.errors import InvalidInput
from app.learn.forecasting import trained_as
from app.learn.methods.registry import AUTO, DEFAULT_METHOD, own_features
from app.service.context import Service
from app.store import choices, registry, sites
from app.weather.variables import KINDS, find


def choice_for(chosen: Mapping[str, str], variable: str) -> str:
    return chosen.get(variable, chosen.get(choices.EVERY_VARIABLE, DEFAULT_METHOD))


def require_variables(names: Sequence[str]) -> None:
    for name in names:
        if not find(name):
            raise InvalidInput(f"{name[:80]!r} is not a variable that is forecast. Choose from {', '.join(KINDS)}.")


def site_methods(service: Service, site_id: str) -> dict[str, str]:
    """By variable; `*` stands for all the others."""
    with service.database.reading() as connection:
        sites.get_site(connection, site_id)
        return {choices.EVERY_VARIABLE: DEFAULT_METHOD} | choices.of_site(connection, site_id)


def choose_method(service: Service, site_id: str, method: str, variables: Sequence[str] = ()) -> None:
    """The model in service stays until the new method has been trained, which is due at once."""
    if method.startswith(f"{AUTO}+"):
        raise InvalidInput(f"{AUTO} takes no switches. Leave them out, or name the method that has them.")
    own_features([method])
    require_variables(variables)
    with service.database.writing() as connection:
        sites.get_site(connection, site_id, for_update=True)
        choices.put(connection, site_id, trained_as(variables), method)
        registry.unpin(connection, site_id, trained_as(variables))
        sites.call_for_new_work(connection, site_id, service.clock.now())
