"""The command line can do what the API does, as the manual's table says."""

import re
from pathlib import Path
from typing import get_args

import typer.main

from app.api.main import create_app
from app.cli import keys, models
from app.cli.main import cli
from app.store import registry
from app.store.keys import Role
from tests.support.access import operations

MANUAL = Path(__file__).parents[2] / "docs" / "commands.md"
ABOUT_A_SERVER = {"GET /health", "GET /ready", "GET /metrics"}


def test_every_route_has_a_command_and_json_if_it_returns_anything():
    commands_of = {
        route: re.findall("`(.+?)`", commands)
        for routes, commands in re.findall(r"^\| (`.+) \| (`.+) \|$", MANUAL.read_text(), re.M)
        for route in re.findall("`(.+?)`", routes)
    }
    described = {f"{method} {path}": each for method, path, each in operations(create_app().openapi())}
    assert set(commands_of) == set(described) - ABOUT_A_SERVER
    root = typer.main.get_command(cli)
    for route, names in commands_of.items():
        for name in names:
            command = root
            for word in name.split():
                command = command.commands[word]
            assert "204" in described[route]["responses"] or any("--json" in each.opts for each in command.params), name


def test_the_choices_that_help_shows_are_the_stores():
    assert (tuple(keys.Role), tuple(models.Status)) == (get_args(Role), get_args(registry.Status))
