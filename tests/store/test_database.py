from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine, text

from app.errors import InvalidSetting, StoreUnavailable
from app.store import sites
from app.store.database import Database
from app.store.migrating import migrate
from app.store.tables import metadata
from tests.support.histories import SITE
from tests.support.stores import rows_of


def test_the_migrations_build_the_schema_that_the_code_expects(service):
    with service.database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_migrating_again_keeps_the_data(service):
    with service.database.writing() as connection:
        sites.put(connection, SITE)
    migrate(service.database)
    assert len(rows_of(service, "sites")) == 1


def test_the_schema_of_a_later_release_is_refused(service):
    with service.database.writing() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = 'later'"))
    with pytest.raises(InvalidSetting, match="Upgrade sitecast"):
        migrate(service.database)


def test_a_transaction_that_fails_stores_nothing(service):
    def fail():
        with service.database.writing() as connection:
            sites.put(connection, SITE)
            raise RuntimeError

    with pytest.raises(RuntimeError):
        fail()
    assert rows_of(service, "sites") == []


def test_a_reader_neither_waits_for_a_writer_nor_sees_its_work(service):
    with ThreadPoolExecutor(1) as other, service.database.writing() as connection:
        sites.put(connection, SITE)
        assert other.submit(rows_of, service, "sites").result(60) == []


@pytest.mark.parametrize("url", ["sitecast.db", "mysql:///sitecast", "sqlite://", "sqlite:///:memory:"])
def test_an_unusable_address_names_the_setting(url):
    with pytest.raises(InvalidSetting, match="SITECAST_DATABASE_URL"):
        Database(url)


def test_an_absent_server_is_reported_without_the_password(tmp_path):
    with pytest.raises(StoreUnavailable, match="SITECAST_DATABASE_URL") as raised:
        Database(f"postgresql://sitecast:hunter2@/sitecast?host={tmp_path}").check()
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("password", ["p@hunter2", "p@ss/hunter2", "p@ss:hunter2"])
def test_no_part_of_a_password_with_a_bare_at_sign_is_taken_for_the_host_and_shown(password):
    with pytest.raises(InvalidSetting, match="SITECAST_DATABASE_URL") as raised:
        Database(f"postgresql://sitecast:{password}@127.0.0.1/sitecast")
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("name", ["notes.txt", "absent/sitecast.db"])
def test_a_path_that_is_no_database_is_reported(tmp_path, name):
    (tmp_path / "notes.txt").write_text("These are not tables.\n" * 50)
    with closing(Database(f"sqlite:///{tmp_path / name}")) as database, pytest.raises(StoreUnavailable, match=name):
        migrate(database)


def test_running_out_of_connections_is_an_outage_and_not_a_fault(tmp_path):
    with closing(Database(f"sqlite:///{tmp_path}/sitecast.db")) as database, ExitStack() as held:
        database.engine = create_engine(database.engine.url, pool_size=1, max_overflow=0, pool_timeout=0.01)
        held.enter_context(database.reading())
        with pytest.raises(StoreUnavailable, match="busy"):
            database.check()
