"""What the tables have in common."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    ForeignKey,
    Integer,
    MetaData,
    Text,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
    }
)


def serial(name: str) -> Column[int]:
    return Column(name, BigInteger().with_variant(Integer, "sqlite"), primary_key=True)


def site(**options: Any) -> Column[str]:
    return Column("site", Text, ForeignKey("sites.id", ondelete="CASCADE"), **options)


def required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)
