"""Runs the binary in a scratch home, and generates Python clients from its schemas."""

import importlib.util
import json
import os
import subprocess
import sys
import warnings
from pathlib import Path

from datamodel_code_generator.__main__ import main as datamodel_codegen
from pydantic import BaseModel, RootModel

PROJECT = Path(__file__).parents[2]
SAMPLE = PROJECT / "examples/sample/chats/checkout.jsonl"
CHAT = PROJECT / "tests/python/chat.jsonl"


class Offshoot:
    """The binary under test. Its environment has only `HOME`, so it cannot find the user's own sessions."""

    def __init__(self, home):
        self.home = home

    def start(self, *args):
        return subprocess.Popen(
            [os.environ["OFFSHOOT"], *args],
            env={"HOME": str(self.home)},
            cwd=self.home,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def text(self, *args):
        with self.start(*args) as process:
            output, _ = process.communicate()
        assert process.returncode == 0, args
        return output


class Client:
    """The modules that datamodel-code-generator makes with the given options, one for each schema."""

    def __init__(self, offshoot, folder, options):
        self.schemas = {}
        self.modules = {}
        for name in offshoot.text("schema", "--list").split():
            schema = folder / f"{name}.schema.json"
            schema.write_text(offshoot.text("schema", name), encoding="utf-8")
            source = folder / f"{folder.name}_{name.replace('-', '_')}.py"
            # The generator warns about each integer format that it does not know, such as `uint64`, and uses `int`.
            with warnings.catch_warnings(action="ignore"):
                assert datamodel_codegen(["--input", str(schema), "--output", str(source), *options]) == 0
            self.schemas[name] = json.loads(schema.read_bytes())
            self.modules[name] = import_file(source)

    def load(self, name, text):
        """Parses a document of the schema `name`. If the schema is a union, returns the variant."""
        parsed = getattr(self.modules[name], self.schemas[name]["title"]).model_validate_json(text)
        return parsed.root if isinstance(parsed, RootModel) else parsed

    def parse(self, name, text):
        """Like `load`, and checks that the result has all of the data, in classes that are made for it."""
        parsed = self.load(name, text)
        assert dump(parsed) == json.loads(text)
        for model in models_in(parsed):
            assert not isinstance(model, RootModel), "a field's value must be usable without `.root`"
            assert not type(model).__name__.startswith("Other"), "a known variant must have its own class"
        return parsed


def import_file(path):
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    # Pydantic looks the module up by its name to resolve the annotations.
    sys.modules[spec.name] = module
    spec.loader.exec_module(module)
    return module


def dump(model):
    return model.model_dump(mode="json", by_alias=True, exclude_unset=True, warnings="error")


def models_in(value):
    """Yields each instance of a generated class in `value`, at any depth."""
    if isinstance(value, BaseModel):
        yield value
        value = dict(value)
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from models_in(item)


def class_names(value):
    return {type(model).__name__ for model in models_in(value)}
