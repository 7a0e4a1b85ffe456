"""Jobs, and the clock of a replay."""

from sqlalchemy import JSON, BigInteger, Column, Double, ForeignKey, Index, Integer, Table, Text

from app.store.tables.columns import metadata, required, serial
from app.store.tables.sites import sites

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
    Column("error", Text),
    required("created_at", BigInteger),
    Column("finished_at", BigInteger),
    Column("leased_to", Text),
    Column("leased_until", Double),  # real time
    Column("actor", Text),  # who asked for it
    Index("ix_jobs_by_status", "status", "kind"),
)

job_results = Table(
    "job_results",
    metadata,
    serial("serial"),
    Column("job", Text, ForeignKey("jobs.id", ondelete="CASCADE"), nullable=False),
    required("result", JSON),
    Index("ix_job_results_by_job", "job"),
)

# What the scheduler asks of the sites.
Index("ix_sites_by_issue_due", sites.c.issue_due_at)
Index("ix_sites_by_retrain_due", sites.c.retrain_due_at)

replay_clock = Table(
    "replay_clock",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    required("stood_at", Double),
    required("real_time", Double),
)
