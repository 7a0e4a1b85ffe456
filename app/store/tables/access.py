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

api_keys = Table(
    "api_keys",
    metadata,
    Column("name", Text, primary_key=True),
    required("role", Text),
    Column("digest", Text, nullable=False, unique=True),  # the key's SHA-256, in hex
    required("created_at", BigInteger),
    Column("revoked_at", BigInteger),  # the row stays, so that the store goes on requiring keys
)
