"""A measurement beside its baseline, and the timing that the parts share."""

import os
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

SITECAST = str(Path(sys.executable).with_name("sitecast"))


@dataclass(frozen=True)
class Bench:
    """What a part is given."""

    folder: Path  # for stores and other things that are slow to make, which later runs use again
    data: Path  # the real archives
    sites: int


@dataclass(frozen=True)
class Figure:
    work: str
    ours: float
    baseline_name: str
    baseline: float
    unit: str
    at_least: float | None = None  # the goal, for ours / baseline
    at_most: float | None = None

    def row(self) -> dict[str, object]:
        ratio = self.ours / self.baseline
        goal = f"at least {self.at_least:g}" if self.at_least else f"at most {self.at_most:g}" if self.at_most else ""
        met = (self.at_least or 0) <= ratio <= (self.at_most or ratio)
        return {
            "Work": self.work,
            "sitecast": f"{_short(self.ours)} {self.unit}",
            "Baseline": f"{self.baseline_name}: {_short(self.baseline)}",
            "Ratio": _short(ratio),
            "Goal": goal if met else f"{goal}: **missed**",
        }


def _short(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def side_by_side(*works: Callable[[], object], rounds: int = 3) -> list[float]:
    """Each one's median seconds. They take turns, so that a busy spell of the machine hits them alike."""
    seconds: list[list[float]] = [[] for _ in works]
    for _ in range(rounds):
        for work, taken in zip(works, seconds, strict=True):
            start = time.perf_counter()
            work()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken) for taken in seconds]


def environment(**settings: object) -> dict[str, str]:
    """This process's environment, with these settings of sitecast and no others."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("SITECAST_")}
    return inherited | {f"SITECAST_{name.upper()}": str(value) for name, value in settings.items()}
