"""The `key` and `audit` commands."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import AsJson, OptionalTime
from app.cli.running import opened_service, show_json, show_table

if TYPE_CHECKING:
    from app.store.keys import Key

key_cli = typer.Typer(help="Make, list and revoke API keys.", no_args_is_help=True)


class Role(StrEnum):
    read = "read"
    ingest = "ingest"
    admin = "admin"


@key_cli.command()
def create(
    name: Annotated[str, typer.Argument(help="Who or what will hold it; the audit trail shows this.")],
    role: Annotated[Role, typer.Option(help="ingest may also post observations and runs; admin may do anything.")] = (
        Role.read
    ),
    as_json: AsJson = False,
) -> None:
    """Make a key and print it, this once. From the first key on, every request needs one."""
    from app.service import keys

    with opened_service() as service:
        is_first = not keys.by_digest(service)
        key, text = keys.create(service, name, role.value)
    if as_json:
        show_json(_described(key) | {"key": text})
    else:
        typer.echo(text)
    first = " From now on every request needs a key, on loopback too." if is_first else ""
    typer.echo(
        f"Made the {key.role} key {name}. Keep it now: it cannot be shown again.{first}\n"
        "Send it in the header `Authorization: Bearer KEY`.",
        err=True,
    )


@key_cli.command("list")
def list_keys(as_json: AsJson = False) -> None:
    """List the keys' names and roles."""
    from app.service import keys

    with opened_service() as service:
        found = [_described(key) for key in keys.by_digest(service).values()]
    if as_json:
        return show_json(found)
    return show_table(
        ("name", "role", "created", "revoked"),
        (list(each.values()) for each in found),
        f"There are no keys, so a server serves this machine alone. Make one with {keys.MAKE_A_KEY}.",
    )


@key_cli.command()
def revoke(name: Annotated[str, typer.Argument(help="Its name, or the key itself.")], as_json: AsJson = False) -> None:
    """Revoke a key. Running servers refuse it within a second."""
    from app.service import keys

    with opened_service() as service:
        key, any_left = keys.revoke(service, name), keys.any_in_force(service)
    if as_json:
        show_json(_described(key))
    else:
        typer.echo(f"The key {key.name} is revoked.")
    if not any_left:
        typer.echo(f"No key is left, and servers refuse everyone. Make one with {keys.MAKE_A_KEY}.", err=True)


def audit(
    site: Annotated[str | None, typer.Option(help="Only this site or zone.")] = None,
    actor: Annotated[str | None, typer.Option(help="Such as key:duty, user:ana or scheduler.")] = None,
    action: Annotated[str | None, typer.Option(help="Such as rollback or delete_site.")] = None,
    start: OptionalTime = None,
    end: OptionalTime = None,
    before: Annotated[int | None, typer.Option(min=1, max=2**53, metavar="SERIAL", help="For the next page.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10**6)] = 100,
    as_json: AsJson = False,
) -> None:
    """Show who promoted, rolled back or deleted what, newest first."""
    from app.api.audit import AuditEntry
    from app.service import auditing
    from app.store.audit import Search

    with opened_service() as service:
        found = auditing.entries(service, Search(limit, site, actor, action, start, end, before))
    entries = [AuditEntry.model_validate(vars(each)) for each in found]
    if as_json:
        return show_json(entries)
    rows = (
        (each.serial, each.at, each.actor, each.action, each.site, " ".join(details))
        for each in entries
        for details in [[f"{name}={value}" for name, value in each.details.items() if value is not None]]
    )
    return show_table(("serial", "at", "actor", "action", "site", "details"), rows, "Nothing of the kind is recorded.")


def _described(key: "Key") -> dict[str, str | None]:
    from app.weather.times import iso

    revoked_at = None if key.revoked_at is None else iso(key.revoked_at)
    return {"name": key.name, "role": key.role, "created_at": iso(key.created_at), "revoked_at": revoked_at}
