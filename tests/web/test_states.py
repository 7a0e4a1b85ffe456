"""Empty stores, bad links, failures, hostile text, keys and small screens."""

from dataclasses import replace

from playwright.sync_api import expect

from app.service import keys
from app.weather.times import DAY
from tests.support.browser import PHONE, settled
from tests.support.histories import SITE, history, run
from tests.support.stores import load, load_and_issue

HOSTILE = "<img src=x onerror=alert(1)><a href='/x'>&amp;</a>"


def show(page, link):
    page.evaluate("(link) => { location.hash = link }", link)
    return settled(page).locator("main")


def test_each_empty_view_says_what_is_missing(service, client, visit):
    page = visit(client, refusals=[404, 422, 503])
    expect(page.locator("main")).to_contain_text("No sites yet")
    load(service, history())
    expect(show(page, "#/fleet")).to_contain_text("No forecast")
    expect(show(page, "#/site")).to_contain_text("No current forecast")
    expect(show(page, "#/skill")).to_contain_text("Nothing to score yet")
    expect(show(page, "#/models")).to_contain_text("No model has been trained yet")
    expect(show(page, "#/site/%E0%A4%A")).to_contain_text("No such site")
    expect(show(page, "#/constructor?sort=constructor&page=-3&show=x")).to_contain_text("1\u20131 of 1")


def test_a_forecast_that_has_run_out_can_still_be_looked_at(service, client, visit):
    load_and_issue(service, history(run(temperature=10)))
    service.clock.advance(10 * DAY)
    page = visit(client, "#/site/mast", refusals=[404, 422, 503])
    page.get_by_role("button", name="Show the last issue").click()
    expect(settled(page).locator("#why h2")).to_contain_text("10.0 °C")
    expect(page.get_by_role("alert")).to_have_count(0)
    for issue in ("2001-01-01T00:00:00Z", "nonsense"):
        expect(show(page, f"#/site/mast?issue={issue}")).to_contain_text("No forecast at that time")


def test_a_failure_is_explained_and_can_be_tried_again(served, visit):
    def broken(page):
        page.route("**/fleet", lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"), times=1)
        page.route("**/observations/*", lambda route: route.abort())

    page = visit(served, "#/site/sim-valley", before=broken, refusals=[502, "ERR_FAILED"])
    expect(page.get_by_role("alert")).to_contain_text("The server answered 502.")
    page.get_by_role("button", name="Try again").click()
    expect(settled(page).get_by_text("The observations could not be read.")).to_be_visible()
    expect(page.locator("#why .sentence")).to_be_visible()


def test_a_hostile_name_stays_text_in_every_view(service, client, visit):
    load_and_issue(service, history(run(temperature=10), site=replace(SITE, name=HOSTILE)))
    page = visit(client, refusals=[422], device=PHONE)
    for view in ("fleet", "site/mast", "skill/mast", "models/mast", f"site/{HOSTILE.replace('/', '%2F')}"):
        expect(show(page, f"#/{view}")).to_contain_text(HOSTILE)
        expect(page.locator("main img, a[href='/x']")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


def test_a_hostile_input_name_stays_text_in_a_plot(served, visit):
    name = "<a href='/x'>y</a><b>&lt;"

    def renamed(route):
        route.fulfill(json=route.fetch().json() | {"features": {name: 1}})

    page = visit(served, "#/models/sim-valley", before=lambda page: page.route("**/importance?*", renamed))
    expect(page.get_by_role("img", name="by input").locator(".ytick")).to_have_text([name])


def test_a_key_is_asked_for_sent_only_in_a_header_and_its_role_explained(service, client, visit):
    load_and_issue(service, history(run(temperature=10)))
    reader, admin = (keys.create(service, role, role)[1] for role in ("read", "admin"))
    addresses = []
    page = visit(client, "#/site/mast", refusals=[401, 403, 422])
    page.on("request", lambda it: addresses.append(it.url))

    def enter(key):
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
        return settled(page)

    expect(page.get_by_role("alert")).to_contain_text("This service needs a key")
    expect(page.get_by_label("API key")).to_be_focused()
    expect(enter("wrong").get_by_role("alert")).to_contain_text("That key was not accepted")
    with enter(f" {reader} ").expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert "temperature" in download.value.path().read_text()
    assert page.evaluate("localStorage.length") == 0

    show(page, "#/models/mast").get_by_role("button", name="Retrain").click()
    expect(page.get_by_role("alert")).to_contain_text("this request needs admin")
    page.get_by_label("Remember it").check()
    enter(admin).get_by_role("button", name="Retrain").click()
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    assert [url for url in (*addresses, page.url) if reader in url or admin in url] == []

    page.get_by_role("button", name="Forget key").click()
    expect(page.get_by_role("alert")).to_contain_text("This service needs a key")
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0


def test_every_view_fits_a_phone_in_the_dark_and_an_hour_can_be_tapped(served, visit):
    page = visit(served, device=PHONE, color_scheme="dark")
    for view in ("fleet", "skill/sim-valley", "models/sim-valley", "site/sim-valley"):
        show(page, f"#/{view}")
        overflowing = "[...document.querySelectorAll('html, .scroll')].filter((it) => it.scrollWidth > it.clientWidth)"
        assert page.evaluate(f"{overflowing}.length") == 0, view
    page.locator(".nsewdrag").tap()
    page.wait_for_url("**/sim-valley?hour=2025-07-16T1*")

    paper = page.locator(".forecast .main-svg").first
    expect(paper).to_have_css("background-color", "rgb(22, 29, 38)")
    page.emulate_media(color_scheme="light")
    expect(paper).to_have_css("background-color", "rgb(255, 255, 255)")


def test_the_reference_sets_out_every_route_and_can_call_one(served, visit):
    page = visit(served, "docs")
    paths = served.get("/openapi.json").json()["paths"]
    expect(page.locator(".operation")).to_have_count(sum(map(len, paths.values())))
    for _ in range(2):  # the routes, and then their responses
        page.evaluate("document.querySelectorAll('details').forEach((it) => { it.open = true })")
        expect(page.locator("details:not(:has(> div))[open]")).to_have_count(0)
    route = page.locator(".operation").filter(has=page.get_by_text("/forecast/{site}", exact=True))
    expect(route.locator(".fields").first).to_contain_text("issue_time")
    route.get_by_label("site", exact=True).fill("sim-valley")
    route.get_by_label("hours").fill("1")
    page.keyboard.press("Enter")
    expect(route.locator("pre")).to_have_text(served.get("/forecast/sim-valley?hours=1").text)
