"""Records app/api/examples.json: real replies about the simulated sample store, cut short."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from app import api
from app.service import skill
from tests.schemas.sample import COAST, STATION, VALLEY, ZONE
from tests.support.frozen import in_folder, thawed
from tests.support.http import client_of

_OPEN_ENDED = ("features", "causes", "settings", "libraries", "variables", "by", "lead_day")


def shortened(value, key=""):
    if isinstance(value, list):
        return [shortened(each) for each in value[: 1 if value and isinstance(value[0], dict) else 2]]
    if isinstance(value, dict):
        most = None if key not in _OPEN_ENDED else 1 if any(isinstance(each, dict) for each in value.values()) else 2
        return {name: shortened(each, name) for name, each in list(value.items())[:most]}
    return round(value, 3) if isinstance(value, float) else value


def recorded(service, client):
    examples = {}

    def record(route, body=None, query=None, **ids):
        service.clock.advance(1)  # two forecasts of a site cannot share a second
        method, path = route.split()
        reply = client.request(method, path.format(**{"site": VALLEY, "zone": ZONE} | ids), json=body, params=query)
        assert reply.is_success, reply.text
        examples[route] = shortened(reply.json())
        return reply.json()

    for name in ("importance", "summary", "dependence", "interactions", "cohorts"):
        record(f"GET /explain/{{site}}/{name}", site=COAST)
    record("GET /explain/{site}")
    record("GET /forecast/{site}/issues")
    record("GET /forecast", query={"sites": f"{VALLEY},nowhere", "variables": "temperature"})
    record("GET /heat/{site}", site=STATION.id)
    record("GET /verification/{site}")
    record("GET /sites")
    record("PUT /sites/{site}", record("GET /sites/{site}"))
    record("PUT /zones/{zone}", {"name": "Simulated region", "weights": [{"sites": {VALLEY: 1, COAST: 3}}]})
    record("GET /zones")
    record("GET /zones/{zone}")
    reading = {"site": VALLEY, "valid_time": "2025-01-01T00:00Z", "temperature": 1.5}
    arrival = {"available_time": "2024-12-31T16:00Z"}
    record("POST /observations", [reading])
    record("POST /nwp", [reading | {"source": "sim", "init_time": "2024-12-31T12:00Z", **arrival}])
    period = {"start": "2025-01-01T00:00Z", "end": "2025-01-02T00:00Z"}
    record("POST /sites/{site}/declarations", {"kind": "exclude", "note": "Iced over", **period})
    record("GET /sites/{site}/declarations")
    record("GET /jobs/{id}", id=record("POST /retrain", {})["id"])
    record("POST /hindcasts", {"sites": [VALLEY]})
    models = record("GET /models", query={"site": VALLEY, "variable": "temperature"})
    record("GET /models/{id}", id=models[0]["id"])
    record("POST /models/{id}/promote", id=models[0]["id"])
    record("GET /sites/{site}/methods")
    record("PUT /sites/{site}/methods", {"method": "auto"})
    record("GET /observations/{site}", query={"variables": "temperature"})
    record("GET /audit")
    skill.refresh(service)
    record("GET /fleet")
    record("GET /health")
    record("GET /ready")
    return examples


if __name__ == "__main__":
    with TemporaryDirectory() as folder, thawed(in_folder(Path(folder))) as service, client_of(service) as client:
        lines = (f"  {json.dumps(route)}: {json.dumps(each)}" for route, each in recorded(service, client).items())
        Path(api.__file__).with_name("examples.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
