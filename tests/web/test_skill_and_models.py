import re

import pytest
from playwright.sync_api import expect

from app.service.scheduler import running_scheduler
from app.weather.times import DAY, HOUR
from tests.support.browser import number, settled
from tests.support.histories import MIDNIGHT, history, readings, run
from tests.support.stores import load_and_issue


def test_skill_shows_the_apis_scores_in_either_system(served, visit):
    scores = served.get("/verification/sim-valley").json()["variables"]["temperature"]
    raw = scores["overall"][0]
    page = visit(served, "#/skill/sim-valley")
    gain, rmse, cover, _ = map(number, page.locator(".figure").all_inner_texts())
    assert gain == pytest.approx(raw["gains"]["sitecast"]["percent"], abs=0.5)
    assert rmse == pytest.approx(raw["ours"]["sitecast"]["rmse"], abs=0.005)
    assert cover == pytest.approx(100 * raw["ours"]["sitecast"]["cover"], abs=0.5)
    rivals = page.get_by_role("region", name="Against each source").locator("td:first-child")
    expect(rivals).to_have_text(["Raw models", "sim-global", "sim-regional"])

    page.get_by_role("button", name="°F").click()
    theirs, ours = settled(page).get_by_role("img", name="RMSE by lead").evaluate("(it) => it.data")
    by_lead = [each[0] for each in scores["by"]["lead_day"].values()]
    assert theirs["y"] == pytest.approx([1.8 * each["theirs"]["rmse"] for each in by_lead], abs=2e-4)
    assert ours["y"] == pytest.approx([1.8 * each["ours"]["sitecast"]["rmse"] for each in by_lead], abs=2e-4)

    with page.expect_request(
        "**/verification/sim-valley?start=2025-07-08T00%3A30%3A00Z&variables=temperature&units=imperial"
    ):
        page.get_by_role("button", name="7 days").click()


def test_a_vendor_is_compared_at_the_cutoff_and_an_unobserved_variable_has_no_score(service, client, visit):
    observed = readings(range(MIDNIGHT + HOUR, MIDNIGHT + DAY, 4 * HOUR), [11, 9, 11, 9, 11, 9])
    vendor = run(source="benchmark-acme", temperature=13)
    load_and_issue(service, history(run(temperature=10, wind_speed=3), vendor, temperature=observed))
    service.clock.advance(3 * DAY)
    page = visit(client, "#/skill/mast")
    cells = page.get_by_role("region", name="Against your vendor").get_by_role("row").filter(has_text="acme")
    # After 09:00 the vendor misses by 4, 2 and 4, and sitecast by 1 each time.
    expect(cells.get_by_role("cell")).to_have_text(["benchmark-acme", "3", "3.46", "1.00", "+71.1%"])
    page.get_by_label("Variable").select_option("wind_speed")
    expect(page.get_by_text("Nothing to score yet")).to_be_visible()


def test_models_shows_the_verdict_and_each_shap_plot(served, visit):
    (version,) = served.get("/models?site=sim-valley&variable=temperature").json()
    page = visit(served, "#/models/sim-valley")
    expect(page.get_by_role("row").filter(has_text=version["id"])).to_contain_text(version["verdict"]["reason"])
    causes = served.get("/explain/sim-valley/importance").json()["causes"]
    assert page.get_by_role("img", name="by cause").evaluate("(it) => it.data[0].x") == list(causes.values())[:12]

    card = page.get_by_role("region", name="What the model has learned")
    shown = {
        "Summary": card.get_by_role("img", name="case by case"),
        "Dependence": card.get_by_role("img", name="against its value").first,
        "Interactions": card.get_by_role("img", name="Interactions").or_(card.get_by_text("No interactions")),
        "Error cohorts": card.get_by_text("100% of the cases"),
    }
    for plot, content in shown.items():
        card.get_by_role("button", name=plot).click()
        settled(page)
        expect(content).to_be_visible()
    expect(page).to_have_url(re.compile("plot=cohorts$"))


def test_retraining_is_followed_to_its_verdicts_and_a_rollback_waits_for_a_confirmation(working, visit):
    service, client = working

    def in_service():
        return client.get("/models?site=sim-coast&variable=temperature&status=active").json()[0]["id"]

    first = in_service()
    page = visit(client, "#/models/sim-coast")
    page.get_by_role("button", name="Retrain").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_role("button", name="Retrain")).to_be_disabled()
    page.reload()
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    with running_scheduler(service):
        expect(page.get_by_role("region", name="Training has finished")).to_contain_text("Promoted", timeout=180_000)
    second = in_service()
    assert second != first
    expect(page.get_by_role("row").filter(has_text=second)).to_contain_text("In service")

    page.get_by_role("button", name="Roll back").click()
    expect(page.get_by_role("dialog")).to_contain_text(first)
    page.keyboard.press("Enter")  # on Cancel
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert in_service() == second

    page.get_by_role("button", name="Roll back").click()
    page.get_by_role("dialog").get_by_role("button", name="Roll back").click()
    expect(page.get_by_role("row").filter(has_text=first)).to_contain_text("Rolled back to")
    assert in_service() == first
