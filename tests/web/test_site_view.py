import re
from dataclasses import replace
from datetime import datetime

import pandas as pd
import pytest
from playwright.sync_api import expect

from app.service.issuing import issue_if_due
from app.weather.times import HOUR
from tests.support.browser import number, settled
from tests.support.histories import MIDNIGHT, SITE, history, readings, run
from tests.support.stores import load, load_and_issue

VALLEY = "#/site/sim-valley"


def drawn(page, name, axis="y"):
    return page.locator(".forecast").evaluate("(it, name) => it.data.find((each) => each.name === name)", name)[axis]


def waterfall(page, name):
    return [number(text) for text in page.get_by_role("table", name=name).get_by_role("cell").all_inner_texts()]


def test_the_chart_draws_what_the_api_serves(served, visit):
    page = visit(served, VALLEY + "?days=8")
    temperature = served.get("/forecast/sim-valley").json()["variables"]["temperature"]
    assert drawn(page, "forecast") == temperature["value"]
    assert drawn(page, "raw") == temperature["raw"]
    assert set(drawn(page, "range")) - {None} == {*temperature["p10"], *temperature["p90"]}
    assert drawn(page, "observed") == [each["value"] for each in served.get("/observations/sim-valley").json()][-24:]

    day_before = {"as_of": "2025-07-14T00:59:59Z", "hours": 24}
    said = served.get("/forecast/sim-valley", params=day_before).json()["variables"]["temperature"]
    assert (drawn(page, "earlier forecast"), drawn(page, "earlier raw")) == (said["value"], said["raw"])
    assert drawn(page, "earlier forecast", "x") == drawn(page, "observed", "x")

    page.get_by_role("button", name="2 days").click()
    assert drawn(settled(page), "forecast") == temperature["value"][:48]
    page.get_by_text("The values as a table").click()
    expect(page.locator(".hours tbody tr")).to_have_count(48)

    heat = served.get("/heat/sim-valley").json()
    expect(page.get_by_role("region", name="Heat outlook")).to_contain_text(f"reaching {heat['threshold']} °C")


def test_a_click_shows_that_hours_sentence_and_a_waterfall_that_adds_up_and_its_link_shows_the_same(served, visit):
    page = visit(served, VALLEY)
    area = page.locator(".nsewdrag").bounding_box()
    page.mouse.click(area["x"] + 0.6 * area["width"], area["y"] + 50)
    page.wait_for_url(re.compile("hour="))
    hour = page.url.split("hour=")[1]
    assert hour[:13] in ("2025-07-17T00", "2025-07-17T01")  # three days into the five on show

    why = served.get("/explain/sim-valley", params={"valid_time": hour}).json()
    raw, *causes, value = waterfall(page, "From Raw models")
    assert (raw, value) == (why["raw"][0], why["value"][0])
    assert raw + sum(causes) == pytest.approx(value, abs=0.011)
    expect(page.locator("#why .sentence")).to_contain_text(re.search(r"the models: [a-z' ]+", why["sentences"][0])[0])
    before, *causes, value = waterfall(page, "From Last issue")
    assert value - before == pytest.approx(why["since_last_issue"]["change"][0])
    assert before + sum(causes) == pytest.approx(value, abs=0.051)

    shared = visit(served, page.url[page.url.index("#") :])
    assert shared.locator("#why").inner_text() == page.locator("#why").inner_text()


def test_the_keyboard_alone_leads_from_the_fleet_to_an_hour(served, visit):
    page = visit(served)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")  # skips to the content
    page.keyboard.press("Tab")
    page.keyboard.type("valley")

    def tab_to(element):
        for _ in range(30):
            page.keyboard.press("Tab")
            if element.evaluate("(it) => it === document.activeElement"):
                return
        pytest.fail(f"Tab does not reach {element}")

    tab_to(page.get_by_role("link", name="Valley"))
    page.keyboard.press("Enter")
    tab_to(settled(page).get_by_role("slider"))
    for key in ("Home", "ArrowLeft", "PageUp", "ArrowRight", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile("hour=2025-07-16T02:00:00Z$"))
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", re.compile("^Wed 16 Jul, 04:00"))


def test_earlier_issues_are_shown_as_they_stood_beside_what_came(served, visit):
    newest, *_, third = served.get("/forecast/sim-valley/issues?limit=3").json()["issue_time"]
    page = visit(served, VALLEY)
    page.get_by_role("button", name="Earlier issue").click()
    settled(page).keyboard.press("Enter")
    expect(settled(page).get_by_label("Issue", exact=True)).to_have_value(third)
    then = served.get("/forecast/sim-valley", params={"as_of": third}).json()
    assert drawn(page, "forecast") == then["variables"]["temperature"]["value"][:96]
    assert max(drawn(page, "observed", "x")) == MIDNIGHT * 1000 > datetime.fromisoformat(third).timestamp() * 1000
    expect(page.get_by_text("As it stood then")).to_be_visible()

    page.get_by_role("button", name="Later issue").click()
    settled(page).get_by_role("button", name="Show the latest").click()
    expect(settled(page).get_by_label("Issue", exact=True)).to_have_value(newest)
    expect(page.get_by_role("button", name="Later issue")).to_be_disabled()


