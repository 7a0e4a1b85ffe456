"""The `sitecast` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from app.cli.backtest import backtest
from app.cli.exporting import export
from app.cli.forecasts import explain, forecast
from app.cli.heat import heat
from app.cli.hindcast import hindcast
from app.cli.history import history, issues, vintages
from app.cli.importing import import_files
from app.cli.keys import audit, key_cli
from app.cli.models import model_cli
from app.cli.observations import observations
from app.cli.quality import quality_cli
from app.cli.retention import tidy
from app.cli.shap import shap
from app.cli.simulate import simulate
from app.cli.sites import site_cli
from app.cli.status import fleet, status
from app.cli.training import job, method, train
from app.cli.verification import verify
from app.cli.zones import zone_cli
from app.errors import SitecastError
from app.service.actors import acting_as, system_user

cli = typer.Typer(
    help="Hourly site forecasts from weather models and station observations.",
    epilog="Settings: SITECAST_DATABASE_URL, SITECAST_MODELS_STORE, SITECAST_NOW.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_DEFAULT_PORT = 8000


@cli.command()
def demo(
    data: Annotated[Path | None, typer.Option(metavar="ARCHIVE", help="Use this archive, not simulated sites.")] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="[default: 8000, or a free one]")] = None,
) -> None:
    """Load, train and serve in a scratch store."""
    from app.cli.demo import run_demo

    run_demo(data, port, _DEFAULT_PORT)


cli.command("import")(import_files)
cli.command()(export)
cli.command()(simulate)
cli.command()(tidy)
cli.add_typer(site_cli, name="site")
cli.add_typer(zone_cli, name="zone")


cli.command()(forecast)
cli.command()(explain)
cli.command()(history)
cli.command()(vintages)
cli.command()(issues)
cli.command()(observations)
cli.command()(hindcast)
cli.command()(train)
cli.command()(job)
cli.command()(method)
cli.add_typer(model_cli, name="model")
cli.command()(shap)
cli.command()(heat)

cli.add_typer(quality_cli, name="quality")


@cli.command()
def serve(
    host: Annotated[
        str, typer.Option(help="The address to listen on. Beyond loopback, make a key first.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = _DEFAULT_PORT,
    workers: Annotated[int, typer.Option(min=1, help="Server processes.")] = 1,
) -> None:
    """Migrate the store, then run the API and the scheduler."""
    from app.cli.serving import run_server

    run_server(host, port, workers)


cli.command()(backtest)
cli.command()(verify)
cli.command()(status)
cli.command()(fleet)


cli.add_typer(key_cli, name="key")
cli.command()(audit)


@cli.callback()
def _name_the_actor(context: typer.Context) -> None:
    context.with_resource(acting_as(system_user()))


def main() -> None:
    try:
        cli()
    except SitecastError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
