from dataclasses import replace

import pytest

from app.store import sites
from app.weather.times import DAY
from tests.support.histories import NOW, SITE, history, run
from tests.support.stores import load, load_and_issue, state_of


@pytest.mark.parametrize(
    ("change", "due_at"),
    [({"longitude": 100.0}, NOW + 1), ({"timezone": "Asia/Seoul"}, NOW + 1), ({"name": "Another"}, NOW + DAY)],
)
def test_a_new_position_or_time_zone_has_a_site_retrained_and_a_new_name_does_not(service, change, due_at):
    load_and_issue(service, history(run(temperature=10)))
    with service.database.writing() as connection:
        sites.retrain_at(connection, SITE.id, NOW + DAY)
    load(service, history(site=replace(SITE, **change)))
    state = state_of(service, SITE.id)
    assert (state.issue_due_at, state.retrain_due_at) == (NOW, due_at)
