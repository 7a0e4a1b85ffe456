"""Metrics and logs of a real server with two workers."""

import psutil

from app.service.settings import Settings
from app.weather.times import iso
from tests.support.faults import kill
from tests.support.histories import NOW, history, run
from tests.support.monitoring import samples, serving_with_log, total
from tests.support.processes import environment, eventually
from tests.support.stores import load_and_issue, service_with_set_clock


def test_counts_add_up_over_workers_and_outlive_one(tmp_path):
    settings = Settings(database_url=f"sqlite:///{tmp_path}/sitecast.db", models_store=tmp_path / "models")
    with service_with_set_clock(settings) as service:
        load_and_issue(service, history(run(temperature=10)))
    env, sent = environment(settings, now=iso(NOW), log_requests="all"), 0

    def read_until_answered_by(workers):
        def answering():
            nonlocal sent
            assert client.get("/forecast/mast").status_code == 200
            sent += 1
            found = {line["process"] for line in client.logged(route="/forecast/{site}")}
            return found if len(found) == workers else None

        return eventually(answering)

    def counted(name="sitecast_requests_total", **labels):
        return total(samples(client.get("/metrics")), name, **labels)

    with serving_with_log(env, tmp_path / "log", "--workers", "2") as client:
        workers = read_until_answered_by(2)
        eventually(lambda: all(counted(route="/forecast/{site}") == sent for _ in range(20)))

        job = client.post("/retrain", json={"sites": ["mast"]}).json()["id"]
        eventually(
            lambda: client.logged(job_id=job) and counted("sitecast_jobs_total", kind="retrain", outcome="succeeded")
        )

        kill(psutil.Process(workers.pop()))
        assert counted(route="/forecast/{site}") == sent
        read_until_answered_by(3)
        eventually(lambda: all(counted(route="/forecast/{site}") == sent for _ in range(20)))
