"""Which databases a test runs on: both, unless its mark or its module or folder says otherwise."""

import pytest


def new_database(request, kind, folder):
    """The URL of an empty one."""
    if kind == "sqlite":
        return f"sqlite:///{folder}/sitecast.db"
    return request.getfixturevalue("cluster").new_database()


def _database_url(request, tmp_path):
    return new_database(request, getattr(request, "param", "sqlite"), tmp_path)


def _on(*kinds):
    return pytest.mark.parametrize("database_url", kinds, indirect=True)


# Fixtures, to be named `database_url`.
both_unless_marked = pytest.fixture(_database_url, params=["sqlite", "postgresql"])
sqlite_unless_marked = pytest.fixture(_database_url)

on_sqlite, on_postgresql, on_both_databases = _on("sqlite"), _on("postgresql"), _on("sqlite", "postgresql")
