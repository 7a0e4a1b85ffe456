"""Adds real replies to the API's description as examples. `python -m tests.api.examples` records them."""

import json
from importlib.resources import files
from typing import Any

from fastapi import FastAPI


def add_examples(app: FastAPI) -> None:
    without = app.openapi

    def with_examples() -> dict[str, Any]:
        document = without()
        for route, example in json.loads(files(__package__).joinpath("examples.json").read_bytes()).items():
            method, path = route.split()
            for status, reply in document["paths"][path][method.lower()]["responses"].items():
                if status.startswith("2"):
                    reply["content"]["application/json"]["example"] = example
        return document

    app.openapi = with_examples  # type: ignore[method-assign]
