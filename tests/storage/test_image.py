"""The image and the Compose file, with no Docker engine: both are linted, and the Dockerfile's steps are run."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.schemas.freeze import FROZEN
from tests.schemas.sample import COAST
from tests.support.processes import answering, free_port

CHECKOUT = Path(__file__).parents[2]
IS_ROOT = os.geteuid() == 0
USING_WHAT_IS_TRIMMED = """
import pvlib, uvloop, xgboost
from app.verify.plots.canvas import notice
pvlib.irradiance.erbs(500, 40, 100), notice("Drawn")
"""


def program(name):
    return (
        shutil.which(name)
        or shutil.which(name, path=Path(sys.executable).parent)
        or pytest.skip(f"{name} is not installed")
    )


def test_the_linter_has_no_warning_for_the_dockerfile():
    options = ("--fail-level=warning", "--slow-checks=off")  # the slow ones ask image registries
    subprocess.run([program("tally"), "lint", *options, CHECKOUT / "Dockerfile"], check=True)


def test_compose_wants_a_password_and_publishes_to_loopback_alone(tmp_path):
    def configured(dotenv):
        (tmp_path / ".env").write_text(dotenv)
        command = [program("docker-compose"), "config", "--format", "json"]
        return subprocess.run(command, cwd=tmp_path, env={"HOME": tmp_path}, capture_output=True, text=True)

    shutil.copy(CHECKOUT / "compose.yaml", tmp_path)
    assert "a password of your own" in configured("").stderr
    services = json.loads(configured("POSTGRES_PASSWORD=a@b/c\nSITECAST_KEEP_MODELS_DAYS=90").stdout)["services"]
    assert [port["host_ip"] for each in services.values() for port in each.get("ports", [])] == ["127.0.0.1"]
    given = services["sitecast"]["environment"]
    assert given["PGPASSWORD"] == services["database"]["environment"]["POSTGRES_PASSWORD"] == "a@b/c"
    assert given["SITECAST_KEEP_MODELS_DAYS"] == "90"


def stages(root):
    """The instructions of each stage, with the image's folders moved under `root`."""
    text = re.sub(r"(?m)^#.*\n|\\\n", "", (CHECKOUT / "Dockerfile").read_text())
    text = re.sub(r"(?<=[ =])/(?=opt|source|data)", f"{root}/", text)
    return [[line.split(maxsplit=1) for line in stage.splitlines()[1:] if line] for stage in text.split("FROM ")[1:]]


def build(steps, root):
    """The base image is stood in for by a Python that any user can run, and by the uv that is at hand."""
    allowed = (CHECKOUT / ".dockerignore").read_text().split()
    (root / "python").symlink_to("/usr/bin/python3" if IS_ROOT else Path(sys.executable).resolve())
    env = os.environ | {"PATH": f"{root}:{os.environ['PATH']}"}
    for instruction, rest in steps:
        if instruction == "WORKDIR":
            (folder := Path(rest)).mkdir()
        elif instruction == "COPY":
            *sources, target = rest.split()
            assert all(f"!{each}" in allowed for each in sources)
            subprocess.run(["cp", "-R", *sources, folder / target], cwd=CHECKOUT, check=True)
        elif instruction == "RUN" and not rest.startswith("pip install"):
            subprocess.run(rest, shell=True, cwd=folder, env=env, check=True)
    shutil.rmtree(folder)


def test_the_images_steps_give_a_healthy_server_that_is_not_root_and_stops_when_asked(cluster):
    program("uv"), program("strip")
    with tempfile.TemporaryDirectory() as name:
        (root := Path(name)).chmod(0o755)
        first, last = stages(root)
        build(first, root)
        image, port = dict(last), str(free_port())
        assert image["USER"] not in ("0", "root")
        shutil.copytree(FROZEN / "0001", root / "export")
        (root / "export").chmod(0o755)
        (data := Path(image["WORKDIR"])).mkdir()
        shutil.chown(data, user := "nobody" if IS_ROOT else os.geteuid())
        env = dict(each.split("=") for each in shlex.split(image["ENV"].replace("$PATH", os.defpath)))
        env |= {"SITECAST_DATABASE_URL": cluster.new_database(), "SITECAST_NOW": "2025-07-15T09:00Z"}
        # It stands in for the bytecode that a real build compiles.
        inside = {"cwd": data, "env": env | {"PYTHONPYCACHEPREFIX": f"{data}/.bytecode"}, "user": user}
        entry, serve = json.loads(image["ENTRYPOINT"]), json.loads(image["CMD"])
        check = json.loads(image["HEALTHCHECK"].partition("CMD")[2].replace("8000", port))

        def call(*command):
            return subprocess.run(command, capture_output=True, text=True, timeout=300, **inside)

        assert "sitecast key create" in call(*entry, *serve).stderr
        key = call(*entry, "key", "create", "operator", "--role", "admin").stdout.strip()
        assert "Stored" in call(*entry, "import", root / "export").stdout
        assert call(*check).returncode == 1
        assert call("python", "-c", USING_WHAT_IS_TRIMMED).returncode == 0
        with answering([*entry, *serve, "--host", "127.0.0.1", "--port", port], port, **inside) as client:
            assert call(*check).returncode == 0
            assert client.get(f"/forecast/{COAST}").status_code == 401
            client.headers["Authorization"] = f"Bearer {key}"
            assert client.get(f"/forecast/{COAST}").json()["variables"]["temperature"]["tier"] == "trained"
            assert client.get("/").is_success
            assert client.get("/assets/plotly.min.js").is_success
            client.process.terminate()
            assert client.process.wait(45) in (0, -15)
