"""Sites and what is chosen for them."""

from sqlalchemy import BigInteger, Column, Double, Integer, Table, Text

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
)

method_choices = Table(
    "method_choices",
    metadata,
    site(primary_key=True),
    Column("variable", Text, primary_key=True),
    required("method", Text),
)
