"""What is wrong, grouped by its kind so that a thousand sites with one trouble make one finding."""

import shutil
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from app.errors import StoreUnavailable
from app.service.clock import Clock
from app.service.context import Service, open_service
from app.service.findings import SEVERITIES, Finding, finding
from app.service.fleet import Surveyed, survey
from app.service.settings import Settings
from app.store import status, watched_files
from app.weather.times import HOUR, MINUTE, iso

Case: TypeAlias = tuple[str, str]  # a finding's code, and one instance of it
USUAL_EXAMPLES = 3
_FAILURES_SHOWN_FOR = 2 * HOUR  # failed work is tried again within the hour, so a lasting fault stays in view
_UNATTENDED_AFTER, _LATE_AFTER = 2 * MINUTE, 15 * MINUTE
_LITTLE_SPACE, _LITTLE_SHARE = 2**30, 0.05


@dataclass(frozen=True)
class Status:
    now: str
    state: Literal["ok", "warning", "critical"]
    sites: int | None  # with zones; unknown while the database is down
    findings: list[Finding]  # the gravest first


def status_of_store(settings: Settings, examples: int = USUAL_EXAMPLES) -> Status:
    """As `read_status`, for a store that may not even open."""
    try:
        with open_service(settings) as service:
            return read_status(service, examples)
    except StoreUnavailable as error:
        return _grouped(Clock().now(), None, [(error.code, str(error))], examples)


def read_status(service: Service, examples: int = USUAL_EXAMPLES) -> Status:
    try:
        now, surveyed = survey(service)
        return _grouped(now, len(surveyed), troubles(service, now, surveyed), examples)
    except StoreUnavailable as error:
        return _grouped(service.clock.now(), None, [(error.code, str(error)), *_of_disks(service)], examples)


def troubles(service: Service, now: int, surveyed: Sequence[Surveyed]) -> list[Case]:
    return [
        *_of_work(service, now, surveyed),
        *(service.cluster.troubles() if service.cluster else ()),
        *_of_disks(service),
        *_of_models(service),
        *_of_feeds(service),
        *_of_sites(surveyed),
    ]


def _grouped(now: int, sites: int | None, cases: Iterable[Case], examples: int) -> Status:
    by_code = defaultdict(list)
    for code, case in cases:
        by_code[code].append(case)
    findings = [finding(code, found, examples) for code, found in by_code.items()]
    findings.sort(key=lambda each: SEVERITIES.index(each.severity))
    gravest = findings[0].severity if findings else "note"
    return Status(iso(now), "ok" if gravest == "note" else gravest, sites, findings)


def _of_work(service: Service, now: int, surveyed: Sequence[Surveyed]) -> Iterator[Case]:
    with service.database.reading() as connection:
        queue, leased = status.queue(connection), status.any_lease_held(connection, time.time())
        failed = status.failed_jobs(connection, now - _FAILURES_SHOWN_FOR)
    yield from (("jobs_failing", f"{kind} {job_id}: {error}") for job_id, kind, error in failed)
    states = [each.state for each in surveyed]
    # Issuing is so quick that its leases are easily missed.
    if leased or any((each.issued_at or 0) > now - _UNATTENDED_AFTER for each in states):
        for each in queue:
            if each.kind == "issue" and each.status == "queued" and each.since < now - _LATE_AFTER:
                yield "backlog", f"{each.count} waiting, the first since {iso(each.since)}."
        return
    waits = [(f"{each.count} {each.kind} job(s)", each.since) for each in queue]
    for state in states:
        due = {"a forecast": state.issue_due_at, "training": state.retrain_due_at}
        waits += [(f"{state.site.id}: {work}", since) for work, since in due.items() if since is not None]
    for work, since in waits:
        if since < now - _UNATTENDED_AFTER:
            yield "no_worker", f"{work}, due since {iso(since)}."


def _of_disks(service: Service) -> Iterator[Case]:
    """Those of this machine. A database server's disk is for its own monitoring."""
    for folder in dict.fromkeys([status.folder_of(service.database), service.files.folder]):
        if isinstance(folder, Path) and folder.is_dir():
            disk = shutil.disk_usage(folder)
            if disk.free < min(max(_LITTLE_SPACE, _LITTLE_SHARE * disk.total), 20 * _LITTLE_SPACE):
                yield "low_disk", f"{folder.resolve()} has {disk.free / 1e9:.1f} of {disk.total / 1e9:.1f} GB free."


def _of_models(service: Service) -> Iterator[Case]:
    with service.database.reading() as connection:
        versions = status.in_service(connection)
    try:
        missing = service.files.missing([file for _, _, _, file, _ in versions])
    except StoreUnavailable as error:
        missing = set()
        yield "models_store_unavailable", str(error)
    for model_id, site_id, variable, file, is_pinned in versions:
        name = f"{site_id or '(shared)'} {variable}: {model_id}"
        if is_pinned:
            yield "rollback_in_force", name
        if file in missing:
            yield "model_file_missing", name


def _of_feeds(service: Service) -> Iterator[Case]:
    with service.database.reading() as connection:
        faults, files = status.feed_faults(connection), watched_files.everything(connection)
    for site_id, by_stream in faults.items():
        yield from (("feed_fault", f"{site_id} {stream}: {fault}") for stream, fault in by_stream.items())
    yield from (("file_refused", f"{path}: {file.error}") for path, file in files.items() if file.error)


def _of_sites(surveyed: Sequence[Surveyed]) -> Iterator[Case]:
    if not surveyed:
        yield "no_sites", "The store is empty."
    for each in surveyed:
        site_id = each.state.site.id
        if each.is_served:
            yield from ((code, f"{site_id}: {detail}") for code, detail in each.warnings.items())
        elif not each.heat:  # a site without model input serves that alone
            cause = f"its last ran out at {iso(each.digest.expires_at)}" if each.digest else "none has been issued"
            yield "no_forecast", f"{site_id}: {cause}."
