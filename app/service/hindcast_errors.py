"""The errors of the replayed models wait on disk for the zones that need them, so that memory does not grow."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from app.service.hindcast_site import Errors, Share
from app.store import packing


class KeptErrors:
    def __init__(self, folder: Path, members: Collection[str]) -> None:
        self._folder = folder
        self._numbers = {site_id: number for number, site_id in enumerate(members)}

    def keep(self, site_id: str, shares: Iterable[Share]) -> None:
        by_period: dict[int, Errors] = defaultdict(dict)
        for share in shares if site_id in self._numbers else ():
            for period, errors in share.errors.items():
                by_period[period] |= errors
        for period, errors in by_period.items():
            self._path(site_id, period).write_bytes(packing.pack(errors))

    def of(self, members: Iterable[str], period: int) -> dict[str, Errors]:
        paths = {site_id: self._path(site_id, period) for site_id in members}
        return {site_id: packing.unpack(path.read_bytes(), Errors) for site_id, path in paths.items() if path.exists()}

    def _path(self, site_id: str, period: int) -> Path:
        return self._folder / f"{self._numbers[site_id]}-{period}"


@contextmanager
def kept_errors(members: Collection[str]) -> Iterator[KeptErrors]:
    with TemporaryDirectory(prefix="sitecast-hindcast-") as folder:
        yield KeptErrors(Path(folder), members)
