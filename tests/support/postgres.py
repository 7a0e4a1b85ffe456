"""A real PostgreSQL cluster, reachable only through a socket in its own folder."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import psycopg
import pytest


class Cluster:
    def __init__(self, programs, folder):
        self._programs, self._folder = programs, folder
        self._url = f"postgresql://sitecast@/postgres?host={folder}"
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "--username=sitecast", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = (
            f"-c listen_addresses='' -c unix_socket_directories={self._folder} -c fsync=off -c max_connections=300"
        )
        self._run("pg_ctl", "-o", options, "-l", self._folder / "log", "--wait", "start")

    def stop(self):
        self._run("pg_ctl", "-m", "fast", "--wait", "stop")

    @contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def frozen(self):
        """Its sockets stay open, and nothing answers."""
        server = psutil.Process(int((self._folder / "data" / "postmaster.pid").read_text().split()[0]))
        server.suspend()
        processes = server.children()
        try:
            _send(processes, signal.SIGSTOP)
            yield
        finally:
            _send([*processes, server], signal.SIGCONT)

    def new_database(self):
        """An empty store. It is a schema, since a database is hundreds of files to copy and to remove."""
        name = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(self._url, autocommit=True) as connection:
            connection.execute(f"CREATE SCHEMA {name}")
        return f"{self._url}&options=-csearch_path%3D{name}"


def _send(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


@contextmanager
def running_cluster():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    if not found[-1]:
        pytest.skip("PostgreSQL is not installed; on Debian, `apt-get install postgresql` brings it")
    with tempfile.TemporaryDirectory(prefix="sitecast-pg-") as folder:
        cluster = Cluster(Path(found[-1]).parent, Path(folder))
        cluster.start()
        try:
            yield cluster
        finally:
            cluster.stop()
