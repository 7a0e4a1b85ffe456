"""What every use case needs: the store, the model files and the clock."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from typing import TypeAlias

from app.service.clock import Clock, ReplayClock
from app.service.cluster import Cluster
from app.service.reply_cache import ReplyCache
from app.service.settings import Settings
from app.store.database import Database
from app.store.migrating import migrate
from app.store.model_files import ModelFiles

Progress: TypeAlias = Callable[[str, int, int], None]  # what is being done, steps done, steps in all


def unobserved(activity: str, done: int, total: int) -> None:
    """Progress that nobody watches."""


@dataclass(frozen=True)
class Service:
    settings: Settings
    database: Database
    files: ModelFiles
    clock: Clock
    replies: ReplyCache = field(default_factory=ReplyCache)
    cluster: Cluster | None = None


@contextmanager
def open_service(settings: Settings) -> Iterator[Service]:
    with ExitStack() as opened:
        database = Database(settings.database_url)
        opened.callback(database.close)
        cluster = opened.enter_context(closing(Cluster(settings, database))) if settings.dask_address else None
        migrate(database)
        clock = ReplayClock(database, settings.now.timestamp(), settings.replay_speed) if settings.now else Clock()
        opened.callback(clock.close)
        files, replies = ModelFiles(settings.models_store), ReplyCache(settings.cache_mib)
        yield Service(settings, database, files, clock, replies, cluster)
