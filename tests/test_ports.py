"""Tests start many servers side by side, so a port that is given out twice fails one of them at random."""

import socket

import pytest

from tests.support.processes import free_port


def test_a_free_port_is_given_to_nobody_else():
    reserved = [free_port() for _ in range(20)]
    for _ in range(5000):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            assert listener.getsockname()[1] not in reserved


def test_a_free_port_refuses_callers_until_a_server_takes_it():
    address = ("127.0.0.1", free_port())
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(address)
    for _ in ("start", "restart"):
        with socket.create_server(address), socket.create_connection(address) as caller:
            assert caller.getpeername() == address
