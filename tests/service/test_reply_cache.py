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


def test_an_entry_that_is_put_again_counts_once_and_a_third_makes_room():
    budget = ByteBudget(250_000)
    for key in ("first", "second", "second"):
        budget.put(key, key, 100_000)
    assert [budget.get(key) for key in ("first", "second")] == ["first", "second"]
    budget.put("third", "third", 100_000)
    assert sum(budget.get(key) == key for key in ("first", "second", "third")) == 2


def test_going_round_a_few_more_keys_than_fit_still_finds_most():
    budget, missed = ByteBudget(1000 * 100_000), []
    for key in [*range(1100)] * 6:
        missed.append(budget.get(key) is None)
        if missed[-1]:
            budget.put(key, True, 100_000)
    assert 100 <= sum(missed[-1100:]) < 300


def test_a_fleet_whose_replies_would_not_fit_has_them_all_kept():
    cache, sites = ReplyCache(mebibytes=1), [f"site-{number}" for number in range(100)]
    cache.refresh(lambda: dict.fromkeys(sites, 100))
    replies = {each: Reply.of(each.encode() * 5000, site=each, issue_time=100, expires_at=200) for each in sites}
    for site, reply in replies.items():
        cache.put((site, b""), reply)
    assert {site: cache.get((site, b""), 150) for site in sites} == replies
