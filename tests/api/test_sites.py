from tests.support.http import assert_problem
from tests.support.stores import contents

FIELDS = {"latitude": 42.29, "longitude": 18.84, "timezone": "Europe/Podgorica"}


def test_a_site_is_added_read_and_changed(client):
    added = client.put("/sites/budva", json=FIELDS)
    assert (added.status_code, added.json()) == (201, FIELDS | {"site": "budva", "name": "budva", "elevation": None})
    changed = added.json() | {"name": "Будва", "elevation": 10}
    assert client.put("/sites/budva", json=changed).status_code == 200
    assert client.get("/sites").json() == [client.get("/sites/budva").json()] == [changed]


def test_a_bad_site_is_refused_by_its_field(service, client):
    for field, value in [("latitude", 91), ("longitude", None), ("timezone", "CEST"), ("height", 3), ("site", "other")]:
        assert_problem(client.put("/sites/budva", json=FIELDS | {field: value}), 422, "invalid_input", field)
    assert_problem(client.put("/sites/=1,2", json=FIELDS), 422, "invalid_input", "letters")
    assert_problem(client.put("/sites/budva"), 422, "invalid_input", "JSON object")
    assert not any(contents(service).values())


def test_a_deleted_site_is_gone_until_it_is_added_again(client, mast):
    site, forecast = client.get("/sites/mast").json(), client.get("/forecast/mast").json()
    assert client.delete("/sites/mast").status_code == 204
    assert client.get("/sites").json() == []
    for response in (client.get("/sites/mast"), client.get("/forecast/mast"), client.delete("/sites/mast")):
        assert_problem(response, 404, "not_found", "mast")
    assert client.put("/sites/mast", json=site).status_code == 201
    assert client.get("/forecast/mast").json() == forecast


def test_only_a_deleted_site_can_be_purged(service, client, mast):
    assert_problem(client.delete("/sites/mast?purge=true"), 409, "conflict", "Delete it first")
    client.delete("/sites/mast")
    assert client.delete("/sites/mast?purge=true").status_code == 204
    assert [name for name, rows in contents(service).items() if rows] == ["audit"]
    assert_problem(client.delete("/sites/mast?purge=true"), 404, "not_found")
