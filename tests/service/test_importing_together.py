"""An import beside other writers, and one of more sites than are handled at a time."""

from dataclasses import replace

import pytest

from app.service import importing
from app.store import inputs
from app.weather.times import DAY
from tests.support.histories import MIDNIGHT, SITE, batch_of, history, readings


def observed(value, site_id=SITE.id):
    return replace(history(temperature=readings([MIDNIGHT - DAY], [value])), site=replace(SITE, id=site_id))


def held(service, site_id=SITE.id):
    with service.database.reading() as connection:
        return inputs.everything(connection, replace(SITE, id=site_id)).observations["temperature"]


@pytest.mark.parametrize(("other", "stored", "values"), [(10, 0, [10]), (11, 1, [11, 10])])
def test_what_is_written_while_an_import_compares_is_taken_into_account(service, other, stored, values):
    def meanwhile(activity, done, total):
        if activity.startswith("Comparing"):
            importing.store(service, batch_of(observed(other)))

    assert importing.store(service, batch_of(observed(10)), progress=meanwhile).observations == stored
    assert held(service).value.tolist() == values


def test_repeating_an_import_does_not_wait_for_a_writer(service):
    importing.store(service, batch_of(observed(10)))
    with service.database.writing():
        assert importing.store(service, batch_of(observed(10))) == importing.Stored()


def test_a_failure_in_a_later_group_of_sites_stores_none(service, monkeypatch):
    def fail(activity, done, total):
        if activity.startswith("Storing") and done == total:
            raise KeyboardInterrupt

    monkeypatch.setattr("app.store.intake.MOST_SITES", 2)
    batch = batch_of(*(observed(number, f"s{number}") for number in range(5)))
    with pytest.raises(KeyboardInterrupt):
        importing.store(service, batch, progress=fail)
    assert importing.store(service, batch) == importing.Stored(sites=5, observations=5)
    assert [held(service, f"s{number}").value.item() for number in range(5)] == [0, 1, 2, 3, 4]
