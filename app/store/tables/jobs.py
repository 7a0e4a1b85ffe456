"""Jobs, and the clock of a replay."""

from sqlalchemy import JSON, BigInteger, Column, Double, Index, Integer, Table, Text

from app.store.tables.columns import metadata, required, serial

jobs = Table(
    "jobs",
    metadata,
    serial("serial"),
    Column("id", Text, nullable=False, unique=True),
    Column("key", Text, unique=True),  # kind and slot, for a scheduled job
    required("kind", Text),
    required("request", JSON),
    required("status", Text),
    required("attempts", Integer),
    required("activity", Text),
    required("done", Integer),
    required("total", Integer),
    required("results", JSON),
    Column("error", Text),
    required("created_at", BigInteger),
    Column("finished_at", BigInteger),
    Column("leased_to", Text),
    Column("leased_until", Double),  # real time
    Column("actor", Text),  # who asked for it
    Index("ix_jobs_by_status", "status", "kind"),
)

replay_clock = Table(
    "replay_clock",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    required("stood_at", Double),
    required("real_time", Double),
)
