"""What the feed tests do again and again."""

from dataclasses import replace

from app.ingest.feeds.wishes import Wish
from app.service.feeds import client
from app.service.feeds.adding import subscribe
from app.service.feeds.locating import Choices, Locator
from app.service.settings import Settings
from app.store import feeds, inputs, sites
from tests.support.clock import at

NOW = at("2026-11-14T09:10Z")


def pause(seconds):
    client.time.sleep(seconds)


def with_settings(service, **changes):
    return replace(service, settings=Settings(**service.settings.model_dump() | changes))


def locate(service, wish, **choices):
    with client.open_client(service, pause) as opened:
        return Locator(service, opened, Choices(**choices)).subscription(Wish(wish) if isinstance(wish, str) else wish)


def add(service, *wishes, attended=False, **choices):
    """By default with one source and no history before today."""
    choices = {"days": 0, "sources": ["icon"]} | choices
    found = [locate(service, wish, **choices) for wish in wishes]
    subscribe(service, found, attended=attended)
    return found


def held(service, site_id="KJFK"):
    with service.database.reading() as connection:
        state = sites.get(connection, site_id)
        return inputs.load(connection, state.site, since=0, known_at=2**40, revision=state.revision)


def subscription_of(service, site_id="KJFK"):
    with service.database.reading() as connection:
        return feeds.subscriptions(connection)[site_id]


def column(run, name):
    return run.values[run.columns.index(name)]
