"""Load on a server on this machine, from wrk: one thread and 16 connections, each asking again as soon as it can."""

import json
import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import httpx

_SCRIPT = Path(__file__).with_suffix(".lua")


@dataclass(frozen=True)
class Served:
    per_second: float
    p99_ms: float


@dataclass(frozen=True)
class Load:
    server: httpx.Client  # from `answering`
    paths: Sequence[str]  # asked for in turn
    body: str | None = None  # JSON to POST

    def run(self, seconds: int) -> Served:
        """Every reply must have succeeded."""
        command = ["wrk", "-t1", "-c16", f"-d{seconds}s", "--timeout=30s", f"--script={_SCRIPT}"]
        command += ["--header=Content-Type: application/json"] if self.body else []
        command += [f"--header=Authorization: {key}" for key in self.server.headers.get_list("authorization")]
        command += [str(self.server.base_url), "--"]
        with tempfile.TemporaryDirectory() as folder:
            for number, text in enumerate(filter(None, ["\n".join(self.paths), self.body])):
                command.append(f"{folder}/{number}")
                Path(command[-1]).write_text(text)
            printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        summary = json.loads(printed.splitlines()[-1])
        requests = summary["requests"]
        assert not summary["failed"], f"{summary['failed']} of {requests} requests like {self.paths[0]} failed"
        return Served(requests / summary["seconds"], summary["p99_ms"])


def rates(loads: dict[str, Load], seconds: int = 2, rounds: int = 3) -> dict[str, float]:
    """Each one's median requests a second. They take turns, so that a busy spell of the machine hits them alike."""
    taken = [{name: load.run(seconds).per_second for name, load in loads.items()} for _ in range(rounds)]
    return {name: statistics.median(each[name] for each in taken) for name in loads}
