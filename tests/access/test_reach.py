"""No request makes the service open a file or call a URL that the caller names."""

import json
import select
import socket
import sys
from contextlib import contextmanager
from urllib.parse import quote

from app.service.issuing import issue_if_due
from tests.support.access import filled, operations
from tests.support.databases import on_sqlite

pytestmark = on_sqlite
SITE = {"latitude": 42, "longitude": 18, "timezone": "UTC"}
ROW = {"site": "mast", "valid_time": "2025-07-15T00:00Z", "temperature": 12}
RUN = ROW | {"source": "other", "init_time": "2025-07-15T00:00Z", "available_time": "2025-07-15T00:10Z"}
# A valid body for each route that takes one, so that each field in turn gets as far as it can.
BODIES = {
    "/sites/{site}": SITE,
    "/sites/{site}/methods": {"method": "stack"},
    "/sites/{site}/declarations": {"kind": "suspend", "subject": "other", "start": "2025-07-15T00:00Z"},
    "/zones/{zone}": {"timezone": "UTC", "weights": [{"sites": {"mast": 1}}]},
    "/observations": ROW,
    "/nwp": RUN,
}


@contextmanager
def files_opened():
    opened, watching = [], [True]
    sys.addaudithook(lambda event, details: watching and event == "open" and opened.append(str(details[0])))
    try:
        yield opened
    finally:
        watching.clear()  # a hook cannot be removed


def requests_naming(text, document):
    """With `text` in each parameter of the path and the query, and in each field of the body."""
    yield "GET", f"/assets/{quote(text, safe='')}", {}
    for method, path, operation in operations(document):
        valid, usual = BODIES.get(path, {}), filled(path, "region" if "{zone}" in path else "mast")
        if "{" in path:
            yield method, filled(path, quote(text, safe="")), {"json": valid} if "requestBody" in operation else {}
        for parameter in operation.get("parameters", ()):
            if parameter["in"] == "query":
                yield method, usual, {"params": {parameter["name"]: text}}
        if "requestBody" in operation:
            schema = json.dumps(operation["requestBody"]["content"]["application/json"]["schema"])
            fields = {*valid, "station", "url", "file"}
            for name, model in document["components"]["schemas"].items():
                fields.update(model.get("properties", ()) if f'/{name}"' in schema else ())
            for body in (valid | {field: value} for field in sorted(fields) for value in (text, [text])):
                yield method, usual, {"json": [body] if valid in (ROW, RUN) else body}


def test_no_field_of_any_route_names_a_file_or_a_url(service, client, tmp_path):
    secret = tmp_path / "canary.csv"
    secret.write_text("site,valid_time,temperature\nmast,2025-07-15T00:00Z,31.4159\n")
    document = client.get("/openapi.json").json()
    with socket.create_server(("127.0.0.1", 0)) as listener, files_opened() as opened:
        for text in (str(secret), "../" * 9 + str(secret)[1:], f"http://127.0.0.1:{listener.getsockname()[1]}/canary"):
            for method, url, options in requests_naming(text, document):
                response = client.request(method, url, **options)
                assert response.status_code != 500, (method, url, options)
                assert "31.4159" not in response.text
        issue_if_due(service, "mast")
        assert not [name for name in opened if "canary" in name]
        assert not select.select([listener], [], [], 0)[0]
        secret.read_text()
        assert str(secret) in opened
