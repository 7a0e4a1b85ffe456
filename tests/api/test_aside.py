import os

import pytest

from app.errors import NotFound
from app.service import managing
from app.service.aside import aside, setting_aside
from tests.support.http import assert_problem


@aside
def where_and_when(service, *, site):
    return os.getpid(), service.clock.now(), managing.get_site(service, site).site.id


def test_a_slow_read_runs_beside_a_server_with_its_store_and_clock(service, client, mast):
    paths = [
        "/verification/mast",
        "/observations/mast?start=2024-01-01T00:00Z",
        "/forecast/mast/history?at=23:00&day=0",
    ]
    service.clock.advance(86_400)
    here = where_and_when(service, site="mast")
    replies = [client.get(path).raise_for_status().content for path in paths]
    with setting_aside():
        process, *seen = where_and_when(service, site="mast")
        assert [client.get(path).content for path in paths] == replies
        assert_problem(client.get("/explain/mast/importance"), 404, "not_found", "no trained model")
        with pytest.raises(NotFound):
            where_and_when(service, site="other")
    assert here == (os.getpid(), *seen)
    assert process != os.getpid()
