"""Reading the files that a user names."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from app.errors import InvalidInput
from app.ingest.batch import Batch
from app.ingest.files.archive import files_in, pieces_of
from app.ingest.files.options import NO_OPTIONS, ImportOptions
from app.ingest.gridded.reading import GridOptions, OutsideGrid, read_gridded
from app.ingest.parts import read_in_parts
from app.ingest.rows.any_kind import read_any
from app.ingest.scratch import Scratch
from app.ingest.site_rows import SiteRows
from app.service.context import Progress, Service, unobserved
from app.store import sites
from app.weather.site import Site


def stored_sites(service: Service) -> list[Site]:
    with service.database.reading() as connection:
        return [state.site for state in sites.everyone(connection).values()]


def read_files(
    paths: Sequence[Path],
    progress: Progress = unobserved,
    options: ImportOptions = NO_OPTIONS,
    known_sites: Sequence[Site] = (),
    received_at: int | None = None,
) -> Batch:
    """As `open_files`, with every row in memory."""
    batch = open_files(paths, progress, options, known_sites, received_at)
    batch.take_back(sorted(batch.first_seen))
    return batch


def open_files(
    paths: Sequence[Path],
    progress: Progress = unobserved,
    options: ImportOptions = NO_OPTIONS,
    known_sites: Sequence[Site] = (),
    received_at: int | None = None,
) -> Batch:
    """The rows of tables wait on disk, site by site. An observation from after `received_at` is refused."""
    scratch = Scratch[SiteRows]()
    batch, (tables, grids) = Batch(), files_in(paths)
    known, total = {site.id: site for site in known_sites}, len(tables) + len(grids)
    for done, path in enumerate(tables):
        progress("Reading files", done, total)
        batch.set_aside(scratch)
        known |= batch.sites
        read = partial(read_any, options=options, known=known, received_at=received_at)
        batch.add(read_in_parts(pieces_of(path, options), read, options, known, scratch))
    if grids:
        progress("Reading files", len(tables), total)
        batch.add(_read_grids(grids, options, known | batch.sites))
    progress("Reading files", total, total)
    for site_id in options.site_by_code.values():
        if batch.passed_over and site_id not in batch.first_seen and site_id not in batch.sites:
            others = sorted(batch.passed_over)
            raise InvalidInput(
                f"No file has rows for the site {site_id!r}; they have {', '.join(others[:30])}. "
                f"To read one of those as this site, write it like --site {site_id}={others[0]}."
            )
    return batch


def _read_grids(paths: Sequence[Path], options: ImportOptions, known: dict[str, Site]) -> Batch:
    wanted = list(options.site_by_code.values() or known)
    if unknown := [site_id for site_id in wanted if site_id not in known]:
        raise InvalidInput(f"The site {unknown[0]!r} is not known. Add it first, or import its sites.csv too.")
    grid_options = GridOptions(
        options.source,
        int(options.available_time.timestamp()) if options.available_time else None,
        None if options.delay is None else int(options.delay.total_seconds()),
        options.spacing_km,
        options.neighbours,
    )
    try:
        return read_gridded(paths, [known[site_id] for site_id in wanted], grid_options)
    except OutsideGrid as error:
        # A regional model covers only part of a fleet; a site that the user names must be covered.
        outside = list(error.site_ids)
        if options.sites or len(outside) == len(wanted):
            raise
        more = f" and {len(outside) - 10} more" if len(outside) > 10 else ""
        error.rest.warnings.append(f"Outside the grid, and left out: {', '.join(outside[:10])}{more}.")
        return error.rest
