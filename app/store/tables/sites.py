"""Sites, what is chosen for them, and zones."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, Table, Text, false

from app.store.tables.columns import metadata, required, site

sites = Table(
    "sites",
    metadata,
    Column("id", Text, primary_key=True),
    required("name", Text),
    required("latitude", Double),
    required("longitude", Double),
    Column("elevation", Double),
    required("timezone", Text),
    required("revision", Integer),  # counts the changes to its inputs and models
    Column("issued_at", BigInteger),
    Column("issue_due_at", BigInteger),
    Column("retrain_due_at", BigInteger),
    Column("deleted_at", BigInteger),
    Column("is_zone", Boolean, nullable=False, server_default=false()),
    Column("issue_pause", Integer),  # seconds that a zone rests after an issue, however many members issue meanwhile
)

method_choices = Table(
    "method_choices",
    metadata,
    site(primary_key=True),
    Column("variable", Text, primary_key=True),
    required("method", Text),
)

zone_weights = Table(
    "zone_weights",
    metadata,
    site(primary_key=True),  # the zone
    Column("valid_from", BigInteger, primary_key=True),
    Column("member", Text, primary_key=True),  # no foreign key: a member that is erased must still be missed
    required("weight", Double),
    Index("ix_zone_weights_by_member", "member"),
)
