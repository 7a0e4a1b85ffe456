"""What the score job keeps: each site's live skill, and its threshold of heat."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, fields

from sqlalchemy import delete, func, select

from app.present.digest import HeatDay
from app.store import packing
from app.store.database import Connection, upsert
from app.store.tables.sites import sites
from app.store.tables.skill import scores, skill
from app.verify.live import Skill, Sums, skill_of


@dataclass(frozen=True)
class Score:
    scored_at: int
    heat_threshold: float | None
    threshold_at: int
    observed_heat: list[HeatDay]


def scored(connection: Connection) -> dict[str, Score]:
    return {
        site_id: Score(at, threshold, threshold_at, [HeatDay(**day) for day in heat])
        for site_id, at, threshold, threshold_at, heat in connection.execute(select(scores)).all()
    }


def everyone(connection: Connection, variables: Collection[str]) -> dict[str, dict[str, Skill]]:
    """By site and variable: these variables, and any other that is worse than raw."""
    result: dict[str, dict[str, Skill]] = defaultdict(dict)
    query = select(skill.c.site, skill.c.variable, *(skill.c[field.name] for field in fields(Skill)))
    for site_id, name, *values in connection.execute(
        query.where(skill.c.variable.in_(variables) | skill.c.worse_than_raw)
    ).all():
        result[site_id][name] = Skill(*values)
    return result


def pooled(connection: Connection) -> dict[str, Skill]:
    """By variable, over the cases of all sites together. Zones would count their members twice."""
    column = skill.c
    terms = column.rmse * column.rmse, column.raw_rmse * column.raw_rmse, column.bias, column.cover, column.flag_rate
    sums = (func.sum(term * column.cases) for term in (1, *terms))
    query = select(column.variable, func.max(column.days), *sums).join(sites)
    query = query.where(sites.c.deleted_at.is_(None), ~sites.c.is_zone)
    result = {}
    for name, days, cases, *totals in connection.execute(query.group_by(column.variable)):
        square, raw_square, bias, cover, flag_rate = (total / cases for total in totals)
        result[name] = Skill(days, cases, square**0.5, raw_square**0.5, bias, cover, flag_rate, worse_than_raw=False)
    return result


def days_of(connection: Connection, site_id: str) -> dict[str, dict[int, Sums]]:
    rows = connection.execute(select(skill.c.variable, skill.c.by_day).where(skill.c.site == site_id))
    return {name: packing.decode(by_day, dict[int, Sums]) for name, by_day in rows}


def put(connection: Connection, site_id: str, score: Score, days: Mapping[str, dict[int, Sums]]) -> None:
    statement = upsert(connection, scores).values(site=site_id, **asdict(score))
    connection.execute(statement.on_conflict_do_update(index_elements=["site"], set_=asdict(score)))
    connection.execute(delete(skill).where(skill.c.site == site_id))
    rows = [
        {"site": site_id, "variable": name, "by_day": packing.encode(by_day), **asdict(skill_of(by_day.values()))}
        for name, by_day in days.items()
        if by_day
    ]
    if rows:
        connection.execute(skill.insert(), rows)
