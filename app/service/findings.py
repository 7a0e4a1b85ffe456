"""What can be wrong, how much it matters, and what to do about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

Severity: TypeAlias = Literal["critical", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("critical", "warning", "note")

_ADVICE: dict[str, tuple[Severity, str, str]] = {
    "store_unavailable": (
        "critical",
        "The database cannot be used",
        "Start it, or correct SITECAST_DATABASE_URL. Running servers recover without a restart.",
    ),
    "models_store_unavailable": ("critical", "The model files cannot be listed", "Check SITECAST_MODELS_STORE."),
    "no_worker": (
        "critical",
        "Work is overdue, and no server is doing it",
        "Start `sitecast serve` on this store. If one is running, see its log.",
    ),
    "no_forecast": (
        "critical",
        "No current forecast",
        "Send a new model run: repair the feed, POST /nwp, or `sitecast import`.",
    ),
    "backlog": (
        "warning",
        "Forecasts are being issued late",
        "Add workers or servers, or wait if an import caused it.",
    ),
    "cluster_unavailable": (
        "warning",
        "The Dask cluster cannot be used, so the servers do its work",
        "Start it, or correct SITECAST_DASK_ADDRESS. Running servers go back to it without a restart.",
    ),
    "worker_refused": ("warning", "Dask workers are given no tasks", "Remove the cause. They are checked again."),
    "low_disk": ("warning", "A disk is nearly full", "Free some space, or set a retention (see docs/storage.md)."),
    "jobs_failing": (
        "warning",
        "Jobs have failed in the last two hours",
        "Remove the cause; scheduled work is tried again. The log has the rest under each job_id.",
    ),
    "model_file_missing": (
        "warning",
        "Models in service have no file",
        "Restore the files from a backup, or run `sitecast train SITE`.",
    ),
    "model_unavailable": (
        "warning",
        "Forecasts were issued without their model",
        "Restore its file from a backup, or run `sitecast train SITE`.",
    ),
    "feed_fault": ("warning", "Feeds are failing", "They are asked again. Check the address, the key and the quota."),
    "file_refused": ("warning", "Files in the watched folder were refused", "Correct them, and they are read again."),
    "stale_nwp": ("warning", "No new model run from any source", "Check whatever sends the runs."),
    "missing_source": (
        "warning",
        "A source has fallen silent",
        "Check its feed. If it has ended: `sitecast quality suspend SITE SOURCE`.",
    ),
    "stale_observations": (
        "warning",
        "Observations have stopped",
        "Check the station, and whatever sends its readings.",
    ),
    "doubted_observations": ("warning", "The newest readings are not believed", "See `sitecast quality marks SITE`."),
    "missing_member": (
        "warning",
        "Zones lack a member's forecast",
        "Attend to that site, or change the zone's weights.",
    ),
    "worse_than_raw": (
        "warning",
        "Forecasts have been worse than the raw model",
        "Look for a faulty sensor (`sitecast quality marks SITE`), then run `sitecast train SITE`.",
    ),
    "model_shift": (
        "warning",
        "A source's bias has shifted",
        "Nothing, if its model was upgraded: the history is adjusted and the site retrained. If the sensor has changed "
        "instead: `sitecast quality withdraw SITE ID`, then `quality move` or `quality exclude`.",
    ),
    "no_sites": ("note", "There are no sites", "Add some with `sitecast site add` or `sitecast import`."),
    "source_suspended": ("note", "Sources are suspended", "To resume: `sitecast quality withdraw SITE ID`."),
    "rollback_in_force": (
        "note",
        "Rollbacks are in force, so scheduled training promotes nothing there",
        "To end one, promote the newest version or run `sitecast train SITE`.",
    ),
}
_OTHER: tuple[Severity, str, str] = ("warning", "Forecasts carry a warning", "Do as it says.")


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Severity
    summary: str
    remedy: str
    count: int
    examples: list[str]


def finding(code: str, cases: Sequence[str], most_examples: int) -> Finding:
    return Finding(code, *_ADVICE.get(code, _OTHER), len(cases), list(cases[:most_examples]))
