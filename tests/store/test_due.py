import random
from dataclasses import replace

from app.store import due, sites
from tests.support.histories import NOW, SITE


def test_the_latest_issues_are_followed_through_any_change(service):
    choices, followed, now = random.Random(0), due.LatestIssues(), NOW
    for _ in range(300):
        now += choices.choice([1, 3, 600])
        with service.database.writing() as connection:
            for site_id in choices.sample("abcdef", choices.randrange(3)):
                match choices.randrange(6):
                    case 0:
                        sites.hide(connection, site_id, now)
                    case 1 | 2:
                        sites.put(connection, replace(SITE, id=site_id))
                    case _:  # also one that took long to store
                        sites.note_issue(connection, site_id, issued_at=now - choices.choice([0, 99]), next_due_at=None)
            assert followed.read(connection) == sites.latest_issues(connection)


def test_a_new_forecast_does_not_have_the_whole_fleet_read_again(service, monkeypatch):
    followed = due.LatestIssues()
    with service.database.writing() as connection:
        for site_id in "ab":
            sites.put(connection, replace(SITE, id=site_id))
        followed.read(connection)
        monkeypatch.delattr(sites, "latest_issues")
        sites.note_issue(connection, "a", issued_at=NOW, next_due_at=None)
        assert followed.read(connection) == {"a": NOW, "b": None}
