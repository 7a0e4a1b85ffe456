"""What runs on a Dask worker, and the envelope in which it gets there."""

import hashlib
import io
import pickle
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from app.errors import ClusterUnavailable, SitecastError
from app.service.pool import use_one_thread
from app.store.database import Database
from app.store.identity import identity
from app.store.parcels import Parcels

_SHAPING_RESULTS = ("numpy", "scipy", "scikit-learn", "xgboost", "xgboost-cpu", "pandas", "pvlib", "jax")
_this_thread = threading.local()


@dataclass(frozen=True)
class Store:
    """What a worker must find, if it sees the store that the sender does."""

    database_url: str
    identity: object
    models_store: Path | str
    parcel: str


def sealed(function: Callable[..., Any], *arguments: object) -> io.BytesIO:
    """`pickle.load` of it makes the call. So the scheduler needs no sitecast, and no log can quote an argument."""
    envelope = io.BytesIO()
    _WithoutKeys(envelope).dump(_Call(function, arguments))
    envelope.seek(0)
    return envelope


@dataclass(frozen=True)
class _Call:
    function: Callable[..., Any]
    arguments: tuple[object, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return self.function, self.arguments


class _WithoutKeys(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        return (SecretStr, ("",)) if isinstance(value, SecretStr) else NotImplemented  # no task calls a feed


def run(task: Callable[[], object]) -> bytes:
    """The pickled result and error. Any error that Dask itself reports is then the cluster's, and not the task's."""
    if not hasattr(_this_thread, "is_limited"):  # OpenMP keeps a limit for each thread
        use_one_thread()
        _this_thread.is_limited = True
    try:
        return pickle.dumps((task(), None))
    except Exception as error:
        if not isinstance(error, SitecastError):
            error.add_note(f"On a worker:\n{traceback.format_exc()}")
        return pickle.dumps((None, error))


@cache
def release() -> dict[str, str]:
    """Builds may differ under one version number, so sitecast is known by its source."""
    source = b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    libraries = {name: found.version for name in _SHAPING_RESULTS for found in distributions(name=name)}
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return {"sitecast": f"build {hashlib.sha256(source).hexdigest()[:12]}", "Python": python, **libraries}


def examine(wanted: dict[str, str], store: Store | None) -> float:
    """Raises if this worker would not give the sender's results. Returns its time."""
    for name, version in wanted.items():
        if (own := release().get(name, "missing")) != version:
            raise ClusterUnavailable(f"Its {name} is {own}, not {version}. Install the same everywhere.")
    if store:
        with closing(Database(store.database_url)) as database:
            if identity(database) != store.identity:
                raise ClusterUnavailable(
                    f"It does not see the same database at {database.name}. Use PostgreSQL, by a name that all know."
                )
        Parcels(store.models_store).open(store.parcel, str)
    return time.time()
