"""What the store knows of the feeds. Showing it needs none of the code that reads files or trains."""

from app.service.context import Service
from app.store import feeds, watched_files
from app.store.feeds import Subscription


def list_subscriptions(service: Service) -> list[Subscription]:
    with service.database.reading() as connection:
        return list(feeds.subscriptions(connection).values())


def refused_files(service: Service) -> dict[str, str]:
    with service.database.reading() as connection:
        return {name: file.error for name, file in watched_files.everything(connection).items() if file.error}
