"""PostgreSQL goes away: stopped, frozen, or with its connections cut."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psycopg
import pytest

from app.errors import DatabaseUnavailable
from app.store.database import Database
from app.weather.times import HOUR
from tests.support.databases import on_postgresql
from tests.support.faults import finished, job_row, model_served, observe, replaying, retrain, stalled_training
from tests.support.histories import MIDNIGHT
from tests.support.http import assert_problem
from tests.support.processes import SITECAST, eventually, free_port, run, serving
from tests.support.stores import rows_of

pytestmark = on_postgresql


def warnings_of(client, site):
    reply = client.get(f"/forecast/{site}")
    assert reply.status_code == 200, reply.text
    return reply.json()["warnings"]


@pytest.mark.parametrize("fault", ["stopped", "frozen"])
def test_cached_forecasts_are_served_with_a_warning_and_writes_are_refused_until_it_is_back(
    service, mast, cluster, fault
):
    with serving(replaying(service)) as client:
        before = client.get(f"/forecast/{mast}").json()
        with getattr(cluster, fault)():
            assert_problem(observe(client, MIDNIGHT - HOUR), 503, "store_unavailable", "SITECAST_DATABASE_URL")
            eventually(lambda: "store_unavailable" in warnings_of(client, mast))
            assert client.get(f"/forecast/{mast}").json()["variables"] == before["variables"]
            assert (client.get("/health").status_code, client.get("/ready").status_code) == (200, 503)
        eventually(lambda: observe(client, MIDNIGHT).is_success)
        eventually(lambda: client.get(f"/forecast/{mast}").json()["inputs"]["last_observation"])
        eventually(lambda: "store_unavailable" not in warnings_of(client, mast))
    assert [row.valid_time for row in rows_of(service, "observations")] == [MIDNIGHT]


def test_an_outage_does_not_count_against_the_job_that_it_interrupts(service, valley, cluster, tmp_path):
    log = tmp_path / "log"
    with log.open("w") as output, serving(replaying(service), stderr=output) as client:
        with ExitStack() as outage:
            with pytest.raises(psycopg.OperationalError), stalled_training(service) as reached:  # noqa: PT012
                job_id = retrain(client, valley)
                reached()
                outage.enter_context(cluster.stopped())
            eventually(lambda: "retrain: interrupted" in log.read_text())
        assert finished(client, job_id)["status"] == "succeeded"
        assert model_served(client)
    assert job_row(service, job_id).attempts == 1


def test_a_job_whose_connection_is_cut_is_done_again(service, valley):
    waiters = "SELECT pg_terminate_backend(pid, 60000) FROM pg_locks WHERE NOT granted"
    with serving(replaying(service)) as client:
        with stalled_training(service) as reached, psycopg.connect(service.settings.database_url) as connection:
            job_id = retrain(client, valley)
            reached()
            connection.execute(waiters)
        assert finished(client, job_id)["status"] == "succeeded"
    assert job_row(service, job_id).attempts == 2


def test_a_server_that_starts_first_waits_for_the_database_and_can_be_stopped(service, mast, cluster, tmp_path):
    log, env = tmp_path / "log", replaying(service)
    with ExitStack() as stack, ThreadPoolExecutor() as starter:
        output = stack.enter_context(log.open("w"))
        with cluster.stopped():
            impatient = subprocess.Popen([SITECAST, "serve", "--port", str(free_port())], env=env, stderr=output)
            stack.callback(impatient.kill)
            started = starter.submit(stack.enter_context, serving(env, stderr=output))
            eventually(lambda: log.read_text().count("Waiting for it") == 2)
            impatient.terminate()
            impatient.wait(180)
        assert started.result().get(f"/forecast/{mast}").is_success


def test_a_server_that_is_turned_away_does_not_wait(service):
    unknown = service.settings.database_url.replace("sitecast@", "stranger@")
    done = run("serve", "--port", free_port(), env=replaying(service, database_url=unknown), check=False)
    assert done.returncode != 0
    assert "stranger" in done.stderr
    assert "Waiting" not in done.stderr


def test_a_standby_that_takes_no_writes_is_an_outage(service):
    standby = Database(service.settings.database_url + "%20-cdefault_transaction_read_only%3Don")
    with pytest.raises(DatabaseUnavailable, match="read-only"), standby.writing() as connection:
        connection.exec_driver_sql("DELETE FROM jobs")
    standby.close()


def test_a_long_statement_on_a_sound_server_is_left_alone(service):
    with service.database.reading() as connection:
        assert connection.exec_driver_sql("SELECT 1 FROM pg_sleep(4)").scalar() == 1
