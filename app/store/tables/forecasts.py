"""Forecasts."""

from sqlalchemy import BigInteger, Column, LargeBinary, Table

from app.store.tables.columns import metadata, required, site

forecasts = Table(
    "forecasts",
    metadata,
    site(primary_key=True),
    Column("issue_time", BigInteger, primary_key=True),
    required("packed", LargeBinary),
)
