"""The log, and the ids that tie its lines to requests and jobs."""

import json
import logging
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.service import fleet, logs
from app.service.key_format import new_key
from app.service.pool import open_pool
from app.service.settings import Settings
from tests.support.databases import sqlite_unless_marked
from tests.support.http import assert_problem, client_of


def handler_of(log_format):
    options = logs.logging_config(Settings(log_format=log_format))["handlers"]["stderr"]
    return options.pop("()")(**options)


@pytest.fixture(autouse=True)
def _unconfigured_afterwards(monkeypatch):
    monkeypatch.setattr(logs, "_configured_by", None)
    yield
    logging.captureWarnings(False)


@pytest.fixture
def lines(caplog):
    caplog.set_level(logging.INFO, "app")
    caplog.handler.setFormatter(handler_of("json").formatter)
    return lambda: [json.loads(line) for line in caplog.text.splitlines()]


database_url = sqlite_unless_marked


def formatted(log_format, message):
    return handler_of(log_format).format(logging.makeLogRecord({"msg": message}))


@pytest.mark.parametrize("log_format", ["json", "text"])
def test_secrets_are_blanked(log_format):
    key = new_key()
    message = f"postgresql://me:hunter2@db/x https://host/v1?a=1&apikey=hunter2&b=2 Bearer hunter2hunter2hunter2 {key}"
    line = formatted(log_format, message)
    assert "hunter2" not in line
    assert key not in line
    assert "@db/x https://host/v1?a=1&apikey=***&b=2" in line


@given(st.text())
def test_any_text_makes_one_line(text):
    assert formatted("json", text).isascii()
    assert "\n" not in formatted("json", text) + formatted("text", text)


def test_a_sane_request_id_is_kept_and_any_other_replaced(client):
    assert client.get("/health", headers={"X-Request-ID": "trade-42"}).headers["x-request-id"] == "trade-42"
    given = ["two words", "x" * 129, "", '"quoted"', new_key()]
    made = {client.get("/health", headers={"X-Request-ID": each}).headers["x-request-id"] for each in given}
    assert len(made - set(given)) == len(given)


@pytest.mark.parametrize(("wanted", "logged"), [("notable", [404, 202]), ("all", [200, 404, 202]), ("none", [])])
def test_which_requests_are_logged(service, lines, wanted, logged):
    service = replace(service, settings=service.settings.model_copy(update={"log_requests": wanted}))
    with client_of(service) as client:
        replies = [client.get("/health"), client.get("/forecast/x?variables=private"), client.post("/retrain", json={})]
    ids = {reply.status_code: reply.headers["x-request-id"] for reply in replies}
    found = [line for line in lines() if line["logger"] == "app.requests"]
    assert [(line["status"], line["request_id"]) for line in found] == [(status, ids[status]) for status in logged]
    assert "private" not in str(found)


def test_a_fault_is_logged_under_the_id_that_its_caller_got(service, lines, monkeypatch):
    monkeypatch.setattr(fleet, "survey", lambda _: 1 / 0)
    with client_of(service) as client:
        reply = client.get("/fleet")
    assert_problem(reply, 500, "internal_error")
    (line,) = lines()
    assert (line["level"], line["request_id"]) == ("ERROR", reply.headers["x-request-id"])
    assert "ZeroDivisionError" in line["exception"]


def test_a_training_process_logs_with_its_job_id(capfd):
    handler_of("json")
    with open_pool() as pool, logs.bound(job_id="j1"):
        pool.submit(logs.carried(logging.getLogger("app.fitting").warning), "Fitting %s", "mast").result()
    line = json.loads(capfd.readouterr().err)
    assert (line["message"], line["job_id"]) == ("Fitting mast", "j1")
