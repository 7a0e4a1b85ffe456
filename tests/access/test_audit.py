from app.service import auditing
from app.weather.times import iso
from tests.support.access import new_key
from tests.support.histories import NOW
from tests.support.http import assert_problem
from tests.support.stores import rows_of


def test_each_step_of_a_deletion_is_recorded_with_its_key_and_outlives_the_site(service, client):
    ana, ben = new_key(service, "admin", "ana"), new_key(service, "admin", "ben")
    assert_problem(client.delete("/sites/mast?purge=true", headers=ana), 409, "conflict")
    assert client.delete("/sites/mast", headers=ana).status_code == 204
    assert_problem(client.delete("/sites/mast", headers=ana), 404, "not_found")
    assert rows_of(service, "runs")
    service.clock.advance(60)
    assert client.delete("/sites/mast?purge=true", headers=ben).status_code == 204
    assert not rows_of(service, "runs")

    def trail(**query):
        return [(each["actor"], each["action"]) for each in client.get("/audit", params=query, headers=ana).json()]

    deleted, purged = ("key:ana", "delete_site"), ("key:ben", "purge_site")
    assert trail(site="mast") == trail(limit=2) == [purged, deleted]
    assert trail(actor="key:ben") == trail(action="purge_site") == trail(start=iso(NOW + 1)) == [purged]
    assert trail(before=4, limit=1) == trail(end=iso(NOW), site="mast") == [deleted]
    assert trail(site="\0") == []


def test_a_change_that_cannot_be_recorded_is_not_made(client, monkeypatch):
    monkeypatch.setattr(auditing, "record", None)
    assert client.delete("/sites/mast").status_code == 500
    assert client.get("/sites/mast", headers={"connection": "close"}).is_success


def test_a_job_remembers_the_key_that_asked_for_it(service, client):
    assert client.post("/retrain", headers=new_key(service, "admin", "ana")).json()["actor"] == "key:ana"
