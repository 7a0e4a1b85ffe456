"""Importing an export: each of its sites comes back whole, or nothing does."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from app.errors import Conflict, InvalidInput
from app.ingest.sites import IDENTIFIER, SiteFields
from app.service import auditing
from app.service.context import Progress, Service, unobserved
from app.store import export_loading
from app.store.database import Connection, lock
from app.store.export_folder import Export, is_export, not_whole, open_export
from app.store.export_tables import OF_THE_STORE, exported
from app.store.export_upgrading import tables_at
from app.store.migrating import schema_version
from app.store.tables.access import api_keys

__all__ = ["Restored", "is_export", "restore"]


@dataclass
class Restored:
    rows: Counter[str] = field(default_factory=Counter)  # what was new, by table
    warnings: list[str] = field(default_factory=list)


def restore(
    service: Service,
    folder: Path,
    site_ids: Collection[str] = (),
    *,
    dry_run: bool = False,
    progress: Progress = unobserved,
) -> Restored:
    """No sites means all. A dry run checks the export and the sites, and counts only those."""
    export = open_export(folder)
    with service.database.reading() as connection:
        schema = schema_version(connection)
    with (
        export_loading.refusing_bad_rows(service.database, folder),
        tables_at(export, schema) as tables,
        service.database.writing() as connection,
    ):
        lock(connection, "exports")
        offered, held = _sites_in(export, tables), export_loading.origins(connection)
        new = _new_sites(export, offered, site_ids, held)
        new |= export_loading.members_of(tables, new).intersection(offered).difference(held)
        if dry_run:
            for name in export_loading.files_in(tables).difference(export.manifest.missing_models):
                export.model_file(name)
            return Restored(Counter(sites=len(new)))
        if held and not new:
            return Restored()
        restored = _load(connection, tables, new, whole=not site_ids, is_empty=not held, progress=progress)
        names = export_loading.files_of(connection, tables, new)
        restored.warnings += _copy_models(service, connection, export, names, progress)
        export_loading.note_origin(connection, new, export.id)
        if restored.rows.total():
            auditing.record(connection, service.clock.now(), "import", None, export=export.id, rows=+restored.rows)
    return restored


def _sites_in(export: Export, tables: Path) -> set[str]:
    site_ids = set()
    for row in export_loading.rows_in(tables):
        if not IDENTIFIER.fullmatch(row["id"] or ""):
            raise not_whole(export.folder, f"{str(row['id'])[:80]!r} cannot be a site's id")
        SiteFields.model_validate({name: row[name] for name in SiteFields.model_fields})
        site_ids.add(row["id"])
    return site_ids


def _new_sites(export: Export, offered: set[str], named: Collection[str], held: dict[str, str | None]) -> set[str]:
    if unknown := set(named) - offered:
        raise InvalidInput(f"{export.folder} has no site {min(unknown)[:80]!r}. It has {_some(offered) or 'none'}.")
    wanted = set(named) or offered
    if taken := {each for each in wanted if held.get(each, export.id) != export.id}:
        raise Conflict(
            f"The store already has {_some(taken)}, and two histories of a site cannot be joined. Nothing was "
            "imported. Import into an empty store, or choose the other sites with --site. To add only the runs and "
            "observations, import the export's CSV files."
        )
    return wanted - held.keys()


def _some(names: Collection[str]) -> str:
    return ", ".join(sorted(names)[:10]) + (f" and {len(names) - 10:,} more" if len(names) > 10 else "")


def _load(
    connection: Connection, tables: Path, site_ids: set[str], *, whole: bool, is_empty: bool, progress: Progress
) -> Restored:
    restored, order = Restored(), exported()
    for done, table in enumerate(order, start=1):
        if table.name not in OF_THE_STORE:
            restored.rows[table.name] = export_loading.load_table(connection, tables, table, site_ids, whole=whole)
        elif whole and is_empty:  # a store moves, keys and all; but sites that join another bring no way into it
            restored.rows[table.name] = export_loading.load_state(connection, tables, table)
        progress("Importing tables", done, len(order))
    if restored.rows[api_keys.name]:
        restored.warnings.append(
            "The export's API keys now open this store too. See `sitecast key list`, and revoke any that should not."
        )
    if whole and (left := len(list(export_loading.rows_in(tables, api_keys))) - restored.rows[api_keys.name]):
        restored.warnings.append(
            f"{left} of its API keys were left out, since this store has sites, or keys of the same name. "
            "Make keys with `sitecast key create`."
        )
    return restored


def _copy_models(
    service: Service, connection: Connection, export: Export, names: set[str], progress: Progress
) -> list[str]:
    """They are in place before the rows that cite them are committed."""
    lost = names.intersection(export.manifest.missing_models)
    wanted = sorted(names - lost)
    for done, name in enumerate(wanted, start=1):
        service.files.write(export.model_file(name))
        export_loading.keep_alive(connection)
        progress("Importing models", done, len(wanted))
    return [f"{len(lost)} model files were already lost when it was exported. Run `sitecast train`."] if lost else []
