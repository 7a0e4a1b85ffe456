import pytest

from app.errors import StoreUnavailable
from app.service import reply_cache
from app.service.byte_budget import ByteBudget
from app.service.reply_cache import PATIENCE_SECONDS, Reply, ReplyCache

KEY = ("/forecast/mast", b"")
REPLY = Reply.of(b"0123456789", site="mast", issue_time=100, expires_at=200)


@pytest.fixture
def real_time(monkeypatch):
    seconds = [0.0]
    monkeypatch.setattr(reply_cache, "monotonic", lambda: seconds[0])
    return seconds


@pytest.fixture
def cache(real_time):
    cache = ReplyCache()
    cache.refresh(lambda: {"mast": 100})
    cache.put(KEY, REPLY)
    return cache


def test_a_reply_is_kept_until_it_expires(cache):
    assert (cache.get(KEY, 199), cache.get(KEY, 200)) == (REPLY, None)


@pytest.mark.parametrize("latest_issues", [{"mast": 150}, {}])
def test_a_newer_forecast_or_a_deletion_elsewhere_ends_it(cache, latest_issues):
    cache.refresh(lambda: latest_issues)
    assert cache.get(KEY, 150) is None


def test_a_failed_refresh_starts_an_outage_and_a_good_one_ends_it(cache):
    def fail():
        raise StoreUnavailable("down")

    with pytest.raises(StoreUnavailable):
        cache.refresh(fail)
    assert (cache.store_is_down, cache.get(KEY, 150)) == (True, None)
    cache.refresh(lambda: {"mast": 100})
    assert (cache.store_is_down, cache.get(KEY, 150)) == (False, REPLY)


def test_a_refresh_that_hangs_is_an_outage_too(cache, real_time):
    seen = []

    def hang():
        for _ in range(2):
            real_time[0] += 0.6 * PATIENCE_SECONDS
            seen.append((cache.store_is_down, cache.get(KEY, 150)))
        return {"mast": 100}

    cache.refresh(hang)
    assert seen == [(False, REPLY), (True, None)]


def test_the_oldest_entries_make_room():
    budget = ByteBudget(250_000)
    for key in ("first", "second", "second", "third"):
        budget.put(key, key, 100_000)
    assert [budget.get(key) for key in ("first", "second", "third")] == [None, "second", "third"]
