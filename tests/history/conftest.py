import pytest

from tests.support.http import client_of


@pytest.fixture
def client(service):
    with client_of(service) as opened:
        yield opened
