"""`sitecast status` and GET /status."""

import json
import shutil
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest

from app.service.status import read_status
from app.store import feeds, jobs, registry, sites
from app.store.feeds import Subscription
from app.store.registry import Version
from app.weather.times import DAY, HOUR, MINUTE, iso
from tests.support import processes
from tests.support.databases import on_sqlite
from tests.support.histories import NOW, SITE, history, run
from tests.support.stores import load_and_issue


@pytest.fixture(autouse=True)
def disk(monkeypatch):
    """However full this machine's is."""
    usage = SimpleNamespace(total=10**11, free=10**10)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    return usage


def findings(service):
    return {each.code: each for each in read_status(service).findings}


def settled(service, *site_ids):
    load_and_issue(service, *(history(run(temperature=10), site=replace(SITE, id=each)) for each in site_ids))
    with service.database.writing() as connection:
        for each in site_ids:
            sites.retrain_at(connection, each, NOW + 30 * DAY)


def test_one_trouble_at_many_sites_is_one_finding(service, client):
    settled(service, *"abcde")
    assert client.get("/status").json() == {"now": iso(NOW), "state": "ok", "sites": 5, "findings": []}
    service.clock.advance(36 * HOUR)
    found = client.get("/status").json()
    (stale,) = found["findings"]
    assert (found["state"], stale["code"], stale["count"], len(stale["examples"])) == ("warning", "stale_nwp", 5, 3)
    assert "36 h ago" in stale["examples"][0]
    service.clock.advance(DAY)
    found = client.get("/status?examples=10").json()
    assert (found["state"], found["findings"][0]["code"]) == ("critical", "no_forecast")
    assert len(found["findings"][0]["examples"]) == 5


def test_unattended_work_and_failed_jobs_are_found(service):
    settled(service, "mast")
    with service.database.writing() as connection:
        job = jobs.add(connection, "retrain", {}, NOW)
    assert not findings(service)
    service.clock.advance(5 * MINUTE)
    assert "sitecast serve" in findings(service)["no_worker"].remedy
    with service.database.writing() as connection:
        jobs.claim(connection, ["retrain"], "worker", time.time(), 600)
    assert not findings(service)
    with service.database.writing() as connection:
        jobs.record(connection, job.id, "worker", status="failed", error="Out of memory.", finished_at=NOW)
    assert findings(service)["jobs_failing"].examples == [f"retrain {job.id}: Out of memory."]
    service.clock.advance(3 * HOUR)
    assert not findings(service)


def test_models_feeds_and_disks_are_checked(service, disk):
    settled(service, "mast")
    version = Version(
        "v1", "mast", "temperature", "stack", "active", True, NOW, NOW, 0, NOW, "0" * 64 + ".model", None, {}
    )
    with service.database.writing() as connection:
        registry.add(connection, version)
        feeds.put(connection, Subscription(SITE, None, ["gfs"], [], 0, 0, faults={"gfs": "It answered 503."}))
    disk.free = 10**8
    service.files.folder.mkdir(exist_ok=True)
    found = findings(service)
    assert set(found) == {"model_file_missing", "rollback_in_force", "feed_fault", "low_disk"}
    assert found["feed_fault"].examples == ["mast gfs: It answered 503."]
    assert found["model_file_missing"].examples == ["mast temperature: v1"]
    with service.database.writing() as connection:
        sites.hide(connection, "mast", NOW)
    assert set(findings(service)) == {"no_sites", "low_disk"}


@on_sqlite
def test_the_commands_print_and_exit_by_the_state(service):
    settled(service, *"abcd")
    env = processes.environment(service.settings, now=iso(NOW + 36 * HOUR))
    done = processes.run("status", env=env, check=False)
    assert done.returncode == 1, done.stderr
    for phrase in ("WARNING No new model run from any source (4)", "and 1 more", "To do: "):
        assert phrase in done.stdout
    assert processes.run("fleet", env=env).stdout.count("stale_nwp") == 4


def test_the_command_works_without_a_database():
    url = f"postgresql://sitecast:hunter2@127.0.0.1:{processes.free_port()}/sitecast"
    done = processes.run("status", "--json", env=processes.environment(database_url=url), check=False)
    assert done.returncode == 2, done.stderr
    assert [each["code"] for each in json.loads(done.stdout)["findings"]] == ["store_unavailable"]
    assert "hunter2" not in done.stdout + done.stderr
