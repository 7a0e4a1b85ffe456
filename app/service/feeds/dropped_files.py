"""The files in the watched folder, and reading those that may still be being written."""

import os
import tempfile
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from app.errors import InvalidInput
from app.ingest.batch import UNSTATED, Batch
from app.ingest.files.options import ImportOptions
from app.ingest.files.sizes import require_modest
from app.ingest.gridded.reading import is_gridded
from app.service.context import Service, unobserved
from app.service.files import read_files, stored_sites
from app.weather.times import DAY

OPTIONS_FILE = "import.toml"
_PASSING = ("~", ".tmp", ".part", ".partial", ".filepart", ".crdownload", ".idx", ".lock")
_LINE_BY_LINE = (".csv", ".tsv", ".txt", ".dat", ".log")
_NEWS_WITHIN = 2 * DAY  # an older observation is history, as by import


@dataclass(frozen=True)
class Dropped:
    folder: Path
    path: Path

    @property
    def name(self) -> str:
        return os.fsencode(self.path.relative_to(self.folder)).decode(errors="backslashreplace")

    @property
    def version(self) -> str:
        """It changes with the file or its options, and is empty once the file is gone."""
        with suppress(OSError):
            stats = [each.stat() for each in (self.path, self._options_file) if each]
            return " ".join(f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}" for stat in stats)
        return ""

    @property
    def is_grid(self) -> bool:
        with suppress(OSError):
            return is_gridded(self.path)
        return False

    @property
    def has_lines(self) -> bool:
        """Whether its finished lines can be read while it grows."""
        encoding = "utf-8"
        with suppress(OSError, InvalidInput):  # reading it says what is wrong with the options
            encoding = self.options().encoding
        return self.path.suffix.lower() in _LINE_BY_LINE and "\n".encode(encoding).endswith(b"\n")

    @property
    def _options_file(self) -> Path | None:
        above = (self.folder / parent / OPTIONS_FILE for parent in self.path.relative_to(self.folder).parents)
        return next(filter(Path.is_file, above), None)

    def options(self) -> ImportOptions:
        if not (path := self._options_file):
            return ImportOptions()
        try:
            return ImportOptions.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        except ValidationError as error:
            fault = error.errors()[0]
            raise InvalidInput(f"{path}: {' '.join(map(str, fault['loc']))}: {fault['msg']}. Correct it.") from error
        except ValueError as error:
            raise InvalidInput(f"{path} is not TOML ({error}). Correct it.") from error


def files_in(folder: Path) -> Iterator[Dropped]:
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in sorted(names):
            passed_over = name.startswith((".", "~")) or name.lower().endswith(_PASSING) or name == OPTIONS_FILE
            if not passed_over and Path(parent, name).is_file():
                yield Dropped(folder, Path(parent, name))


def read_whole(service: Service, files: Sequence[Dropped]) -> Batch:
    """`files` lie side by side."""
    for file in files:
        if not file.is_grid:  # those are read a field at a time
            require_modest(file.path)
    return _read(service, [file.path for file in files], files[0].options())


def read_finished_lines(service: Service, file: Dropped) -> Batch:
    """From a copy, since the last line may so far be "12" of "12.5"."""
    require_modest(file.path)
    data = file.path.read_bytes()
    with tempfile.TemporaryDirectory(prefix="sitecast-") as scratch:
        copy = Path(scratch, file.path.name)
        copy.write_bytes(data[: data.rfind(b"\n") + 1])
        try:
            batch = _read(service, [copy], file.options())
        except InvalidInput as error:
            raise InvalidInput(str(error).replace(scratch, str(file.path.parent))) from error
    batch.first_seen = dict.fromkeys(batch.first_seen, str(file.path))
    return batch


def _read(service: Service, paths: Sequence[Path], options: ImportOptions) -> Batch:
    """With the time of receipt written into the rows that are news.

    They are then stored as an archive is, because a file that is read again must not bring back values which a later
    row or file has revised.
    """
    now = service.clock.now()
    if options.available_time is None and options.delay is None:
        options = options.model_copy(update={"available_time": datetime.fromtimestamp(now, UTC)})
    batch = read_files(paths, unobserved, options, stored_sites(service), now)
    for observations in batch.observations.values():
        for name, readings in observations.items():
            is_news = (readings.available_time == UNSTATED) & (readings.valid_time > now - _NEWS_WITHIN)
            observations[name] = replace(readings, available_time=np.where(is_news, now, readings.available_time))
    return batch
