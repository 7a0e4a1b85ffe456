"""Model files that are lost or corrupt, a model store that is away, and a full disk."""

import resource
from contextlib import contextmanager, suppress
from dataclasses import replace

import pytest

from app.service import managing
from app.service.issuing import issue_if_due
from app.store import sites
from app.store.model_files import ModelFiles
from app.weather.times import DAY, HOUR, MINUTE, iso
from tests.heat.stations import station
from tests.support.databases import on_postgresql, on_sqlite
from tests.support.faults import (
    family,
    finished,
    model_served,
    move_clocks,
    observe,
    replaying,
    retrain,
)
from tests.support.histories import MIDNIGHT, NOW, SITE
from tests.support.http import assert_problem, client_of
from tests.support.processes import eventually, serving
from tests.support.stores import load, rows_of, served, state_of, statuses, train


def file_of(service, model_id):
    return service.files.folder / managing.get_model(service, model_id).file


def call_for_a_forecast(service, site):
    service.clock.advance(1)
    with service.database.writing() as connection:
        sites.note_change(connection, site, service.clock.now())


def reissued(service, site):
    """By a process that has not loaded any model yet."""
    call_for_a_forecast(service, site)
    issue_if_due(replace(service, files=ModelFiles(service.files.folder)), site)
    reply = served(service, site)
    return reply["variables"]["temperature"]["model"], "model_unavailable" in reply["warnings"]


@contextmanager
def full_disk(process):
    """The kernel refuses every write beyond a file's first kilobyte. Unlike a small volume, that needs no privilege."""

    def limit(size):
        limits = resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY)
        resource.prlimit(process.pid, *limits)  # first, so that a child which starts meanwhile inherits it
        for each in family(process):
            with suppress(ProcessLookupError):
                resource.prlimit(each.pid, *limits)

    limit(1000)
    yield
    limit(resource.RLIM_INFINITY)


@pytest.fixture
def env(service):
    return replaying(service) | {"PYTHONDONTWRITEBYTECODE": "1"}  # Python would leave its own files cut short


@on_postgresql
@pytest.mark.parametrize("lost", [1, 2], ids=["previous version", "lower tier"])
def test_something_stands_in_for_a_damaged_model_until_training_has_replaced_it(service, valley, two_versions, lost):
    older, newer = two_versions
    file_of(service, newer).write_bytes(file_of(service, newer).read_bytes()[:-1])
    if lost == 2:
        file_of(service, older).unlink()
    call_for_a_forecast(service, valley)
    with serving(replaying(service)) as client:
        eventually(lambda: "model_unavailable" in client.get(f"/forecast/{valley}").json()["warnings"])
        temperature = client.get(f"/forecast/{valley}").json()["variables"]["temperature"]
        assert (temperature["tier"], temperature["model"]) == (("trained", older) if lost == 1 else ("bias", None))
        assert client.get(f"/explain/{valley}").json()["value"] == temperature["value"]

        move_clocks(service, service.clock.now() + HOUR)
        eventually(lambda: model_served(client) not in (older, None))
        assert "model_unavailable" not in client.get(f"/forecast/{valley}").json()["warnings"]


@on_sqlite
def test_a_version_that_was_rolled_back_from_never_stands_in(service, valley, two_versions):
    older, _ = two_versions
    service.clock.advance(1)
    managing.promote(service, older)
    file_of(service, older).unlink()
    assert reissued(service, valley) == (None, True)


@on_sqlite
def test_a_model_store_that_is_away_is_not_taken_for_damage(service, valley, two_versions, tmp_path):
    folder, before = service.files.folder, (statuses(service, valley), state_of(service, valley).retrain_due_at)
    folder.rename(tmp_path / "away")
    folder.write_text("not a folder")
    assert reissued(service, valley) == (None, True)
    assert (statuses(service, valley), state_of(service, valley).retrain_due_at) == before

    folder.unlink()
    (tmp_path / "away").rename(folder)
    service.clock.advance(10 * MINUTE)
    issue_if_due(service, valley)
    assert served(service, valley)["variables"]["temperature"]["model"] == two_versions[1]


@on_postgresql
def test_training_on_a_full_disk_fails_clearly_and_is_repeated_unasked(service, valley, two_versions, env):
    files = set(service.files.folder.iterdir())
    with serving(env) as client:
        move_clocks(service, service.clock.now() + DAY)
        eventually(lambda: client.get(f"/forecast/{valley}").json()["valid_time"][0] > iso(service.clock.now() + DAY))
        with full_disk(client.process):
            job = finished(client, retrain(client, valley))
            assert job["status"] == "failed"
            assert "SITECAST_MODELS_STORE" in job["error"]
            assert model_served(client) == two_versions[1]
            assert set(service.files.folder.iterdir()) == files
        move_clocks(service, state_of(service, valley).retrain_due_at)
        eventually(lambda: model_served(client) not in two_versions)


@on_sqlite
def test_a_full_disk_under_sqlite_refuses_writes_while_reads_go_on(service, mast, env):
    with serving(env) as client:
        with full_disk(client.process):
            assert_problem(observe(client, MIDNIGHT - HOUR), 503, "store_unavailable", "disk")
            assert_problem(client.post("/retrain", json={}), 503, "store_unavailable")
            assert client.get(f"/forecast/{mast}").is_success
            assert client.get("/sites").is_success
        assert observe(client, MIDNIGHT).is_success
        eventually(lambda: client.get(f"/forecast/{mast}").json()["inputs"]["last_observation"])
    assert [row.valid_time for row in rows_of(service, "observations")] == [MIDNIGHT]
    with service.database.reading() as connection:
        assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"


@on_sqlite
def test_the_previous_heat_model_stands_in_for_a_damaged_one(service, pool):
    load(service, station(120))
    service.clock.set(NOW - DAY)
    older = train(service, pool, SITE.id, "temperature_max").model
    service.clock.set(NOW)
    file_of(service, train(service, pool, SITE.id, "temperature_max").model).unlink()
    with client_of(service) as client:
        reply = client.get(f"/heat/{SITE.id}", params={"explain": False}).json()
    assert (reply["model"], reply["warnings"]) == (older, ["short_record", "model_unavailable"])
