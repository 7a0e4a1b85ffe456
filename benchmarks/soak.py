"""A simulated month at speed, on PostgreSQL, with replicas killed at random and one outage of the database.

python -m benchmarks.soak [--days 30] [--sites 50] [--minutes 10] ...
"""

import random
import subprocess
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import httpx
import psutil
import typer

from app.ingest.simulated import SITES
from app.service.clock import Clock, ReplayClock
from app.service.pool import open_pool
from app.service.retraining import retrain
from app.service.schedule import next_retrain
from app.service.settings import Settings
from app.weather.times import DAY, iso
from benchmarks.soak_checks import Record, report
from tests.support.faults import spawned_by
from tests.support.histories import NOW, known_at, simulated
from tests.support.postgres import Cluster, running_cluster
from tests.support.processes import SITECAST, environment, eventually, free_port
from tests.support.stores import load, service_with_set_clock

_HISTORY_DAYS = 40
# Hourly deliveries would call for more forecasts than two cores can make at this speed, and leave no time to train.
_DELIVER_EVERY = DAY
_RECOVERY_SECONDS = 3  # after the database is back, in which a 503 still counts as the outage's
_ROUTES = ("/forecast/{}", "/forecast/{}?hours=24", "/explain/{}")


@dataclass
class Replica:
    env: dict[str, str]
    log: Path
    port: int = field(default_factory=free_port)

    def start(self) -> None:
        with self.log.open("a") as output:
            self.process = subprocess.Popen([SITECAST, "serve", "--port", str(self.port)], env=self.env, stderr=output)

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    def url(self, path: str) -> str:
        return f"http://127.0.0.1:{self.port}{path}"


@dataclass
class Soak:
    replicas: list[Replica]  # the first is never killed, so that a leak would show
    clock: Clock
    client: httpx.Client
    record: Record = field(default_factory=Record)
    over: threading.Event = field(default_factory=threading.Event)
    outage_until: float = 0.0

    def call(self, replica: Replica, method: str, path: str, **options: object) -> bool:
        began = time.monotonic()
        try:
            reply = self.client.request(method, replica.url(path), **options)
        except httpx.TransportError:
            self.record.unanswered[replica is self.replicas[0]].append(path)
            return False
        self.record.answers.append((method, reply.status_code, began < self.outage_until))
        if not reply.is_success and began >= self.outage_until:
            self.record.errors.append(f"{method} {path}: {reply.text}")
        return reply.is_success

    def read(self, site_ids: list[str], choices: random.Random) -> None:
        while not self.over.wait(0.04):
            self.call(choices.choice(self.replicas), "GET", choices.choice(_ROUTES).format(choices.choice(site_ids)))

    def write(self, rows: list[tuple[int, str, float]], choices: random.Random) -> None:
        """Each site's observations when their delivery is due, and again until they are acknowledged."""
        sent = self.record.acknowledged
        while not self.over.wait(0.5):
            now = self.clock.now()
            due = [row for row in rows[len(sent) :] if _delivery(row) < now]
            body = [{"site": site, "valid_time": iso(moment), "temperature": value} for moment, site, value in due]
            if due and self.call(choices.choice(self.replicas), "POST", "/observations", json=body):
                sent += due

    def kill(self, every: float, choices: random.Random) -> None:
        while not self.over.wait(choices.uniform(0.5, 1.5) * every):
            replica = choices.choice(self.replicas[1:])
            with suppress(psutil.NoSuchProcess):
                if (children := spawned_by(replica.process)) and choices.random() < 0.3:
                    choices.choice(children).kill()
                    self.record.kills["pool processes"] += 1
                    continue
            replica.process.kill()
            replica.process.wait()
            replica.start()
            self.record.kills["replicas"] += 1

    def interrupt(self, cluster: Cluster, after: float, seconds: float) -> None:
        if not self.over.wait(after):
            self.outage_until = float("inf")
            with cluster.stopped():
                time.sleep(seconds)
            self.outage_until = time.monotonic() + _RECOVERY_SECONDS

    def watch(self, end: int) -> None:
        """Until the clock reaches the end."""
        while (now := self.clock.now()) < end:
            with suppress(psutil.NoSuchProcess):
                servers = [psutil.Process(each.process.pid).memory_info().rss for each in self.replicas]
                pool = [each.memory_info().rss for each in spawned_by(self.replicas[0].process)]
                self.record.memory.append(((now - NOW) / DAY, [*servers, max(pool, default=0)]))
            time.sleep(1)


def _delivery(row: tuple[int, str, float]) -> int:
    """Each site has a time of day of its own, so that some post is always under way."""
    return next_retrain(row[1], row[0], every=_DELIVER_EVERY)


def main(
    days: int = 30,
    sites: int = 50,
    minutes: float = 10,
    replicas: int = typer.Option(3, min=2),
    kill_every: float = 30,
    outage: float = 60,
    seed: int = 0,
) -> None:
    """The days pass in so many minutes. The time between kills, and the outage, are in real seconds."""
    places = [replace(SITES[n % 3], site=replace(SITES[n % 3].site, id=f"sim-{n}")) for n in range(sites)]
    fleet = simulated(_HISTORY_DAYS, places=places, days_ahead=days + 1, only=["temperature"], seed=seed)
    rows = [
        (moment, each.site.id, round(value, 1))
        for each in fleet
        for found in [each.observations["temperature"]]
        for moment, value in zip(found.valid_time.tolist(), found.value.tolist(), strict=True)
        if moment > NOW
    ]
    rows.sort(key=_delivery)
    speed, logs = days * DAY / (60 * minutes), Path(tempfile.mkdtemp(prefix="sitecast-soak-"))
    print(f"Simulated: {sites} sites, {days} days at {speed:.0f} times real speed. The servers log to {logs}.")
    with ExitStack() as stack:
        cluster, models = stack.enter_context(running_cluster()), stack.enter_context(tempfile.TemporaryDirectory())
        settings = Settings(database_url=cluster.new_database(), models_store=models)
        service = stack.enter_context(service_with_set_clock(settings))
        # Runs arrive as the clock passes them. Observations are posted.
        load(service, *(replace(each, observations=known_at(each, NOW).observations) for each in fleet))
        with open_pool() as pool:
            print("First training:", dict(Counter(each.verdict for each in retrain(service, pool))))

        # A noticed shift would call for training out of turn, which could not be told from a duplicate.
        env = environment(settings, now=iso(NOW + 1), replay_speed=speed, lease_seconds=10, notice_shifts=False)
        servers = [Replica(env, logs / f"replica-{number}.log") for number in range(replicas)]
        client = stack.enter_context(httpx.Client(timeout=60, trust_env=False))
        for server in servers:
            server.start()
            stack.callback(server.stop)
        eventually(lambda: all(client.get(each.url("/ready")).is_success for each in servers))
        soak = Soak(servers, stack.enter_context(closing(ReplayClock(service.database, NOW, speed))), client)
        with ThreadPoolExecutor(4) as threads:
            activities = [
                threads.submit(soak.read, [each.site.id for each in places], random.Random(seed)),
                threads.submit(soak.write, rows, random.Random(seed + 1)),
                threads.submit(soak.kill, kill_every, random.Random(seed + 2)),
                threads.submit(soak.interrupt, cluster, 0.35 * 60 * minutes, outage),
            ]
            try:
                soak.watch(NOW + days * DAY)
            finally:
                soak.over.set()
        for activity in activities:
            activity.result()
        for server in servers:
            server.stop()
        if not report(service, soak.record, NOW + days * DAY):
            raise typer.Exit(1)


if __name__ == "__main__":
    typer.run(main)
