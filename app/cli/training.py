"""The `train`, `job` and `method` commands."""

from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import AsJson, Variables, names_in
from app.cli.running import opened_service, plain, show_fields, show_json

if TYPE_CHECKING:
    from app.store.jobs import Job

_POLL_SECONDS = 0.5


def train(
    sites: Annotated[list[str] | None, typer.Argument(metavar="[SITE]...", help="[default: all]")] = None,
    variables: Variables = "",
    no_wait: Annotated[bool, typer.Option("--no-wait", help="Queue a job for a server, and print it.")] = False,
    as_json: AsJson = False,
) -> None:
    """Train, judge, promote and issue."""
    from app.cli.output import progress_bars, show_verdicts
    from app.service import retraining, zones
    from app.service.cluster_pool import open_executor

    with opened_service() as service:
        if no_wait:
            return _show_job(retraining.request(service, sites or [], names_in(variables)), as_json=as_json)
        with open_executor(service.settings, service.database) as pool, progress_bars() as progress:
            results = list(retraining.retrain(service, pool, sites or (), names_in(variables), progress=progress))
        zones.issue_waiting(service)
    (show_json if as_json else show_verdicts)(results)
    raise typer.Exit(any(result.verdict == "failed" for result in results))


def job(
    id: str,
    wait: Annotated[bool, typer.Option("--wait", help="Follow it until a server has finished it.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show a job's progress and verdicts. The exit status is 1 if it has failed."""
    import time

    from app.cli.output import progress_bars
    from app.service.job_requests import get_job

    with opened_service() as service, progress_bars() as progress:
        while (found := get_job(service, id)).finished_at is None and wait:
            progress(found.activity or "Waiting for a server", found.done, found.total)
            time.sleep(_POLL_SECONDS)
    _show_job(found, as_json=as_json)
    raise typer.Exit(found.status == "failed")


def _show_job(stored: "Job", *, as_json: bool) -> None:
    from app.api import training
    from app.cli.hindcast import show_hindcasted
    from app.cli.output import show_verdicts
    from app.service.registering import Result

    found = training.Job.of(stored)
    if as_json:
        return show_json(found)
    progress = f"{stored.activity} {stored.done}/{stored.total}" if stored.activity else None
    show_fields(found.model_dump(exclude={"results"}) | {"progress": progress})
    if found.results:
        typer.echo()
        if verdicts := [each for each in found.results if isinstance(each, Result)]:
            show_verdicts(verdicts)
        else:
            show_hindcasted(stored.results)
    return None


def method(
    site: str,
    choice: Annotated[str | None, typer.Argument(metavar="[METHOD]", help="Such as auto, or msb+no-scaling.")] = None,
    variables: Variables = "",
    as_json: AsJson = False,
) -> None:
    """Show a site's methods, or choose one."""
    from app.service import methods

    with opened_service() as service:
        if choice:
            methods.choose_method(service, site, choice, names_in(variables))
        chosen = methods.site_methods(service, site)
    if as_json:
        return show_json(chosen)
    for variable, name in chosen.items():
        typer.echo(plain(f"{'by default' if variable == '*' else variable}: {name}"))
    if choice:
        typer.echo("It takes effect with the next training: at once under a running server, or by `sitecast train`.")
    return None
