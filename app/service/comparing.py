"""Backtests of one or more methods on one archive, written as forecasts, as a report, or both."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import replace
from datetime import time
from functools import partial
from pathlib import Path

from app.ingest.batch import Batch
from app.learn.history import History
from app.learn.hourly_readings import NEVER
from app.learn.methods.registry import own_features
from app.service.backtest import Replayed, forecastable, replayed
from app.service.backtest_csv import csv_writer
from app.service.backtest_plan import Plan
from app.service.context import Progress, unobserved
from app.service.drafts import drafted
from app.verify.evidence import SiteEvidence
from app.verify.study import Study
from app.verify.verifier import USUAL_CUTOFF, Verifier
from app.weather.times import DAY, HOUR

REPORT_NAME = "index.html"


def compare(
    archive: Batch,
    plan: Plan,
    methods: Sequence[str],
    executor: Executor,
    *,
    out: Path | None = None,
    report: Path | None = None,
    title: str = "an archive",
    cutoff: time = USUAL_CUTOFF,
    progress: Progress = unobserved,
) -> dict[Path, int]:
    """The number of rows in each file of forecasts. The methods go site by site in step, so nothing piles up."""
    own_features(methods)
    methods, histories = list(dict.fromkeys(methods)), forecastable(archive)
    paths = {method: _path_of(out, method) if len(methods) > 1 else out for method in methods} if out else {}
    studied_site = max(histories.values(), key=_observations).site.id if report else ""

    def progress_of(method: str, activity: str, done: int, total: int) -> None:
        progress(f"{activity} ({method})" if len(methods) > 1 else activity, done, total)

    replays = [
        replayed(
            histories,
            list(archive.sites),
            replace(plan, method=each),
            executor,
            partial(progress_of, each),
            studied_site,
        )
        for each in methods
    ]
    rows, verifier = dict.fromkeys(paths.values(), 0), Verifier(methods, cutoff)
    studies: dict[str, dict[str, Study]] = defaultdict(dict)
    with ExitStack() as files:
        if report:
            draft = files.enter_context(drafted(report / REPORT_NAME, "--report"))
            report.mkdir(parents=True, exist_ok=True)
            draft.touch()  # so that a folder that cannot be written is known before the work, not after
        writers = {method: files.enter_context(csv_writer(path, plan.variables)) for method, path in paths.items()}
        for results in zip(*replays, strict=True):
            by_method = dict(zip(methods, results, strict=True))
            for method, each in by_method.items():
                studies[method] |= each.studies
                if out:
                    rows[paths[method]] += writers[method](each.history.site.id, each.predictions)
            if report:
                _score(verifier, by_method, plan.variables)
        if report:
            from app.verify.report import Report, page  # matplotlib is slow to import

            progress("Drawing the report", 0, 1)
            settings = _settings(plan, methods, histories, cutoff)
            content = Report(title, settings, archive.warnings, verifier.results(), studied_site, studies)
            draft.write_text(page(content), encoding="utf-8", errors="replace")
            progress("Drawing the report", 1, 1)
    return rows


def _path_of(out: Path, method: str) -> Path:
    """F.csv.gz becomes F-stack.csv.gz."""
    return out.parent / re.sub(r"(?=(\.csv)?(\.\w+)?$)", f"-{method}", out.name, count=1)


def _observations(history: History) -> int:
    return sum(len(each.value) for each in history.observations.values())


def _score(verifier: Verifier, by_method: dict[str, Replayed], variables: Sequence[str]) -> None:
    first = next(iter(by_method.values()))
    evidence = SiteEvidence(first.history, NEVER - 1)
    for name in first.predictions:
        if not variables or name in variables:
            verifier.add(evidence, name, {method: each.predictions for method, each in by_method.items()})


def _settings(plan: Plan, methods: Sequence[str], histories: Mapping[str, History], cutoff: time) -> dict[str, str]:
    has_vendor = any(run.is_benchmark for history in histories.values() for run in history.runs)
    return {
        "Methods": ", ".join(methods),
        "Sites": f"{len(histories):,}",
        "Retrained": f"every {plan.retrain_every / DAY:.4g} days",
        "Issued": f"every {plan.issue_every / HOUR:.4g} h" if plan.issue_every else "as each run arrives",
    } | ({"Daily cut-off": f"{cutoff:%H:%M} at the site"} if has_vendor else {})
