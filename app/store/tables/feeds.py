"""The state of the feeds."""

from sqlalchemy import JSON, BigInteger, Column, Double, Table, Text

from app.store.tables.columns import metadata, required, site

feeds = Table(
    "feeds",
    metadata,
    site(primary_key=True),
    Column("station", Text),
    required("sources", JSON),
    required("extras", JSON),
    required("history_from", BigInteger),
    required("whole_runs_from", BigInteger),
    required("fetched", JSON),
    required("put_off", JSON),
    required("faults", JSON),
    required("attended_until", Double),  # real time
)

feed_usage = Table(
    "feed_usage",
    metadata,
    Column("provider", Text, primary_key=True),
    required("usage", JSON),
)

watched_files = Table(
    "watched_files",
    metadata,
    Column("path", Text, primary_key=True),
    required("version", Text),
    required("first_seen", Double),  # real time
    Column("read_again_at", Double),  # real time
    Column("error", Text),
)
