"""Forecasts: those that were issued, and apart from them those that a replay made afterwards."""

from sqlalchemy import BigInteger, Column, LargeBinary, Table

from app.store.tables.columns import metadata, required, site


def _by_issue_time(name: str) -> Table:
    return Table(
        name,
        metadata,
        site(primary_key=True),
        Column("issue_time", BigInteger, primary_key=True),
        required("packed", LargeBinary),
    )


forecasts = _by_issue_time("forecasts")
hindcasts = _by_issue_time("hindcasts")
