"""The package as users install it, in an environment of its own and far from the checkout."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.histories import simulated, write_archive
from tests.support.processes import answering, free_port

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture
def source(tmp_path):
    for program in ("uv", "git"):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed, so the package cannot be built and installed")
    copy = tmp_path / "source"
    shutil.copytree(CHECKOUT, copy, ignore=ignored)
    return copy


def ignored(folder, names):
    wanted = {"app", "migrations", "pyproject.toml", "README.md", ".gitignore"}
    return set(names) - wanted if Path(folder) == CHECKOUT else {"__pycache__"}


def call(*command, cwd):
    subprocess.run(command, cwd=cwd, check=True)


@contextmanager
def installed_demo(requirement, folder, *options):
    """A client of the demo. On leaving, the demo is stopped and must have left nothing behind."""
    call("uv", "venv", "-q", "--python", sys.executable, "env", cwd=folder)
    pins = [f"--constraints={path}" for path in CHECKOUT.glob("constraints.txt")]
    call("uv", "pip", "install", "-q", "--python", "env", *pins, requirement, cwd=folder)
    shutil.rmtree(folder / "source")
    (elsewhere := folder / "elsewhere").mkdir()
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | {"TMPDIR": str(elsewhere)}
    env |= {} if options else {"SITECAST_NOW": "2025-07-15T00:30Z"}  # simulated weather differs from day to day
    port = free_port()
    command = [folder / "env/bin/sitecast", "demo", "--port", str(port), *options]
    with (
        (folder / "printed").open("w") as printed,
        answering(command, port, env=env, cwd=elsewhere, stdout=printed) as client,
    ):
        yield client
    assert list(elsewhere.iterdir()) == []


def test_a_wheel_runs_the_demo_and_every_call_that_it_prints_works(source, tmp_path):
    call("uv", "build", "-q", "--python", sys.executable, "--out-dir", tmp_path / "dist", cwd=source)
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    with installed_demo(wheel, tmp_path) as client:
        printed = (tmp_path / "printed").read_text()
        assert "SIMULATED" in printed
        assert f"dashboard: {client.base_url}" in printed
        for path in ("/", "/docs", "/assets/js/site/view.js", "/assets/css/base.css", "/assets/plotly.min.js"):
            assert client.get(path).is_success, path
        for site in client.get("/sites").json():
            forecast = client.get(f"/forecast/{site['site']}").json()
            assert (forecast["variables"]["temperature"]["tier"], forecast["warnings"]) == ("trained", [])
        calls = re.findall(r"curl (?:-X (\w+) )?'http://127.0.0.1:\d+(.*)'", printed)
        assert len(calls) > 3
        for method, path in calls:
            assert client.request(method or "GET", path).is_success, path


def test_an_install_from_git_runs_the_demo_on_an_archive_until_ctrl_c(source, tmp_path):
    call("git", "init", "-q", cwd=source)
    call("git", "add", ".", cwd=source)
    call("git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-qm", "Copy", cwd=source)
    archive = write_archive(tmp_path / "archive", *simulated(35, only=["temperature"]))
    with installed_demo(f"git+{source.as_uri()}", tmp_path, "--data", archive) as client:
        forecast = client.get("/forecast/sim-valley").json()
        assert forecast["variables"]["temperature"]["tier"] == "trained"
        assert forecast["issue_time"].startswith("2025-07-1")
        client.process.send_signal(signal.SIGINT)
        client.process.wait(120)
