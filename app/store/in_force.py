"""Sites' last forecasts by given times. One query answers many readers, since a query costs far more than a row."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import JSON, BigInteger, Select, bindparam, cast, column, func, literal_column, select

from app.store.database import Connection
from app.store.tables.forecasts import forecasts
from app.store.tables.sites import sites


class InForce(NamedTuple):
    """A site's last forecast by some time. `packed` is None if it had none."""

    is_zone: bool
    issue_time: int | None
    packed: bytes | None


def in_force(connection: Connection, questions: Sequence[tuple[Collection[str], int]]) -> list[dict[str, InForce]]:
    """Each question is some sites and a time. A site that does not exist is left out of the answer."""
    asked = [
        (number, site_id, issued_by)
        for number, (site_ids, issued_by) in enumerate(questions)
        for site_id in site_ids
        if site_id.isprintable()
    ]
    answers: list[dict[str, InForce]] = [{} for _ in questions]
    for number, site_id, *found in connection.execute(_query(connection.dialect.name), {"asked": asked}).all():
        if found[0] is not None:
            answers[number][site_id] = InForce(*found)
    return answers


@cache
def _query(dialect: str) -> Select[*tuple[Any, ...]]:
    """What is asked comes as one JSON array, so that the statement is the same for any number of sites."""
    elements = func.json_array_elements if dialect == "postgresql" else func.json_each
    asked = elements(bindparam("asked", type_=JSON)).table_valued(column("value", JSON)).alias("asked")
    row = asked.c.value
    number, site_id, issued_by = row[0].as_integer(), row[1].as_string(), cast(row[2].as_string(), BigInteger)
    last = (
        select(forecasts)
        .where(forecasts.c.site == site_id, forecasts.c.issue_time <= issued_by)
        .order_by(forecasts.c.issue_time.desc())
        .limit(literal_column("1"))  # as a parameter, it would have PostgreSQL plan each query anew
    )
    # Subqueries go by the index, where a join might read a whole table.
    found = (
        select(sites.c.is_zone).where(sites.c.id == site_id, sites.c.deleted_at.is_(None)),
        last.with_only_columns(forecasts.c.issue_time),
        last.with_only_columns(forecasts.c.packed),
    )
    return select(number, site_id, *(each.scalar_subquery() for each in found)).select_from(asked)
