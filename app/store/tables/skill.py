"""How the sites are doing. All of it is derived from other tables, and is made again if it is lost."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Integer, LargeBinary, Table, Text

from app.store.tables.columns import metadata, required, site

digests = Table(
    "digests",
    metadata,
    site(primary_key=True),
    required("issue_time", BigInteger),
    required("packed", LargeBinary),
)

scores = Table(
    "scores",
    metadata,
    site(primary_key=True),
    required("scored_at", BigInteger),
    Column("heat_threshold", Double),
    required("threshold_at", BigInteger),
    required("observed_heat", JSON),  # the days ahead, at a site without model input
)

skill = Table(
    "skill",
    metadata,
    site(primary_key=True),
    Column("variable", Text, primary_key=True),
    required("days", Integer),
    required("cases", Integer),
    *(required(name, Double) for name in ("rmse", "raw_rmse", "bias", "cover", "flag_rate")),
    required("worse_than_raw", Boolean),
    required("by_day", LargeBinary),
)
