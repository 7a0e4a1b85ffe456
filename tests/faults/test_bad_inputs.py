"""Data that misleads, data that cannot be read, and no data at all."""

from dataclasses import replace

from sqlalchemy import update

from app.store import sites
from app.store.tables.inputs import runs
from app.weather.times import DAY, HOUR, iso
from tests.support.databases import on_postgresql
from tests.support.faults import finished, model_served, move_clocks, replaying, retrain
from tests.support.histories import MIDNIGHT, NOW, SITE, history, hours_before, mild, readings, run
from tests.support.http import assert_problem
from tests.support.mending import mended_model
from tests.support.processes import eventually, serving
from tests.support.stores import load, load_and_issue, rows_of, state_of


def test_a_bad_model_is_not_promoted_and_a_site_that_always_fails_holds_up_no_other(service, valley):
    load(service, mended_model(NOW - 18 * DAY), history(run(temperature=10), site=replace(SITE, id="broken")))
    with service.database.writing() as connection:
        connection.execute(update(runs).where(runs.c.site == "broken").values(packed=b"rotten"))
        # Scheduled training, a shared model or a noticed shift would each race with the job that is asked for.
        for site_id in ("broken", SITE.id):
            sites.retrain_at(connection, site_id, NOW + DAY)
    with serving(replaying(service, notice_shifts=False)) as client:
        job = finished(client, retrain(client, "broken", SITE.id, valley))
        verdicts = {
            each["site"]: each["verdict"] for each in job["results"] if each["variable"] in ("temperature", None)
        }
        assert verdicts == {"broken": "failed", SITE.id: "rejected", valley: "promoted"}
        assert (job["status"], "broken" in job["error"]) == ("failed", True)
        assert model_served(client, valley)
        assert model_served(client, SITE.id) is None
        eventually(lambda: any(job.kind == "issue" and job.error for job in rows_of(service, "jobs")))
    broken = state_of(service, "broken")
    assert NOW + 60 < broken.issue_due_at < broken.retrain_due_at < NOW + 2 * HOUR, "it is tried again, but not at once"


@on_postgresql
def test_silent_feeds_bring_a_warning_with_their_age_and_at_last_an_error(service):
    model_runs = [run(MIDNIGHT - back * 6 * HOUR, hours=192, temperature=mild) for back in range(8)]
    load_and_issue(service, history(*model_runs, temperature=readings(hours_before(MIDNIGHT, 2), mild)))
    with serving(replaying(service)) as client:
        assert client.get("/forecast/mast").json()["warnings"] == []

        move_clocks(service, NOW + DAY)
        reply = eventually(lambda: (found := client.get("/forecast/mast").json())["warnings"] and found)
        assert sorted(reply["warnings"]) == ["stale_nwp", "stale_observations"]
        assert "24 h ago" in reply["warning_details"]["stale_nwp"]
        assert reply["valid_time"][0] == iso(MIDNIGHT + DAY + HOUR)

        move_clocks(service, NOW + 9 * DAY)
        eventually(lambda: not client.get("/forecast/mast").is_success)
        for route in ("/forecast/mast", "/explain/mast"):
            assert_problem(client.get(route), 503, "no_current_forecast")
