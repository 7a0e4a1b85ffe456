"""A real Dask cluster: a scheduler and workers as processes, which listen on loopback only."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from distributed import Client

from tests.support.processes import eventually, free_port

_ON_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Dask:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.address, self.log = f"tcp://127.0.0.1:{self.port}", folder / "dask.log"
        self.processes, self.client = [], None

    def _start(self, *arguments, **variables):
        command = [Path(sys.executable).with_name("dask"), *map(str, arguments), *_ON_LOOPBACK]
        with self.log.open("a") as log:
            self.processes.append(subprocess.Popen(command, cwd=self.folder, env=os.environ | variables, stderr=log))

    def start(self):
        self._start("scheduler", "--port", self.port)
        self.client = Client(self.address, timeout=120, set_as_default=False)

    def add_workers(self, count=1, **variables):
        """Each is named by its place in `processes`."""
        wanted = len(self.client.nthreads()) + count
        for _ in range(count):
            options = ("--no-nanny", "--nthreads", 1, "--local-directory", self.folder, "--name", len(self.processes))
            self._start("worker", self.address, *options, **variables)
        eventually(lambda: len(self.client.nthreads()) == wanted)

    def kill_a_busy_worker(self):
        busy = eventually(lambda: [worker for worker, keys in self.client.processing().items() if keys])[0]
        self.processes[int(self.client.scheduler_info(-1)["workers"][busy]["name"])].kill()
        eventually(lambda: busy not in self.client.nthreads())

    def kill(self):
        if self.client:
            self.client.close()
        for process in self.processes:
            process.kill()
            process.wait()
        self.processes, self.client = [], None


@contextmanager
def running_dask(folder, workers):
    dask = Dask(folder)
    try:
        dask.start()
        dask.add_workers(workers)
        yield dask
    finally:
        dask.kill()
