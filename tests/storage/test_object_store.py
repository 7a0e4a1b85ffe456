import os
import secrets
import socket
from datetime import timedelta

import pytest

from app.errors import InvalidSetting, ModelFileDamaged, StoreUnavailable
from app.service.export_reading import restore
from app.service.settings import Settings, read_settings
from app.store import objects
from app.store.model_files import ModelFiles, name_of
from app.weather.times import iso
from tests.schemas.sample import COAST
from tests.support.frozen import opened
from tests.support.processes import environment, free_port, run
from tests.support.s3 import KEY_ID, SECRET, client_settings, running_s3
from tests.support.stores import rows_of, served


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    with running_s3(tmp_path_factory.mktemp("s3"), "models") as running:
        yield running


@pytest.fixture
def point_at(monkeypatch):
    def point(port, **changes):
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            monkeypatch.delenv(name)
        for name, value in (client_settings(port) | changes).items():
            monkeypatch.setenv(name, value)

    return point


@pytest.fixture
def bucket(port, point_at):
    point_at(port)
    return f"s3://models/{secrets.token_hex(4)}"


@pytest.fixture(params=["folder", "s3"])
def location(request, tmp_path):
    return request.getfixturevalue("bucket") if request.param == "s3" else tmp_path / "my #1 100% modèles"


def test_files_are_written_listed_mended_and_removed(location):
    files = ModelFiles(location)
    assert files.sizes() == {}
    name = files.write(b"weights")
    assert (ModelFiles(location).read(name), files.sizes()) == (b"weights", {name: 7})
    assert abs(files.age(name)) < 3600
    objects.Objects(location).put(name, b"rot")
    with pytest.raises(ModelFileDamaged, match="hash"):
        files.read(name)
    assert files.read(files.write(b"weights")) == b"weights"
    for _ in range(2):
        files.remove(name)
    assert files.age(name) == 0
    with pytest.raises(ModelFileDamaged, match="missing"):
        files.read(name)


def test_missing_files_are_found_without_listing_a_whole_bucket(location, monkeypatch):
    files = ModelFiles(location)
    names = sorted(files.write(bytes([number])) for number in range(6))
    for name in (names[1], names[5]):
        files.remove(name)
    assert files.missing(names) == {names[1], names[5]}
    monkeypatch.setattr(objects, "_MOST_LISTED", 2)
    assert files.missing(names) == ({names[1]} if isinstance(location, str) else {names[1], names[5]})


def test_commands_import_train_and_export_with_the_models_in_a_bucket(bucket, whole_export, tmp_path):
    settings = Settings(database_url=f"sqlite:///{tmp_path}/sitecast.db", models_store=bucket)
    with opened(settings) as service:
        restore(service, whole_export, [COAST])
        before = served(service, COAST)["variables"]["temperature"]["model"]
        env = environment(settings, now=iso(service.clock.now() + 60))
        run("train", COAST, "--variables", "temperature", env=env, cwd=tmp_path)
        service.clock.advance(900)
        after = served(service, COAST)["variables"]["temperature"]
        assert (after["tier"], after["model"] != before) == ("trained", True)
        assert run("export", "copy", env=env, cwd=tmp_path).stdout.startswith("Exported 1 site to copy")
        cited = {row.file for row in rows_of(service, "models")}
        assert set(service.files.sizes()) == {each.name for each in tmp_path.rglob("*.model")} == cited


def assert_outage(location, cause, of_a_write=None):
    for attempt, given in ((ModelFiles.read, name_of(b"")), (ModelFiles.write, b""), (ModelFiles.missing, [])):
        expected = of_a_write if of_a_write and attempt is ModelFiles.write else cause
        with pytest.raises(StoreUnavailable, match=f"{expected}.*SITECAST_MODELS_STORE") as raised:
            attempt(ModelFiles(location), given)
        assert not any(secret in str(raised.value) for secret in (KEY_ID, SECRET))


def test_a_wrong_key_or_bucket_is_not_taken_for_a_damaged_file(port, point_at):
    point_at(port)
    assert_outage("s3://absent", "NoSuchBucket", of_a_write="AccessDenied")  # SeaweedFS would make the bucket
    point_at(port, AWS_SECRET_ACCESS_KEY="wrong")
    assert_outage("s3://models", "SignatureDoesNotMatch")


def test_nor_is_a_server_that_is_down_or_silent(point_at, monkeypatch):
    point_at(free_port())
    assert_outage("s3://models", "Connection refused")
    monkeypatch.setattr(objects, "_ANSWER_WITHIN", timedelta(seconds=0.2))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        point_at(silent.getsockname()[1])
        assert_outage("s3://models", "TimedOut")


@pytest.mark.parametrize("url", ["s3://id:hunter2@bucket", "az://c?sig=hunter2", "ftp://hunter2", "s3://b/../hunter2"])
def test_a_url_that_could_hold_a_secret_is_refused_without_being_shown(monkeypatch, url):
    monkeypatch.setenv("SITECAST_MODELS_STORE", url)
    with pytest.raises(InvalidSetting, match="SITECAST_MODELS_STORE") as raised:
        read_settings()
    assert "hunter2" not in str(raised.value)


def test_only_a_draft_that_was_left_long_ago_is_removed(tmp_path):
    files = ModelFiles(tmp_path)
    name = files.write(b"weights")
    for draft in (f"{name}#1", f"{name}#2"):
        (tmp_path / draft).touch()
    for old in (name, f"{name}#1"):
        os.utime(tmp_path / old, (0, 0))
    files.remove_drafts()
    assert sorted(each.name for each in tmp_path.iterdir()) == [name, f"{name}#2"]
