from dataclasses import replace

from playwright.sync_api import expect

from tests.support.browser import settled
from tests.support.histories import SITE, history, run
from tests.support.stores import load, load_and_issue


def names(page):
    return page.locator("tbody td:first-child a")


def test_the_fleet_shows_each_site_and_zone_with_the_apis_figures_and_needs_no_chart_library(served, visit):
    fetched = []
    page = visit(served, before=lambda page: page.on("request", lambda it: fetched.append(it.url)))
    expect(names(page)).to_have_text(["All sites", "Coast (simulated)", "Valley (simulated)"])
    expect(page.get_by_text("Simulated data.")).to_be_visible()
    valley = next(each for each in served.get("/fleet").json()["sites"] if each["site"] == "sim-valley")
    row = page.get_by_role("row").filter(has_text="sim-valley")
    for text in ("Current", "just now", "30 min ago", "trained", f"{valley['gain_on_raw']:+.0%}"):
        expect(row).to_contain_text(text)
    assert [url for url in fetched if "plotly" in url] == []

    page.get_by_role("button", name="Zones").click()
    expect(names(page)).to_have_text(["All sites"])
    names(page).click()
    expect(settled(page).get_by_role("heading", level=1)).to_have_text("All sites")


def test_sorting_by_gain_puts_those_without_one_last_either_way(served, visit):
    fleet = served.get("/fleet").json()
    for each in fleet["sites"]:
        each["gain_on_raw"] = {"sim-valley": -0.1, "sim-coast": 0.3}.get(each["site"])
    rising = ["Valley (simulated)", "Coast (simulated)"]
    page = visit(served, before=lambda page: page.route("**/fleet", lambda route: route.fulfill(json=fleet)))
    page.get_by_role("button", name="Gain on raw").click()
    expect(names(page)).to_have_text([*rising[::-1], "All sites"])
    page.keyboard.press("Enter")  # the focus has stayed on the heading
    expect(names(page)).to_have_text([*rising, "All sites"])
    expect(page.get_by_role("columnheader", name="Gain on raw")).to_have_attribute("aria-sort", "ascending")


def test_a_thousand_sites_are_searched_sorted_and_paged_without_asking_again(service, client, visit):
    load(service, *(history(site=replace(SITE, id=f"s{n}", name=f"Mast {n}")) for n in range(999)))
    load_and_issue(service, history(run(temperature=10), site=replace(SITE, id="orly", name="Aéroport d'Orly")))
    page = visit(client)
    fetched = []
    page.on("request", lambda it: fetched.append(it.url))
    expect(page.get_by_role("status")).to_have_text("1\u201350 of 1,000")
    expect(names(page)).to_have_count(50)
    expect(names(page).first).to_have_text("Mast 0")  # it has no forecast, so it comes first

    page.get_by_role("searchbox").press_sequentially("ORLY aero")
    expect(names(page)).to_have_text(["Aéroport d'Orly"])
    page.get_by_role("searchbox").fill("nowhere")
    expect(page.get_by_text("No site matches")).to_be_visible()
    page.get_by_role("searchbox").fill("mast")
    page.get_by_role("button", name="Site", exact=True).click()
    page.get_by_role("button", name="Site", exact=True).click()
    page.get_by_role("button", name="Next page").click()
    expect(names(page).first).to_have_text("Mast 948")
    assert [url for url in fetched if "/assets/" not in url] == []

    page.reload()
    expect(names(settled(page)).first).to_have_text("Mast 948")
    expect(page.get_by_role("searchbox")).to_have_value("mast")


def test_an_open_page_keeps_up_and_says_when_it_cannot(service, client, visit):
    load_and_issue(service, history(run(temperature=10)))
    page = visit(client, before=lambda page: page.clock.install(), refusals=["ERR_FAILED"])
    service.clock.advance(600)
    page.clock.fast_forward(61_000)
    expect(page.get_by_role("row").last).to_contain_text("10 min ago")

    page.route("**/fleet", lambda route: route.abort())
    page.clock.fast_forward(61_000)
    expect(page.get_by_text("This page may be out of date.")).to_be_visible()
    expect(names(page)).to_have_text(["Mast"])
