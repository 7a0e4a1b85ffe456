"""The commands of docs/storage.md, as they stand there."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import psycopg
import pytest

from tests.schemas.sample import COAST
from tests.support.frozen import in_folder, opened, recorded, thawed
from tests.support.histories import history, run
from tests.support.processes import SITECAST, environment
from tests.support.processes import run as command
from tests.support.stores import contents, load, served

MANUAL = (Path(__file__).parents[2] / "docs/storage.md").read_text()


def follow(heading, folder, settings, **variables):
    commands = re.search(rf"### {heading}\n.*?```sh\n(.*?)```", MANUAL, re.DOTALL)[1]
    env = environment(settings) | variables | {"PATH": f"{SITECAST.parent}:{os.environ['PATH']}"}
    return subprocess.run(["sh", "-ec", commands], cwd=folder, env=env, check=True, stdout=subprocess.PIPE, text=True)


def whole_database(cluster, name):
    """A dump is of a database, where other tests make do with a schema."""
    url = cluster.new_database().partition("&options")[0]
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return url.replace("/postgres?", f"/{name}?")


@pytest.mark.parametrize(("database", "program"), [("SQLite", "sqlite3"), ("PostgreSQL", "pg_dump")])
def test_a_backup_of_a_store_in_use_is_restored_whole(request, tmp_path, database, program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    cluster = request.getfixturevalue("cluster") if database == "PostgreSQL" else None
    old, new = (in_folder(tmp_path / name, cluster and whole_database(cluster, name)) for name in ("lost", "found"))
    with thawed(old) as service:
        follow(f"Back up {database}", tmp_path / "lost", old)
        before, forecast, files = contents(service), served(service, COAST), service.files.sizes()
    (tmp_path / "lost/backup").rename(tmp_path / "found/backup")
    shutil.rmtree(tmp_path / "lost")
    follow(f"Restore {database}", tmp_path / "found", new)
    with opened(new) as service:
        assert (contents(service), served(service, COAST), service.files.sizes()) == (before, forecast, files)
        assert load(service, history(run(temperature=1))).runs == 1


def test_the_move_to_postgresql(cluster, tmp_path):
    old, new = in_folder(tmp_path), in_folder(tmp_path, cluster.new_database())
    with thawed(old) as before, opened(new) as after:
        printed = follow("From SQLite to PostgreSQL", tmp_path, old, POSTGRESQL=new.database_url).stdout
        assert f"{len(recorded()[1]['/models'])} model versions" in printed
        assert served(after, COAST) == served(before, COAST)
    refused = command("import", tmp_path / "moving", "--timezone", "UTC", env=environment(new), check=False)
    assert "takes only --site" in refused.stderr
