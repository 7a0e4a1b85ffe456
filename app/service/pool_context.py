"""What a task needs in a pool's process. A task is a top-level function of the settings, so it can run anywhere."""

from dataclasses import replace
from functools import lru_cache

from app.service.clock import Clock
from app.service.context import Service
from app.service.settings import Settings
from app.store.database import Database
from app.store.model_files import ModelFiles


class _NoClock(Clock):
    def exact(self) -> float:
        raise RuntimeError("A task is told the time, or given a clock: this process cannot know of a replay.")


def service_of(settings: Settings, clock: Clock | None = None) -> Service:
    """Connections and loaded models last from one task to the next."""
    return replace(_opened(settings), clock=clock) if clock else _opened(settings)


@lru_cache(maxsize=1)
def _opened(settings: Settings) -> Service:
    return Service(settings, Database(settings.database_url), ModelFiles(settings.models_store), _NoClock())
