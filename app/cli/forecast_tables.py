"""Forecasts and explanations as tables for a person to read."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from math import isnan
from typing import Any

import typer

from app.cli.running import plain, show_table
from app.present.sentences import digits_for
from app.present.series import REASON_NAMES, Series
from app.present.stamps import stamp, stamps
from app.present.table import Steps, Table

_FINE_DIGITS = {"in": 2, "inHg": 2}
_MOST_IN_FULL = 2  # variables, beyond which only the first shows its range
_MOST_PARTS = 20
_FOR_PROGRAMS = ("wind_u", "wind_v")  # a person reads speed and direction


def show_forecast(table: Table) -> None:
    site, timezone = table.forecast.site, table.timezone
    title = site.id if site.name in ("", site.id) else f"{site.name} ({site.id})"
    typer.echo(f"{plain(title)}, issued {time_text(stamp(table.forecast.issue_time, timezone))}, times in {timezone}")
    hourly, by_day = table.steps.variables, table.options.resolution == "1d"
    if not table.options.variables:
        asked = {each.variable for each in table.options.thresholds}
        hourly = {name: each for name, each in hourly.items() if name in asked or not name.startswith(_FOR_PROGRAMS)}
    if hourly:
        _show_steps(replace(table.steps, variables=hourly), site.timezone if by_day else timezone)
    if table.daily.variables:
        _show_steps(table.daily, site.timezone)
    typer.echo()
    show_warnings(table.warnings)


def _show_steps(steps: Steps, timezone: str) -> None:
    by_day = steps.hours_in_day is not None
    times = [time_text(each, by_day=by_day) for each in stamps(steps.valid_time, timezone)]
    columns = [["", "", *times]]
    for index, (name, series) in enumerate(steps.variables.items()):
        columns += columns_of(name, series, in_full=index == 0 or len(steps.variables) <= _MOST_IN_FULL)
    header, *rows = zip(*columns, strict=True)
    typer.echo()
    show_table(header, rows)
    for note in _notes(steps.variables):
        typer.echo(note)


def columns_of(name: str, series: Series, *, in_full: bool) -> list[list[str]]:
    """Each is a heading, a second heading, then the cells."""
    unit = series.about["unit"]
    usual = ("value", "p10", "p90", "raw", "max", "min")
    partial = [False] * len(series.reasons) if series.partial is None else series.partial.tolist()
    values = _figures(series.numbers["value"].tolist(), unit)
    marks = ["!" * bool(bits) + "*" * part for bits, part in zip(series.reasons, partial, strict=True)]
    columns = [
        [name, unit, *(value + mark * (value != "-") for value, mark in zip(_aligned(values), marks, strict=True))]
    ]
    for label, numbers in series.numbers.items():
        if label not in ("value", "hours") and (in_full or label not in usual) and not all(map(isnan, numbers)):
            columns.append(["", label, *_aligned(_figures(numbers.tolist(), unit))])
    for threshold, chances in series.probabilities.items():
        shares = ["-" if isnan(chance) else f"{chance:.0%}" for chance in chances.tolist()]
        columns.append(["", f"{threshold.side} {threshold.label}", *_aligned(shares)])
    return columns


def _notes(named: Mapping[str, Series]) -> list[str]:
    variables = named.values()
    reasons = sorted({name for each in variables for bits in set(each.reasons.tolist()) for name in REASON_NAMES[bits]})
    by_tier = defaultdict(list)
    for name, each in named.items():
        by_tier[each.about["tier"]].append(name)
    notes = {
        f"! Unreliable: {', '.join(reasons)}.": bool(reasons),
        "* Only partly covered.": any(each.partial is not None and each.partial.any() for each in variables),
        "Interpolated between whole hours.": any("interpolated" in each.about for each in variables),
        **{f"Tier {tier}: {', '.join(names)}.": tier != "trained" for tier, names in by_tier.items()},
    }
    return [note for note, applies in notes.items() if applies]


def show_explanation(reply: Mapping[str, Any], *, with_parts: bool) -> None:
    unit = reply["unit"]
    issued = time_text(reply["issue_time"])
    typer.echo(f"{reply['site']}: {reply['variable']} in {unit}, tier {reply['tier']}, issued {issued}\n")
    times = list(map(time_text, reply["valid_time"]))
    raw, value = (_aligned(_figures(reply[key], unit)) for key in ("raw", "value"))
    show_table(("", "raw", "value", ""), zip(times, raw, value, reply["sentences"], strict=True))
    if with_parts:
        typer.echo()
        _show_parts(reply["contributions"], "contribution" if len(times) == 1 else "mean contribution")
    if reply["since_last_issue"]:
        typer.echo(f"\n{plain(reply['since_last_issue']['sentence'])}")
    show_warnings(reply["warning_details"])


def _show_parts(contributions: Mapping[str, Sequence[float | None]], heading: str) -> None:
    known = {name: [each for each in part if each is not None] for name, part in contributions.items()}
    means = [(name, sum(part) / len(part)) for name, part in known.items() if part]
    if rest := means[_MOST_PARTS:]:
        means[_MOST_PARTS:] = [(f"{len(rest)} others", sum(mean for _, mean in rest))]
    show_table(("", heading), [(name, f"{mean:+.2f}") for name, mean in means], "Nothing is corrected.")


def show_warnings(warnings: Mapping[str, str]) -> None:
    for code, detail in warnings.items():
        typer.echo(f"Warning ({code}): {plain(detail)}", err=True)


def time_text(text: str, *, by_day: bool = False) -> str:
    return f"{datetime.fromisoformat(text):%a %Y-%m-%d{'' if by_day else ' %H:%M'}}"


def _figures(numbers: Sequence[float | None], unit: str) -> list[str]:
    digits = _FINE_DIGITS.get(unit) or digits_for(unit)
    # Rounded first as the API does, or a single-precision 18.55 would show as 18.5 here and as 18.6 there.
    return ["-" if each is None or isnan(each) else f"{round(each, 4):z.{digits}f}" for each in numbers]


def _aligned(cells: Sequence[str]) -> list[str]:
    width = max(map(len, cells), default=0)
    return [cell.rjust(width) for cell in cells]
