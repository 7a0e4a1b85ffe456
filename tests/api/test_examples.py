"""Every JSON body and reply is typed, and has an example that fits its type."""

import jsonschema_rs
import pytest

from app.api.main import create_app
from app.service.settings import Settings

DOCUMENT = create_app(Settings()).openapi()
SCHEMAS = DOCUMENT["components"]["schemas"]
CONTENTS = {
    f"{method} {path} {part}": content
    for path, operations in DOCUMENT["paths"].items()
    for method, operation in operations.items()
    for part, described in {"body": operation.get("requestBody", {}), **operation["responses"]}.items()
    if (content := described.get("content", {}).get("application/json")) is not None
}


def examples_of(schema):
    """Its own, or else one put together from those of its parts."""
    if "$ref" in schema:
        return examples_of(SCHEMAS[schema["$ref"].rpartition("/")[2]])
    if "examples" in schema or "example" in schema:
        return schema.get("examples") or [schema["example"]]
    if "items" in schema:
        return [[each] for each in examples_of(schema["items"])]
    if "anyOf" in schema:
        return [each for option in schema["anyOf"] for each in examples_of(option)]
    parts = {name: found[0] for name, each in schema.get("properties", {}).items() if (found := examples_of(each))}
    return [parts] if parts else []


@pytest.mark.parametrize("name", CONTENTS)
def test_it_has_an_example_of_its_type(name):
    content = CONTENTS[name]
    assert content["schema"]
    validator = jsonschema_rs.validator_for(content["schema"] | {"components": DOCUMENT["components"]})
    examples = [content["example"]] if "example" in content else examples_of(content["schema"])
    assert examples
    for example in examples:
        validator.validate(example)
