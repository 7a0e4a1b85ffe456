"""Model runs, observations, and what operators have declared about them."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, Table, Text

from app.store.tables.columns import metadata, required, serial, site

runs = Table(
    "runs",
    metadata,
    serial("id"),
    site(nullable=False),
    required("source", Text),
    required("init_time", BigInteger),
    required("available_time", BigInteger),
    required("last_valid_time", BigInteger),
    required("reconstructed", Boolean),
    required("stored_at", BigInteger),
    required("revision", Integer),
    required("packed", LargeBinary),
    Index("ix_runs_by_reach", "site", "last_valid_time", "available_time"),
)

observations = Table(
    "observations",
    metadata,
    site(primary_key=True),
    Column("valid_time", BigInteger, primary_key=True),
    Column("variable", Text, primary_key=True),
    Column("available_time", BigInteger, primary_key=True),
    Column("revision", Integer, primary_key=True),
    required("value", Double),
    required("stored_at", BigInteger),
    sqlite_with_rowid=False,
)

observed_variables = Table(
    "observed_variables",
    metadata,
    site(primary_key=True),
    Column("variable", Text, primary_key=True),
    Column("revision", Integer, primary_key=True),
    required("since", BigInteger),  # the earliest available_time; a new row marks an earlier one
)

declarations = Table(
    "declarations",
    metadata,
    Column("id", Text, primary_key=True),
    site(nullable=False),
    required("kind", Text),
    Column("subject", Text),  # the variable or the source; none means every variable
    required("start", BigInteger),
    Column("end", BigInteger),
    Column("variable", Text),  # that a source has shifted
    Column("amount", Double),
    required("note", Text),
    required("declared_at", BigInteger),
    required("revision", Integer),
    Column("withdrawn_at", BigInteger),
    Column("withdrawn_revision", Integer),
    Index("ix_declarations_by_site", "site"),
)
