"""Keys for tests, and the routes that a server describes."""

import re

from app.service import keys


def bearer(key):
    return {"authorization": f"Bearer {key}"}


def new_key(service, role, name=None):
    """The header that carries it."""
    return bearer(keys.create(service, name or role, role)[1])


def operations(document):
    return [(method.upper(), path, each) for path, found in document["paths"].items() for method, each in found.items()]


def filled(path, text="nowhere"):
    return re.sub(r"\{\w+\}", lambda _: text, path)
