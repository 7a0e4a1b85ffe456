"""The `shap` command: the model in service, explained as a whole."""

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from app.cli.options import AsJson
from app.cli.running import checked, opened_service, show_json, show_table
from app.cli.series_options import Units
from app.errors import InvalidInput

_MOST_ROWS = 15


class View(StrEnum):
    importance = "importance"
    summary = "summary"
    dependence = "dependence"
    interactions = "interactions"
    cohorts = "cohorts"


def shap(
    site: str,
    view: Annotated[View, typer.Argument()] = View.importance,
    variable: str = "temperature",
    feature: Annotated[str | None, typer.Option(help="For dependence. [default: the three most important]")] = None,
    days: Annotated[int | None, typer.Option(help="How many days of observed cases to draw from.")] = None,
    units: Units = "metric",
    svg: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the plot to this file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Explain the model in service as a whole: what it goes by, and where it misses."""
    import orjson

    from app.api import model_explanations as routes

    if svg and as_json:
        raise InvalidInput("Give --svg or --json, not both.")
    if feature and view != View.dependence:
        raise InvalidInput("--feature is for the view dependence. Name that view, or leave it out.")
    query = checked(
        routes.DependenceQuery, variable=variable, days=days, feature=feature, units=units, format=svg and "svg"
    )
    with opened_service() as service:
        body = bytes(getattr(routes, f"read_{view}")(site, query, service).body)
    if svg:
        try:
            svg.write_bytes(body)
        except OSError as error:
            raise InvalidInput(f"{svg} cannot be written ({error.strerror}). Choose another --svg.") from error
        typer.echo(f"Wrote {svg}.", err=True)
    elif as_json:
        show_json(body)
    else:
        found = orjson.loads(body)
        typer.echo("{variable} at {site}, in {unit}: {method} model {model}, over {days} days\n".format_map(found))
        _TABLES[view](found)


def _importance(found: dict[str, Any]) -> None:
    for kind in ("cause", "feature"):
        sizes = list(found[f"{kind}s"].items())[:_MOST_ROWS]
        show_table((kind, "mean size"), ((name, f"{size:.3f}") for name, size in sizes))
        typer.echo()


def _effects(found: dict[str, Any]) -> None:
    """The mean SHAP value over each fifth of the cases, ordered by the feature's value."""
    import numpy as np

    def fifths(effect: dict[str, Any]) -> list[str]:
        value, part = np.array(effect["value"], dtype=float), np.array(effect["shap"], dtype=float)
        known = part[np.argsort(value)[: np.isfinite(value).sum() or None]]  # a constant has no values
        return [f"{each.mean():+.2f}" if len(each) else "" for each in np.array_split(known, 5)]

    rows = ((effect["feature"], *fifths(effect)) for effect in found["effects"][:_MOST_ROWS])
    show_table(("mean SHAP value when", "lowest", "low", "middling", "high", "highest"), rows)


def _interactions(found: dict[str, Any]) -> None:
    names, sizes = found["features"], found["mean_size"]
    pairs = sorted(((sizes[i][j], names[j], names[i]) for i in range(len(names)) for j in range(i)), reverse=True)
    rows = ((one, other, f"{size:.3f}") for size, one, other in pairs[:_MOST_ROWS])
    show_table(("feature", "with", "mean size"), rows, found["note"] or "There are none.")


def _cohorts(found: dict[str, Any]) -> None:
    def rows(cohort: dict[str, Any], depth: int) -> Iterator[tuple[str, ...]]:
        shares = (f"{cohort[name]:.0%}" for name in ("share_of_cases", "share_of_error"))
        yield "  " * depth + cohort["rule"], *shares, f"{cohort['rmse']:.2f}"
        for part in cohort["parts"]:
            yield from rows(part, depth + 1)

    show_table(("cohort", "of cases", "of error", "rmse"), rows(found["tree"], 0))


_TABLES = {
    View.importance: _importance,
    View.summary: _effects,
    View.dependence: _effects,
    View.interactions: _interactions,
    View.cohorts: _cohorts,
}
