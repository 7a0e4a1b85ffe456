"""The `sitecast` command and its server, as real processes."""

import atexit
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path

import httpx

SITECAST = Path(sys.executable).with_name("sitecast")


def environment(settings=None, **variables):
    """`now="..."` sets SITECAST_NOW, and so on."""
    if settings:
        variables = {"database_url": settings.database_url, "models_store": settings.models_store} | variables
    return os.environ | {f"SITECAST_{name.upper()}": str(value) for name, value in variables.items()}


def run(*arguments, env=None, check=True, cwd=None):
    done = subprocess.run([SITECAST, *map(str, arguments)], env=env, cwd=cwd, capture_output=True, text=True)
    assert not check or done.returncode == 0, done.stderr
    return done


def eventually(probe, seconds=180):
    """The first true result of `probe`."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if result := probe():
                return result
        time.sleep(0.1)
    raise AssertionError(f"It did not happen within {seconds} s")


def free_port():
    """A port that nothing listens on, and that the system gives to no other socket while this process lives.

    An accepted connection holds it. A server may still bind it, with SO_REUSEADDR, as it would after a restart.
    """
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()):
        holder, _ = listener.accept()
    atexit.register(holder.close)
    return holder.getsockname()[1]


@contextmanager
def serving(env, *options, **process_options):
    """An HTTP client of a running server, whose process is `client.process`. Every worker has started."""
    port = free_port()
    with answering([SITECAST, "serve", "--port", str(port), *options], port, env=env, **process_options) as client:
        workers, seen = int(dict(pairwise(options)).get("--workers", 1)), set()

        def all_have_answered():
            seen.add(client.get("/health").headers["x-request-id"].partition("-")[0])  # each has its own prefix
            return len(seen) == workers

        eventually(all_have_answered)
        yield client


@contextmanager
def answering(command, port, probe="/ready", **options):
    """As `serving`, for any command that comes to serve on the port."""
    process = subprocess.Popen(command, start_new_session=True, **options)
    try:
        # Any worker may answer each request, and none goes down an idle connection just as the server closes it.
        afresh = httpx.Limits(max_keepalive_connections=0)
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", limits=afresh, timeout=60, trust_env=False) as client:
            eventually(lambda: process.poll() is not None or client.get(probe).is_success, seconds=300)
            assert process.poll() is None, "The server did not start"
            client.process = process
            yield client
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(30)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
