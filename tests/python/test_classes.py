"""Tests the names of the generated classes, and which class a document gets."""

import json
import re
from pathlib import Path

import pytest

from support import SAMPLE, dump, models_in


def smallest_document(schema, root):
    """Returns a valid document that has only the required fields, and the first choice of each enum."""
    if "$ref" in schema:
        return smallest_document(root["definitions"][schema["$ref"].rpartition("/")[2]], root)
    if "const" in schema:
        return schema["const"]
    if choices := schema.get("oneOf") or schema.get("anyOf"):
        return smallest_document(choices[0], root)
    if schema.get("type") == "object":
        document = {name: smallest_document(schema["properties"][name], root) for name in schema.get("required", [])}
        for part in schema.get("allOf", []):
            document |= smallest_document(part, root)
        return document
    if "allOf" in schema:
        return smallest_document(schema["allOf"][0], root)
    if schema.get("type") == "array":
        return [smallest_document(schema["items"], root)]
    return {"string": "text", "integer": 1, "number": 1.5, "boolean": True}.get(str(schema.get("type")))


def test_every_class_is_named_by_the_schema(client):
    for name, module in client.modules.items():
        schema = client.schemas[name]
        source = Path(module.__file__).read_text(encoding="utf-8")
        classes = set(re.findall(r"^class (\w+)", source, re.MULTILINE))
        assert classes == {schema["title"], *schema.get("definitions", {})}
        assert not any(class_name[-1].isdigit() for class_name in classes)
        assert "from enum import" not in source, "a member of an Enum is not equal to its string"


@pytest.mark.parametrize("extra", [{}, {"laterField": 1, "anotherLaterField": 2}], ids=["exact", "later fields"])
@pytest.mark.parametrize(
    ("name", "union", "tag"),
    [
        ("patch", "Patch", "type"),
        ("event", "Event", "type"),
        ("home-event", "HomeEvent", "type"),
        ("session", "Block", "kind"),
        ("session", "Preview", "type"),
    ],
)
def test_each_variant_gets_the_class_that_is_named_after_its_tag(client, name, union, tag, extra):
    root = client.schemas[name]
    *known, other = root["definitions"].get(union, root)["oneOf"]
    union_class = getattr(client.modules[name], union)
    for choice in known:
        document = smallest_document(choice, root)
        variant = union_class.model_validate_json(json.dumps(document | extra)).root
        assert type(variant).__name__ == document[tag][0].upper() + document[tag][1:] + union
        assert dump(variant) == document

    document = smallest_document(other, root) | {tag: "later"} | extra
    variant = union_class.model_validate_json(json.dumps(document)).root
    assert type(variant).__name__ == f"Other{union}"
    assert dump(variant) == document


def test_a_session_of_a_later_release_parses(client, offshoot):
    document = json.loads(offshoot.text("show", SAMPLE, "--json"))
    for agent in document["agents"]:
        agent |= {"status": "paused", "mood": "fine"}
        for block in agent["blocks"]:
            block["colour"] = "red"
    document["agents"][0]["blocks"].insert(0, {"kind": "video", "at": 5, "frames": 2})

    session = client.load("session", json.dumps(document))
    assert session.agents[0].status == "paused"
    video = session.agents[0].blocks[0]
    assert (video.kind, video.at, video.frames) == ("video", 5, 2)
    assert [model for model in models_in(session) if type(model).__name__.startswith("Other")] == [video]
