"""The registry."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Index, Table, Text, text

from app.store.tables.columns import metadata, required, serial, site

models = Table(
    "models",
    metadata,
    serial("serial"),
    Column("id", Text, nullable=False, unique=True),
    site(),  # none for a model shared between sites
    required("variable", Text),
    required("method", Text),
    required("status", Text),
    required("pinned", Boolean),
    required("trained_at", BigInteger),
    Column("promoted_at", BigInteger),
    required("window_start", BigInteger),
    required("window_end", BigInteger),
    Column("file", Text),
    Column("shared_id", Text),
    required("details", JSON),
    Index("ix_models_by_site", "site", "variable"),
    Index(
        "ix_models_one_active",
        "site",
        "variable",
        unique=True,
        sqlite_where=text("status = 'active'"),
        postgresql_where=text("status = 'active'"),
    ),
)
