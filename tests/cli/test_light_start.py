"""Commands that only read load no heavy library, and wait for no writer."""

import subprocess
import sys

from alembic.script import ScriptDirectory

from app.service.context import open_service
from app.service.settings import Settings
from app.store.migrating import MIGRATIONS, newest_version
from tests.support.processes import environment

HEAVY = {"alembic", "matplotlib", "pandas", "psycopg", "pvlib", "pyarrow", "sklearn", "xgboost"}
READS = ("site list", "zone list", "model list", "key list", "audit", "status", "fleet", "forecast a", "explain a")
RUN = """
import contextlib, io, sys
from app.cli.main import cli
from app.errors import NotFound
for command in sys.argv[1:]:
    with contextlib.suppress(NotFound), contextlib.redirect_stdout(io.StringIO()):
        cli(command.split(), standalone_mode=False)
print(*sys.modules)
"""


def loaded_by(program, *arguments, env=None):
    done = subprocess.run([sys.executable, "-c", program, *arguments], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return {name.partition(".")[0] for name in done.stdout.split()}


def test_help_loads_no_library_of_the_work():
    assert not loaded_by(RUN, "--help") & {*HEAVY, "numpy", "pydantic", "sqlalchemy", "fastapi"}


def test_reading_loads_nothing_heavy_and_does_not_wait_for_a_writer(tmp_path):
    settings = Settings(database_url=f"sqlite:///{tmp_path}/sitecast.db?timeout=0.1", models_store=tmp_path / "models")
    with open_service(settings) as service, service.database.writing():
        loaded = loaded_by(RUN, *READS, env=environment(settings))
    assert "sqlalchemy" in loaded
    assert not loaded & HEAVY


def test_a_server_starts_without_the_libraries_of_training_and_plots():
    loaded = loaded_by("import sys, app.api.main; print(*sys.modules)")
    assert "fastapi" in loaded
    assert not loaded & {"alembic", "matplotlib", "sklearn", "xgboost"}


def test_the_newest_schema_is_known_by_its_file():
    assert newest_version() == ScriptDirectory(str(MIGRATIONS)).get_current_head(), "Number it, with --rev-id"
