"""Schemathesis makes requests from the OpenAPI document, valid and not, to a store with trained models and a zone."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from app.api.main import create_app
from app.learn.zones import Weights
from app.service import zones
from app.service.settings import Settings
from tests.schemas.sample import COAST, STATION, VALLEY, ZONE
from tests.support.frozen import in_folder, thawed
from tests.support.http import client_of

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 12))
DOCUMENT = create_app(Settings()).openapi()
SCHEMA = schemathesis.openapi.from_dict(DOCUMENT)
# Deletions come last, so that the others have something to read.
OPERATIONS = sorted((each.ok() for each in SCHEMA.get_all_operations()), key=lambda each: each.method == "delete")


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def served(request, tmp_path_factory):
    url = request.getfixturevalue("cluster").new_database() if request.param == "postgresql" else None
    with thawed(in_folder(tmp_path_factory.mktemp("store"), url)) as service, client_of(service) as client:
        zones.put_zone(service, ZONE, [Weights(0, {VALLEY: 1, COAST: 3})])
        job = client.post("/retrain", json={}).json()["id"]
        models = [each["id"] for each in client.get("/models").json()]
        yield service, client, {"site": [VALLEY, ZONE, STATION.id], "zone": [ZONE], "id": [job, *models[:3]]}


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda each: each.label)
def test_every_reply_is_a_documented_one_and_none_is_a_fault_of_ours(served, operation):
    service, client, existing = served
    cases = st.one_of(*(operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode))

    @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck))
    @given(cases, st.integers(0, 99))
    def check(case, choice):
        if choice % 5 < 4:  # a made-up id would nearly always end in 404
            case.path_parameters = {
                name: existing[name][choice % len(existing[name])] for name in case.path_parameters or {}
            }
        if choice % 2 and case.query:  # and among many made-up parameters one is nearly always wrong
            required = {each.name for each in operation.query if each.is_required}
            kept = {*required, sorted(case.query)[choice // 2 % len(case.query)]}
            case.query = {name: value for name, value in case.query.items() if name in kept}
        service.clock.advance(1)  # two forecasts of a site cannot share a second
        reply = case.call(base_url=str(client.base_url))
        assert reply.status_code < 500 or reply.json()["code"] == "no_current_forecast", reply.text
        case.validate_response(
            reply, checks=[status_code_conformance, content_type_conformance, response_schema_conformance]
        )

    check()