def test_units_and_clock_change_the_whole_page_and_the_csv_and_follow_to_other_views(served, visit):
    page = visit(served, VALLEY + "?hour=2025-07-15T12:00:00Z")
    expect(page.locator("#why h2")).to_contain_text("Tue 15 Jul, 14:00")
    celsius = {name: drawn(page, name) for name in ("forecast", "observed")}
    page.get_by_role("button", name="°F").click()
    settled(page).get_by_role("button", name="UTC").click()
    expect(settled(page).locator("#why h2")).to_contain_text("Tue 15 Jul, 12:00")
    for name, values in celsius.items():
        assert drawn(page, name) == pytest.approx([1.8 * each + 32 for each in values], abs=0.02)
    assert "°C" not in page.locator("main").inner_text()
    threshold = served.get("/heat/sim-valley").json()["threshold"]
    expect(page.get_by_role("region", name="Heat outlook")).to_contain_text(f"{1.8 * threshold + 32:.1f} °F")

    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert download.value.suggested_filename == "sim-valley-temperature.csv"
    assert pd.read_csv(download.value.path())["value"].tolist()[:96] == drawn(page, "forecast")

    page.get_by_role("link", name="Skill").click()
    expect(settled(page).locator(".tiles")).to_contain_text("°F")


def test_every_kind_of_variable_is_drawn(service, client, visit):
    load_and_issue(service, history(run(temperature=10, wind_speed=5, wind_direction=350, precipitation=0.5)))
    page = visit(client, "#/site/mast", refusals=[422])
    expect(page.get_by_text("Too few days have been observed")).to_be_visible()
    expected = {"wind_direction": 350, "precipitation": 0.5, "temperature_max": 10, "heating_degree_days": 8}
    for variable, value in expected.items():
        page.get_by_label("Variable").select_option(variable)
        assert drawn(settled(page), "forecast")[1] == value


def test_readings_off_the_hour_and_those_only_implied_stand_beside_their_hours(service, client, visit):
    times = [MIDNIGHT + hours * HOUR - 9 * 60 for hours in (1, 2)]
    load_and_issue(
        service,
        history(
            run(temperature=10, dew_point=5), temperature=readings(times, [11, 12]), dew_point=readings(times, [11, 12])
        ),
    )
    service.clock.advance(3 * HOUR)
    page = visit(client, "#/site/mast?issue=2025-07-15T00:30:00Z&hour=2025-07-15T02:00:00Z")
    expect(page.locator("#why")).to_contain_text("Observed 12.0 °C")
    page.get_by_label("Variable").select_option("relative_humidity")
    assert drawn(settled(page), "observed") == [100, 100]


def test_flagged_hours_and_warnings_give_their_reasons(service, client, visit):
    apart = run(source="other", temperature=lambda times: 10 + 25 * (times == MIDNIGHT + 6 * HOUR))
    old = readings([MIDNIGHT - hours * HOUR for hours in (12, 11, 10)], [9, 10, 11])
    load_and_issue(service, history(run(temperature=10), apart, temperature=old))
    forecast = client.get("/forecast/mast").json()
    page = visit(client, "#/site/mast?hour=2025-07-15T06:00:00Z", refusals=[422])
    assert drawn(page, "flagged", "x") == [(MIDNIGHT + 6 * HOUR) * 1000]
    expect(page.locator("#why")).to_contain_text("The sources disagree")
    expect(page.get_by_text(forecast["warning_details"]["stale_observations"])).to_be_visible()


def test_a_day_of_25_hours_has_them_all_on_the_chart(service, client, visit):
    service.clock.set("2025-10-25T12:30Z")
    paris = replace(SITE, timezone="Europe/Paris")
    load_and_issue(service, history(run(service.clock.now() - HOUR // 2, temperature=10), site=paris))
    axis = visit(client, "#/site/mast", refusals=[422]).locator(".forecast").evaluate("(it) => it.layout.xaxis")
    ticks = dict(zip(axis["ticktext"], axis["tickvals"], strict=True))
    assert ticks["Mon 27"] - ticks["Sun 26"] == 25 * HOUR * 1000


def test_an_open_page_follows_a_new_issue(service, client, visit):
    load_and_issue(service, history(run(temperature=10)))
    page = visit(client, "#/site/mast", before=lambda page: page.clock.install(), refusals=[422])
    service.clock.advance(HOUR)
    load(service, history(run(MIDNIGHT + HOUR, temperature=20)))
    issue_if_due(service, "mast")
    page.clock.fast_forward(61_000)
    expect(page.locator("#why h2")).to_contain_text("20.0 °C")
    expect(page.get_by_role("region", name="Since the last issue")).to_contain_text("10.0 °C warmer")


def test_a_zone_is_shown_like_a_site_and_leads_to_its_sites(served, visit):
    page = visit(served, "#/site/all-sites")
    assert drawn(page, "forecast") == served.get("/forecast/all-sites").json()["variables"]["temperature"]["value"][:96]
    expect(page.get_by_role("region", name="Sites in the zone").locator("dd")).to_have_text(["50.0%", "50.0%"])
    page.get_by_role("link", name="Skill").click()
    expect(settled(page).get_by_role("region", name="Every score")).to_be_visible()
    settled(page).get_by_role("link", name="Coast").click()
    expect(page.get_by_role("region", name="Against each source")).to_be_visible()
