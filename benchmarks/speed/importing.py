"""Real archives taken into a store, beside pandas reading the same files. Both have their modules loaded."""

import itertools
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from app.ingest.files.archive import files_in
from app.service import files, importing
from app.service.context import Service, open_service
from app.service.settings import Settings
from benchmarks.speed import importing_memory, posting
from benchmarks.speed.figures import Bench, Figure, side_by_side
from tests.support.postgres import running_cluster


def figures(bench: Bench) -> list[Figure]:
    with tempfile.TemporaryDirectory(dir=bench.folder) as folder, running_cluster() as cluster:
        on_sqlite = (f"sqlite:///{folder}/{number}.db" for number in itertools.count()).__next__
        france = bench.data / "france"
        _imports("", bench.data / "basque", on_sqlite, rounds=1)  # loads what either side loads on first use
        return [
            *_imports("france", france, on_sqlite, rounds=5, at_most=5),
            *_imports("france into PostgreSQL", france, cluster.new_database, rounds=3),
            *_imports("budva", bench.data / "budva", on_sqlite, rounds=3),
            *_imports("northwest, a run to each row", bench.data / "northwest", on_sqlite, rounds=1),
            *posting.figures({"SQLite": on_sqlite, "PostgreSQL": cluster.new_database}),
            *importing_memory.figures(bench),
        ]


def _imports(
    name: str, archive: Path, new_database: Callable[[], str], rounds: int, at_most: float | None = None
) -> list[Figure]:
    """Into a fresh store, and then into the same again."""

    def take_in(service: Service) -> None:
        importing.store(service, files.open_files([archive], known_sites=files.stored_sites(service)))

    with ExitStack() as opened:
        stores = [opened.enter_context(open_service(Settings(database_url=new_database()))) for _ in range(rounds)]
        fresh, filled = iter(stores), iter(stores)
        baseline, first, again = side_by_side(
            lambda: [pd.read_csv(path) for path in files_in([archive])[0]],
            lambda: take_in(next(fresh)),
            lambda: take_in(next(filled)),
            rounds=rounds,
        )
    return [
        Figure(f"Importing {name}", first, "pandas.read_csv", baseline, "s", at_most=at_most),
        Figure("The same again", again, "pandas.read_csv", baseline, "s"),
    ]
