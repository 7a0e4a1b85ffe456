"""The peak memory of `import` and `backtest`, on copies of france's sites and on ten times as many."""

import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.speed.figures import SITECAST, Bench, Figure, environment

_COPIES, _UNTIL = 3, "2014-09"
_QUICKLY = "--out out.csv --variables temperature --method blend --retrain-every 180d --issue-every 7d"
# A process starts out with its parent's peak, so a small one stands between.
_PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def figures(bench: Bench) -> list[Figure]:
    with tempfile.TemporaryDirectory(dir=bench.folder) as folder:
        few, many = (_peaks(bench.data / "france", Path(folder, str(n)), n) for n in (_COPIES, 10 * _COPIES))
    return [
        Figure(
            f"Peak memory of {command}, {70 * _COPIES} sites",
            many[command],
            f"{7 * _COPIES} sites",
            peak,
            "MB",
            at_most=1.2,
        )
        for command, peak in few.items()
    ]


def _peaks(original: Path, folder: Path, copies: int) -> dict[str, float]:
    """Of the command's largest process."""
    folder.mkdir()
    for name in ("sites.csv", "nwp.csv.gz", "observations.csv.gz"):
        _copy(original / name, folder / name.removesuffix(".gz"), copies)
    commands = {"import": [], "backtest": _QUICKLY.split()}
    return {command: _peak(folder, command, ".", *options) for command, options in commands.items()}


def _copy(original: Path, copy: Path, copies: int) -> None:
    """In order of time, which scatters each site's rows over the whole file."""
    rows = pd.read_csv(original, dtype="str")
    rows = rows[rows["valid_time"] < _UNTIL] if "valid_time" in rows else rows
    rows = pd.concat([rows.assign(site=rows["site"] + f"-{number}") for number in range(copies)], ignore_index=True)
    table = pa.Table.from_pandas(rows, preserve_index=False)
    table = table.sort_by("valid_time") if "valid_time" in rows else table
    pyarrow.csv.write_csv(table, copy, pyarrow.csv.WriteOptions(quoting_style="none"))


def _peak(folder: Path, *arguments: str) -> float:
    command = [sys.executable, "-c", _PEAK, SITECAST, *arguments]
    return int(subprocess.check_output(command, cwd=folder, env=environment())) * 1024 / 1e6
