"""Writing all that a store holds, as it stood at one moment, while servers go on using it."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from app.errors import ModelFileDamaged
from app.service.context import Progress, Service, unobserved
from app.service.export_csv import write_archive
from app.store import export_tables, sites
from app.store.export_folder import MODELS, TABLES, drafted_export, seal
from app.store.migrating import schema_version
from app.weather.times import iso


@dataclass(frozen=True)
class Exported:
    sites: int
    size: int  # in bytes
    warnings: list[str]


def export(
    service: Service,
    path: Path,
    site_ids: Collection[str] = (),
    *,
    with_csv: bool = True,
    progress: Progress = unobserved,
) -> Exported:
    """No sites means the whole store. A zone brings its members."""
    with drafted_export(path) as draft, export_tables.snapshot(service.database) as connection:
        named = [sites.get(connection, site_id).site.id for site_id in site_ids]
        chosen = export_tables.with_members(connection, named)
        states = [each for id_, each in sites.everyone(connection).items() if not chosen or id_ in chosen]
        # First, since files are outside the snapshot, and a purge may remove some.
        lost = _copy_models(service, export_tables.model_files(connection, chosen), draft / MODELS, progress)
        tables = export_tables.exported()
        for done, table in enumerate(tables, start=1):
            export_tables.write_table(connection, draft / TABLES, table, chosen)
            progress("Exporting tables", done, len(tables))
        if with_csv:
            write_archive(connection, draft, states, progress)
        seal(draft, schema_version(connection), iso(service.clock.now()), sorted(lost))
        size = sum(each.stat().st_size for each in draft.rglob("*") if each.is_file())
    return Exported(len(states), size, list(lost.values()))


def _copy_models(service: Service, names: list[str], folder: Path, progress: Progress) -> dict[str, str]:
    """Those that are lost, and how. They must not stand in the way of saving the rest."""
    lost = {}
    for done, name in enumerate(names, start=1):
        try:
            data = service.files.read(name)
        except ModelFileDamaged as error:
            lost[name] = str(error)
        else:
            (folder / name).write_bytes(data)
        progress("Exporting models", done, len(names))
    return lost
