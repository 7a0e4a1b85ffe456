"""What a page on another origin can do to a server without keys, with the headers that a real browser sends."""

import pytest

from tests.support.browser import CHROMIUM, chromium
from tests.support.databases import on_sqlite
from tests.support.http import client_of
from tests.support.processes import eventually
from tests.support.stores import rows_of

pytestmark = [on_sqlite, pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")]
ATTEMPTS = """async target => {
  await fetch(`${target}/retrain`, {method: "POST", mode: "no-cors"});
  await fetch(`${target}/forecast/mast`, {mode: "no-cors"});
  await new Promise(onload => document.body.append(
    Object.assign(document.createElement("iframe"), {src: `${target}/sites`, onload})));
  document.body.insertAdjacentHTML("beforeend", `<a href="${target}/">A shared link</a>`);
  return fetch(`${target}/sites`).then(reply => reply.text(), () => "unreadable");
}"""


def test_another_page_can_link_to_the_dashboard_and_do_nothing_else(service, client, caplog):
    def refused():
        return [each.path for each in caplog.records if each.name == "app.requests" and each.status == 403]

    caplog.set_level("INFO", "app.requests")
    target = str(client.base_url).rstrip("/")
    with client_of(service) as other, chromium() as browser:
        page = browser.new_page()
        page.goto(f"http://localhost:{other.base_url.port}/health")
        assert page.evaluate(ATTEMPTS, target) == "unreadable"
        eventually(lambda: len(refused()) >= 4)  # a request is logged after its reply
        assert refused() == ["/retrain", "/forecast/mast", "/sites", "/sites"]
        assert rows_of(service, "jobs") == []
        with page.expect_navigation() as followed:
            page.get_by_text("A shared link").dispatch_event("click")
        assert followed.value.status == 200
        assert page.evaluate("fetch('/retrain', {method: 'POST'}).then(reply => reply.status)") == 202
