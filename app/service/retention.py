"""Removing what is older than the settings ask to keep, in transactions that hold up no one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from app.errors import Conflict, NotFound
from app.service import auditing
from app.service.context import Progress, Service, unobserved
from app.service.retention_rules import inputs_needed_from, spent, thinned
from app.service.settings import Settings
from app.store import forecasts, registry, retention, sites
from app.store.database import Connection, lock
from app.store.registry import Version
from app.store.retention import Kind, Marks
from app.weather.times import DAY

_THINNED_AT_ONCE = 100


def is_set(settings: Settings) -> bool:
    return bool(_periods(settings))


def _periods(settings: Settings) -> dict[str, int]:
    return {name: days for name, days in settings if name.startswith("keep_") and days}


def apply(service: Service, *, dry_run: bool = False, progress: Progress = unobserved) -> dict[str, int]:
    """How many forecasts, explanations, runs, observations, models and files were removed, or would be."""
    if not is_set(service.settings):
        return {}
    tidying = _Tidying(service, service.clock.now(), dry_run)
    with service.database.reading() as connection:
        site_ids = list(sites.everyone(connection, with_zones=True))
    for done, site_id in enumerate(site_ids, start=1):
        with suppress(NotFound):  # it was deleted meanwhile
            tidying.tidy_site(site_id)
        progress("Tidying sites", done, len(site_ids))
    tidying.remove_shared_models()
    tidying.remove_stray_files()
    removed = dict(+tidying.removed)
    if removed and not dry_run:
        with service.database.writing() as connection:
            auditing.record(connection, service.clock.now(), "finish_tidying", None, **removed)
    return removed


@dataclass
class _Tidying:
    service: Service
    now: int
    dry_run: bool
    removed: Counter[str] = field(default_factory=Counter)
    spent_ids: set[str] = field(default_factory=set)
    is_recorded: bool = False

    def _ago(self, days: int | None) -> int | None:
        return None if days is None else self.now - days * DAY

    @contextmanager
    def _changing(self, site_id: str | None) -> Iterator[Connection]:
        """The first removal is stored with its record, so even a round that is cut short leaves one."""
        before = self.removed.total()
        with self.service.database.writing() as connection:
            if site_id:
                sites.get(connection, site_id, for_update=True)
            else:
                lock(connection, "shared models")
            yield connection
            if self.removed.total() > before and not (self.is_recorded or self.dry_run):
                auditing.record(connection, self.now, "start_tidying", None, **_periods(self.service.settings))
                self.is_recorded = True

    def tidy_site(self, site_id: str) -> None:
        """Forecasts go first, so that at no moment is one left without what it needs."""
        settings = self.service.settings
        with self.service.database.reading() as connection:
            first_issue = retention.first_needed_issue(connection, site_id, self._ago(settings.keep_forecasts_days))
            in_service = registry.active(connection, site_id).values()
        if first_issue and settings.keep_forecasts_days:
            self._remove("forecasts", site_id, first_issue)
        if first_issue and (moment := self._ago(settings.keep_explanations_days)) is not None:
            self._thin(site_id, first_issue, moment)
        if (moment := self._ago(settings.keep_inputs_days)) is not None:
            runs_from, observations_from = inputs_needed_from(self.now, first_issue, in_service)
            self._remove("runs", site_id, min(moment, runs_from))
            self._remove("observations", site_id, min(moment, observations_from))
        if (moment := self._ago(settings.keep_models_days)) is not None:
            self._remove_models(site_id, first_issue or 0, moment)

    def _remove(self, kind: Kind, site_id: str, before: int) -> None:
        with self.service.database.reading() as connection:
            left = retention.count(connection, kind, site_id, before)
        if self.dry_run:
            self.removed[kind] += left
        while left and not self.dry_run:
            with self._changing(site_id) as connection:
                count = retention.remove_oldest(connection, kind, site_id, before)
                self.removed[kind] += count
            left = count and max(left - count, 0)

    def _thin(self, site_id: str, first_issue: int, moment: int) -> None:
        with self.service.database.reading() as connection:
            before = retention.first_needed_issue(connection, site_id, moment) or 0
            since = max(first_issue, retention.marks_of(connection, site_id).thinned_until + 1)
            if self.dry_run:
                self.removed["explanations"] += retention.count(connection, "forecasts", site_id, before, since)
        while since < before and not self.dry_run:
            with self.service.database.reading() as connection:
                found = retention.forecasts_from(connection, site_id, since, before, _THINNED_AT_ONCE)
                packed = {each.issue_time: forecasts.packed(thinned(each)) for each in found}
            if not packed:
                return
            with self._changing(site_id) as connection:
                for issue_time, data in packed.items():
                    retention.rewrite(connection, site_id, issue_time, data)
                retention.put_marks(connection, site_id, thinned_until=max(packed))
                self.removed["explanations"] += len(packed)
            since = max(packed) + 1

    def _remove_models(self, site_id: str, first_issue: int, trained_before: int) -> None:
        with self.service.database.reading() as connection:
            marks = _read_on(connection, site_id, retention.marks_of(connection, site_id), first_issue)
        with self._changing(site_id) as connection:
            marks = _read_on(connection, site_id, marks, first_issue)  # now nothing more can be issued or promoted
            if not self.dry_run:
                retention.put_marks(connection, site_id, read_until=marks.read_until, last_used=marks.last_used)
            files = self._drop(
                connection, spent(registry.search(connection, site=site_id), trained_before, marks.last_used)
            )
        self._remove_files(files)

    def remove_shared_models(self) -> None:
        if (trained_before := self._ago(self.service.settings.keep_models_days)) is not None:
            with self._changing(None) as connection:
                cited = retention.shared_cited(connection, but_by=self.spent_ids)
                files = self._drop(connection, spent(retention.shared_versions(connection), trained_before, cited))
            self._remove_files(files)

    def remove_stray_files(self) -> None:
        """Those that no version cites, as after a crash between writing and registering. Files age in real time."""
        files, days = self.service.files, self.service.settings.keep_stray_files_days
        if days is None:
            return
        with self.service.database.reading() as connection:
            cited = retention.files_cited(connection)
        stored = files.sizes().keys()
        strays = [name for name in stored - cited if files.age(name) > days * DAY]
        if len(strays) > len(stored & cited):
            raise Conflict(
                f"Most files in {files.folder} are unknown to this database, so none of those was removed. They may be "
                "another store's. Check SITECAST_DATABASE_URL and SITECAST_MODELS_STORE, or remove them yourself."
            )
        for name in strays:
            if files.age(name) > days * DAY:  # an import may have written it again meanwhile
                with self._changing(None):
                    self.removed["stray files"] += 1
                if not self.dry_run:
                    files.remove(name)

    def _drop(self, connection: Connection, versions: Sequence[Version]) -> set[str]:
        """Returns the files that no version cites any more. Sites with the same data have the same files."""
        self.removed["models"] += len(versions)
        self.spent_ids.update(each.id for each in versions)
        if self.dry_run or not versions:
            return set()
        retention.remove_versions(connection, [each.id for each in versions])
        files = {each.file for each in versions if each.file}
        return files - retention.files_in_use(connection, files)

    def _remove_files(self, names: set[str]) -> None:
        for name in names:
            self.service.files.remove(name)


def _read_on(connection: Connection, site_id: str, marks: Marks, first_issue: int) -> Marks:
    """Which models the kept forecasts used. Each forecast is opened in one round only."""
    last_used = {model: moment for model, moment in marks.last_used.items() if moment >= first_issue}
    read_until = marks.read_until
    for forecast in retention.forecasts_from(connection, site_id, max(read_until + 1, first_issue)):
        read_until = forecast.issue_time
        last_used |= {used.id: read_until for used in forecast.models.values()}
    return Marks(marks.thinned_until, read_until, last_used)
