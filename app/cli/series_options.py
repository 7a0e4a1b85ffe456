"""The options of the commands that show forecasts. They mean what the API's parameters do."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import update_wrapper
from inspect import Signature, signature
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from app.cli.options import AsJson, moment_of, names_in

if TYPE_CHECKING:
    from app.present.options import Options

Named = Annotated[
    str, typer.Option("--variables", metavar="A,B", help="Or `all`. [default: the corrected]", show_default=False)
]
Units = Annotated[Literal["metric", "imperial"], typer.Option(help="Imperial is degF, mph, inches and inHg.")]
Timezone = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="UTC, local, or such as Europe/Paris. [default: local in a table, else UTC]"),
]
Resolution = Annotated[Literal["15m", "30m", "1h", "1d"], typer.Option(help="Days are the site's own.")]
Means = Annotated[bool, typer.Option("--means", help="The mean of the step that ends at each time.")]
Percentiles = Annotated[str, typer.Option(metavar="5,95", help="Besides 10 and 90.", show_default=False)]
Above = Annotated[list[str] | None, typer.Option(metavar="VARIABLE:LEVEL", help="The chance of being above it.")]
Below = Annotated[list[str] | None, typer.Option(metavar="VARIABLE:LEVEL", help="The chance of being below it.")]
Base = Annotated[float | None, typer.Option(help="Of degree days. [default: 18 degC, or 65 degF]")]
AsOf = Annotated[int | None, typer.Option(parser=moment_of, metavar="TIME", help="The forecast in force then.")]
AsCsv = Annotated[bool, typer.Option("--csv", help="Print CSV, in the form that the API gives.")]


def timezone_for(timezone: str | None, *, in_table: bool) -> str:
    return timezone or ("local" if in_table else "UTC")


@dataclass(frozen=True, kw_only=True)
class Shared:
    """Those that `forecast`, `history` and `vintages` have in common."""

    variables: Named = ""
    units: Units = "metric"
    timezone: Timezone = None
    resolution: Resolution = "1h"
    means: Means = False
    percentiles: Percentiles = ""
    above: Above = None
    below: Below = None
    base: Base = None
    as_json: AsJson = False
    as_csv: AsCsv = False

    @property
    def in_table(self) -> bool:
        return not (self.as_json or self.as_csv)

    def options(self, **window: Any) -> "Options":
        from app.present.options import Options, thresholds_in

        if self.as_json and self.as_csv:
            raise typer.BadParameter("Choose one of --json and --csv.")
        try:
            percents = tuple(map(float, names_in(self.percentiles)))
        except ValueError:
            remedy = "Write it like 5,50,95."
            raise typer.BadParameter(f"{self.percentiles!r} is not a list of percentiles. {remedy}") from None
        above, below = (names_in(",".join(each or ())) for each in (self.above, self.below))
        return Options(
            variables=tuple(names_in(self.variables)),
            units=self.units,
            timezone=timezone_for(self.timezone, in_table=self.in_table),
            resolution=self.resolution,
            means=self.means,
            percentiles=percents,
            thresholds=thresholds_in(above=above, below=below),
            base=self.base,
            format="csv" if self.as_csv else "json",
            **window,
        )


def with_shared(command: Callable[..., None]) -> Callable[..., None]:
    """Typer reads options from a signature, so this spreads the command's first parameter, a `Shared`, into it."""
    own, shared = list(signature(command).parameters.values())[1:], signature(Shared).parameters

    def spread(**values: Any) -> None:
        command(Shared(**{name: values.pop(name) for name in shared}), **values)

    update_wrapper(spread, command)
    spread.__signature__ = Signature([*own, *shared.values()])  # type: ignore[attr-defined]
    return spread
