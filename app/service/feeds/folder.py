"""Taking in the watched folder. Its files are only ever read, so none can be lost."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from app.errors import SitecastError, StoreUnavailable
from app.ingest.batch import Batch
from app.service import importing
from app.service.context import Service
from app.service.feeds.client import Pause
from app.service.feeds.dropped_files import OPTIONS_FILE, Dropped, files_in, read_finished_lines, read_whole
from app.store import watched_files
from app.store.watched_files import WatchedFile
from app.weather.times import HOUR, MINUTE

log = logging.getLogger(__name__)
# All in real time.
_AT_REST_AFTER = 15  # seconds without a change, after which a file that cannot be read in part is taken for whole
_LAST_LINE_AFTER = 10 * MINUTE  # a logger may pause in the middle of a line
_TRY_AGAIN_AFTER = 10 * MINUTE  # the site that a refused file names may have been added since
_RUN_ARRIVES_WITHIN = 3 * HOUR  # accumulations and wind pairs span a run's files, so these are read together


def take_in(service: Service, pause: Pause) -> str | None:
    folder = service.settings.watch_folder
    if not folder or not folder.is_dir():
        _report_missing(folder, int(time.time() // HOUR))
        return "The watched folder is missing."
    _Round(service, pause).run(list(files_in(folder)))
    return None


@lru_cache(maxsize=1)  # so, once an hour
def _report_missing(folder: Path | None, hour: int) -> None:
    log.warning("%s is not a folder. Make it, or correct SITECAST_WATCH_FOLDER.", folder)


class _Round:
    def __init__(self, service: Service, pause: Pause) -> None:
        self._service, self._pause, self._now = service, pause, time.time()
        with service.database.reading() as connection:
            self._known = watched_files.everything(connection)

    def run(self, files: Sequence[Dropped]) -> None:
        self._note_changes(files)
        grids: dict[Path, list[Dropped]] = defaultdict(list)
        # Lists of sites first, since the other files need them.
        for file in sorted(files, key=lambda file: not file.path.name.lower().startswith("sites")):
            state = self._known[file.name]
            age = self._now - state.first_seen
            if not self._is_due(file):
                if age < _RUN_ARRIVES_WITHIN and not state.error and file.is_grid:
                    grids[file.path.parent].append(file)
            elif file.has_lines and age < _LAST_LINE_AFTER:
                error = self._store(partial(read_finished_lines, self._service, file))
                self._record(file, error, again_at=state.first_seen + _LAST_LINE_AFTER)
            elif age >= _AT_REST_AFTER and file.is_grid:
                grids[file.path.parent].append(file)
            elif age >= _AT_REST_AFTER:
                self._take_whole([file])
        for group in grids.values():
            if any(map(self._is_due, group)):
                self._take_whole(group)

    def _note_changes(self, files: Sequence[Dropped]) -> None:
        gone, changed = self._known.keys() - {file.name for file in files}, []
        for file in files:
            state, version = self._known.get(file.name), file.version
            if not state or state.version != version:
                changed.append(WatchedFile(file.name, version, self._now, self._now, state.error if state else None))
        if gone or changed:
            with self._service.database.writing() as connection:
                watched_files.forget(connection, gone)
                for state in changed:
                    watched_files.put(connection, state)
                    self._known[state.path] = state

    def _is_due(self, file: Dropped) -> bool:
        again_at = self._known[file.name].read_again_at
        return again_at is not None and again_at <= self._now

    def _take_whole(self, files: Sequence[Dropped]) -> None:
        def read(chosen: Sequence[Dropped]) -> Batch:
            batch = read_whole(self._service, chosen)
            # If one changed under the reader, the next round sees a new version and reads it again.
            return batch if all(file.version == self._known[file.name].version for file in chosen) else Batch()

        errors = dict.fromkeys(files, self._store(partial(read, files)))
        if len(files) > 1 and any(errors.values()):  # find the bad ones, and take the rest together
            errors = {file: self._store(partial(read, [file]), trial=True) for file in files}
            if sound := [file for file in files if not errors[file]]:
                errors |= dict.fromkeys(sound, self._store(partial(read, sound)))
        for file, error in errors.items():
            self._record(file, error, again_at=self._now + _TRY_AGAIN_AFTER if error else None)

    def _store(self, read: Callable[[], Batch], *, trial: bool = False) -> str | None:
        """The error, if there is one."""
        self._pause(0)
        try:
            batch = read()
            if not trial:
                for warning in [*batch.warnings, *importing.store(self._service, batch).warnings]:
                    log.info("Watched folder: %s", warning)
        except StoreUnavailable:
            raise
        except Exception as error:  # whatever one file does to a reader, the others must still be read
            message = str(error) if isinstance(error, SitecastError) else f"It cannot be read ({error!r}). Check it."
            hint = f" Here, options go into {OPTIONS_FILE}." if " --" in message else ""
            return (message + hint).encode(errors="backslashreplace").decode().replace("\0", "?")
        return None

    def _record(self, file: Dropped, error: str | None, *, again_at: float | None) -> None:
        state = self._known[file.name]
        if error and error != state.error:
            log.warning("Watched file %s is not stored: %s", file.name, error)
        with self._service.database.writing() as connection:
            watched_files.put(connection, replace(state, error=error, read_again_at=again_at))
