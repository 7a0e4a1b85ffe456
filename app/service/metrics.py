"""What a server counts as it works: requests and jobs.

Each process counts in plain lists, and writes them once a second to a file of its own. A scrape adds up the files. That
of a worker which has died stays, so no total ever falls while the server runs.
"""

import os
import secrets
import shutil
import tempfile
import threading
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing import parent_process
from pathlib import Path
from typing import TypeAlias

import msgspec

Labels: TypeAlias = tuple[str, ...]  # the first names the family
Counts: TypeAlias = dict[Labels, list[float]]  # how many fell within each bound, how many beyond, and their seconds

BOUNDS = {"request": (0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0), "job": (0.1, 1.0, 10.0, 60.0, 600.0, 3600.0)}
_FOLDER = "SITECAST_COUNTS_FOLDER"  # how a server tells its workers; no setting
_WRITE_EVERY_SECONDS = 1.0
_counts: Counts = {}
_counting, _writing = threading.Lock(), threading.Lock()
_own_name = f"{secrets.token_hex(8)}.counts"  # a process id may be used again


def count_request(method: str, route: str, status: int, seconds: float) -> None:
    _count(("request", method, route, str(status)), seconds)


def count_job(kind: str, outcome: str, seconds: float) -> None:
    _count(("job", kind, outcome), seconds)


def _count(labels: Labels, seconds: float) -> None:
    bounds = BOUNDS[labels[0]]
    with _counting:
        counts = _counts.get(labels) or _counts.setdefault(labels, [0.0] * (len(bounds) + 2))
        counts[bisect_left(bounds, seconds)] += 1
        counts[-1] += seconds


@contextmanager
def shared_by_workers() -> Iterator[None]:
    """Around the run of a server with several workers, which then report one another's counts too."""
    with tempfile.TemporaryDirectory(prefix="sitecast-counts-", ignore_cleanup_errors=True) as folder:
        os.environ[_FOLDER] = folder
        try:
            yield
        finally:
            del os.environ[_FOLDER]


@contextmanager
def sharing_counts() -> Iterator[None]:
    """Around a worker's run."""
    stopping = threading.Event()

    def keep_writing() -> None:
        while not stopping.wait(_WRITE_EVERY_SECONDS):
            _write()

    threading.Thread(target=keep_writing, name="counts", daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
        _write()
        if _FOLDER in os.environ and (server := parent_process()) and not server.is_alive():  # it was killed
            shutil.rmtree(os.environ[_FOLDER], ignore_errors=True)


def totals() -> Counts:
    """Of all the server's workers, living or dead."""
    result = _write()
    for path in Path(os.environ[_FOLDER]).glob("*.counts") if _FOLDER in os.environ else ():
        if path.name != _own_name:
            for labels, counts in msgspec.msgpack.decode(path.read_bytes(), type=Counts).items():
                result[labels] = [a + b for a, b in zip(counts, result.get(labels, [0.0] * len(counts)), strict=True)]
    return result


def _write() -> Counts:
    with _writing:
        with _counting:
            own = {labels: list(counts) for labels, counts in _counts.items()}
        if folder := os.environ.get(_FOLDER):
            with suppress(OSError):  # on a full disk the others go on reporting the last that was written
                draft = Path(folder, _own_name).with_suffix(".draft")
                draft.write_bytes(msgspec.msgpack.encode(own))
                draft.replace(draft.with_name(_own_name))
        return own
