"""Who may do what, and who did."""

from sqlalchemy import JSON, BigInteger, Column, Table, Text

from app.store.tables.columns import metadata, required, serial

audit = Table(
    "audit",
    metadata,
    serial("serial"),
    required("at", BigInteger),
    required("actor", Text),
    required("action", Text),
    Column("site", Text),  # no foreign key: the record outlives the site
    required("details", JSON),
)
