"""What a soak has seen, held against what its store holds at the end."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from app.service.context import Service
from app.service.schedule import RETRAIN_EVERY, next_retrain
from app.store import forecasts
from benchmarks.archives import print_table
from tests.support.stores import rows_of

_MOST_GROWTH = 1.1  # of memory, from the second quarter of the run to the last


@dataclass
class Record:
    acknowledged: list[tuple[int, str, float]] = field(default_factory=list)  # valid time, site, value
    answers: list[tuple[str, int, bool]] = field(default_factory=list)  # method, status, whether in the outage
    unanswered: dict[bool, list[str]] = field(default_factory=lambda: defaultdict(list))  # by whether it is spared
    errors: list[str] = field(default_factory=list)  # outside the outage
    kills: Counter[str] = field(default_factory=Counter)
    memory: list[tuple[float, list[int]]] = field(default_factory=list)  # day; each replica, then the first's pool


def report(service: Service, record: Record, end: int) -> bool:
    """Whether everything has held."""
    observed = rows_of(service, "observations")
    stored = Counter((row.valid_time, row.site, row.value) for row in observed)
    issued, jobs = rows_of(service, "forecasts"), rows_of(service, "jobs")
    versions = [row for row in rows_of(service, "models") if row.site]
    turns = Counter((row.site, row.variable, next_retrain(row.site, row.trained_at)) for row in versions)
    memory = _memory_by_eighth(record)
    print_table(
        "Work",
        [
            {"": name, "Count": count}
            for name, count in {
                **{f"Kills of {name}": count for name, count in record.kills.items()},
                "Observations acknowledged": len(record.acknowledged),
                "Forecasts issued": len(issued),
                "Models trained": len(versions),
                "Training jobs that were taken up again": sum(
                    job.attempts > 1 for job in jobs if job.kind == "retrain"
                ),
                "Requests to a replica that was dead": len(record.unanswered[False]),
                **{
                    f"{method} answered {status}{' in the outage' * is_outage}": count
                    for (method, status, is_outage), count in sorted(Counter(record.answers).items())
                },
            }.items()
        ],
    )
    names = ["Replica never killed", *(f"Replica {n}" for n in range(2, memory.shape[1] - 1)), "Largest pool process"]
    rows = [dict(zip(["Day", *names], map(round, row), strict=True)) for row in memory]
    print_table("Resident memory, MB: the most in each eighth of the run", rows)
    faults = {
        "Acknowledged rows lost": sum(row not in stored for row in record.acknowledged),
        "Rows stored twice": sum(count - 1 for count in stored.values()),
        "Forecasts issued with nothing new": _repeated_forecasts(issued, [*observed, *rows_of(service, "runs")]),
        "Models trained twice in one turn": sum(count - 1 for count in turns.values()),
        "Sites a whole turn behind": sum(row.retrain_due_at < end - RETRAIN_EVERY for row in rows_of(service, "sites")),
        "Jobs failed": sum(job.status == "failed" for job in jobs),
        "Errors outside the outage": len(record.errors),
        "Errors but 503 in the outage": sum(status not in (200, 503) for _, status, out in record.answers if out),
        "Requests that the spared replica left unanswered": len(record.unanswered[True]),
        "Memory grown by over a tenth": int(memory[6:, 1].max() > _MOST_GROWTH * memory[2:4, 1].max()),
    }
    print_table("Must be none", [{"": name, "Count": count} for name, count in faults.items()])
    print(*record.errors[:5], *[f"{job.kind}: {job.error}" for job in jobs if job.error][:5], sep="\n")
    return not any(faults.values())


def _memory_by_eighth(record: Record) -> np.ndarray:
    samples = np.array([[day, *(size / 2**20 for size in sizes)] for day, sizes in record.memory])
    return np.array([part.max(axis=0) for part in np.array_split(samples, 8)])


def _repeated_forecasts(issued: list, inputs: list) -> int:
    """Those made from the same revision as the one before, with no row having arrived in between."""
    arrivals = defaultdict(list)
    for row in inputs:
        arrivals[row.site].append(row.available_time)
    made = ((row.site, row.issue_time, forecasts.unpacked(row.packed).inputs.revision) for row in issued)
    return sum(
        (site, revision) == (next_site, next_revision) and not any(time < each <= next_time for each in arrivals[site])
        for (site, time, revision), (next_site, next_time, next_revision) in pairwise(made)
    )
