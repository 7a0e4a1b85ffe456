"""The options of the commands that show forecasts. They mean what the API's parameters do."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from app.cli.options import moment_of, names_in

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


def options_of(
    *,
    variables: str,
    percentiles: str,
    above: list[str] | None,
    below: list[str] | None,
    timezone: str | None,
    as_json: bool,
    as_csv: bool,
    **others: Any,
) -> "Options":
    from app.present.options import Options, thresholds_in

    if as_json and as_csv:
        raise typer.BadParameter("Choose one of --json and --csv.")
    try:
        percents = tuple(map(float, names_in(percentiles)))
    except ValueError:
        raise typer.BadParameter(f"{percentiles!r} is not a list of percentiles. Write it like 5,50,95.") from None
    return Options(
        variables=tuple(names_in(variables)),
        percentiles=percents,
        thresholds=thresholds_in(above=names_in(",".join(above or ())), below=names_in(",".join(below or ()))),
        timezone=timezone_for(timezone, in_table=not (as_json or as_csv)),
        format="csv" if as_csv else "json",
        **others,
    )
