"""Where a site came from, and how far retention has come with it."""

from sqlalchemy import JSON, BigInteger, Table, Text

from app.store.tables.columns import metadata, required, site

restored = Table(
    "restored",
    metadata,
    site(primary_key=True),
    required("export", Text),  # the hash of its manifest
)

retention_marks = Table(
    "retention_marks",
    metadata,
    site(primary_key=True),
    required("thinned_until", BigInteger),  # forecasts issued up to here have lost their causes
    required("read_until", BigInteger),  # and those up to here are counted in last_used
    required("last_used", JSON),  # by model id, the last issue_time that it served
)
