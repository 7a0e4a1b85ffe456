"""Declaring what quality control cannot know."""

import secrets
from collections.abc import Collection

from app.errors import InvalidInput, NotFound
from app.learn.history import Declaration, is_benchmark
from app.service.context import Service
from app.service.issuing import issue_if_due
from app.store import declarations, inputs, sites
from app.store.database import Connection
from app.store.declarations import Entry
from app.weather.times import DAY, iso


def list_declarations(service: Service, site_id: str) -> list[Entry]:
    with service.database.reading() as connection:
        sites.get_site(connection, site_id)
        return declarations.entries(connection, site_id)


def declare(service: Service, site_id: str, declaration: Declaration, note: str = "") -> Entry:
    """It holds for the next forecast, which is issued at once, and for the training that follows."""
    with service.database.writing() as connection:
        state, now = sites.get_site(connection, site_id, for_update=True), service.clock.now()
        _check(connection, site_id, declaration, state.revision, now)
        for entry in declarations.entries(connection, site_id, in_force_at=state.revision):
            if entry.declaration == declaration:
                return entry
        entry = Entry(secrets.token_hex(8), declaration, note, now)
        declarations.add(connection, site_id, entry, state.revision + 1)
        sites.call_for_new_work(connection, site_id, now)
    issue_if_due(service, site_id)
    return entry


def withdraw(service: Service, site_id: str, entry_id: str) -> None:
    with service.database.writing() as connection:
        state, now = sites.get_site(connection, site_id, for_update=True), service.clock.now()
        if entry_id not in {
            entry.id for entry in declarations.entries(connection, site_id, in_force_at=state.revision)
        }:
            raise NotFound(f"Site {site_id!r} has no declaration {entry_id[:80]!r} in force. List them to find its id.")
        declarations.withdraw(connection, entry_id, state.revision + 1, now)
        sites.call_for_new_work(connection, site_id, now)
    issue_if_due(service, site_id)


def _check(connection: Connection, site_id: str, declaration: Declaration, revision: int, now: int) -> None:
    kind, subject = declaration.kind, declaration.subject
    if declaration.end is not None and (kind == "move" or declaration.end <= declaration.start):
        raise InvalidInput("A move has no end. Leave it out." if kind == "move" else "end must be after start.")
    if kind != "suspend":
        return require_observed(
            site_id, [subject] if subject else [], inputs.observed_since(connection, site_id, revision)
        )
    sources = inputs.sources_of(connection, site_id)
    if subject not in sources:
        raise InvalidInput(f"Site {site_id!r} has no source {subject!r}. Choose from {', '.join(sources) or 'none'}.")
    predictive = {name for name in sources if not is_benchmark(name)}
    needed = {name for name in predictive if sources[name] > now - DAY} or predictive  # one that has ended is no help
    declared = [entry.declaration for entry in declarations.entries(connection, site_id, in_force_at=revision)]
    declared.append(declaration)
    for moment in filter(declaration.suspends_at, (max(each.start, now) for each in declared)):
        if subject in needed and needed <= {each.subject for each in declared if each.suspends_at(moment)}:
            raise InvalidInput(
                f"{subject} is the last source of site {site_id!r} at {iso(moment)}. "
                "Add another first, or delete the site."
            )
    return None


def require_observed(site_id: str, names: Collection[str], observed: Collection[str]) -> None:
    for name in names:
        if name not in observed:
            raise InvalidInput(
                f"Site {site_id!r} does not observe {name[:80]!r}. It has {', '.join(observed) or 'nothing'}."
            )
