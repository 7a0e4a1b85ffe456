"""Adding, listing and deleting sites, and reading the registry."""

from app.errors import Conflict, InvalidInput, NotFound
from app.ingest.batch import Batch
from app.ingest.sites import IDENTIFIER, IDENTIFIER_RULE, SiteFields
from app.learn.heat import HEAT
from app.service import auditing, importing
from app.service.context import Service
from app.service.issuing import issue_if_due
from app.store import registry, sites
from app.store.registry import Version
from app.store.sites import SiteState


def list_sites(service: Service) -> list[SiteState]:
    with service.database.reading() as connection:
        return list(sites.everyone(connection).values())


def get_site(service: Service, site_id: str) -> SiteState:
    with service.database.reading() as connection:
        return sites.get_site(connection, site_id)


def timezone_of(service: Service, site_id: str) -> str:
    """Of a site or a zone."""
    with service.database.reading() as connection:
        return sites.get(connection, site_id).site.timezone


def put_site(service: Service, site_id: str, fields: SiteFields) -> bool:
    """Whether the site is new."""
    if not IDENTIFIER.fullmatch(site_id):
        raise InvalidInput(f"{site_id[:80]!r} cannot be a site's id. {IDENTIFIER_RULE}")
    with service.database.reading() as connection:
        is_new = not sites.some(connection, [site_id])
    importing.store(service, Batch(sites={site_id: fields.as_site(site_id)}))
    return is_new


def delete_site(service: Service, site_id: str) -> None:
    """The site is no longer served or trained. Its data stays, and adding it again brings it all back."""
    with service.database.writing() as connection:
        sites.get_site(connection, site_id, for_update=True)
        now = service.clock.now()
        sites.hide(connection, site_id, now)
        auditing.record(connection, now, "delete_site", site_id)
    service.replies.forget(site_id)


def purge_site(service: Service, site_id: str) -> None:
    """Erase the data of a site that has already been deleted."""
    with service.database.writing() as connection:
        if not IDENTIFIER.fullmatch(site_id):
            raise NotFound(f"There is no site {site_id[:80]!r}.")
        if sites.some(connection, [site_id]):
            raise Conflict(f"Site {site_id!r} is in service. Delete it first without purge, then purge it.")
        files = {version.file for version in registry.search(connection, site=site_id) if version.file}
        if not sites.purge(connection, site_id):
            raise NotFound(f"There is no deleted site {site_id!r}. Check the id.")
        auditing.record(connection, service.clock.now(), "purge_site", site_id)
        # Sites with the same data have the same files.
        unused = [name for name in files if not registry.search(connection, file=name, limit=1)]
    for name in unused:
        service.files.remove(name)


def list_models(service: Service, *, limit: int, offset: int, **equal: str | None) -> list[Version]:
    with service.database.reading() as connection:
        return registry.search(connection, limit=limit, offset=offset, **equal)


def get_model(service: Service, model_id: str) -> Version:
    with service.database.reading() as connection:
        return registry.get(connection, model_id)


def promote(service: Service, model_id: str) -> Version:
    """Put a version in service and issue with it. One that is not the newest stays until training is asked for."""
    version = get_model(service, model_id)
    if version.site is None:
        raise Conflict(f"Model {version.id} is shared between sites and never serves alone. Promote a site's model.")
    if version.file is None:
        raise Conflict(f"Model {version.id} was rejected, and has no file. Promote a version that passed, or retrain.")
    service.files.check(version.file, heat=version.variable == HEAT)
    with service.database.writing() as connection:
        sites.get(connection, version.site, for_update=True)
        registry.get(connection, model_id)  # retention may have removed it while this waited
        versions = registry.search(connection, site=version.site, variable=version.variable)
        newest = next(each for each in versions if each.file)
        now = service.clock.now()
        registry.activate(connection, version, now, pinned=newest.id != version.id)
        sites.note_change(connection, version.site, now)
        replaced = next((each.id for each in versions if each.status == "active"), None)
        order = [each.id for each in versions]  # newest first
        is_rollback = order.index(version.id) > order.index(replaced or newest.id)
        details = {"variable": version.variable, "model": version.id, "replaced": replaced}
        auditing.record(connection, now, "rollback" if is_rollback else "promote", version.site, **details)
    issue_if_due(service, version.site)
    return get_model(service, model_id)
