"""An adapter for a Python library: libraries.py LIBRARY MODEL."""

import json
import sys
from importlib import import_module

name, model = sys.argv[1:]
library = import_module(name.replace("-", "_"))
ERRORS = ("ValidationError", "DecodeError", "JsonSchemaException")
REFUSALS = (ValueError, RecursionError, *(getattr(library, each, ValueError) for each in ERRORS))


def load(text):
    return json.loads(text, parse_constant=lambda word: int(word))


def validator(schema):
    if name == "fastjsonschema":
        validate = library.compile(schema)
    elif name == "jsonschema":
        validate = library.validators.validator_for(schema)(schema).validate
    else:
        validate = library.validator_for(schema).validate

    def check(text):
        validate(load(text))

    return check


def pydantic_model(_):
    kind = library.TypeAdapter({"int": int, "float": float}[model])

    def check(text):
        value = kind.validate_json(text, strict=True)
        try:
            return kind.dump_json(value).decode()
        except ValueError as error:  # too late to be a refusal
            raise RuntimeError from error

    return check


def msgspec_model(_):
    return lambda text: library.json.encode(library.json.decode(text, type=int)).decode()


def parser(_):
    def check(text):
        if model == "reads":  # its writer has faults of its own
            library.loads(text)
            return None
        written = library.dumps(library.loads(text))
        return written if isinstance(written, str) else written.decode()

    return check


MAKERS = {"pydantic": pydantic_model, "msgspec": msgspec_model}
make = validator if "jsonschema" in name else MAKERS.get(name, parser)

for request in map(json.loads, sys.stdin):
    if request["op"] == "hello":
        check = make(request["schema"])
        reply = {"name": name, "can": [] if make is validator or model == "reads" else ["emit"]}
    else:
        try:
            reply = {"id": request["id"], "accepted": True, "emitted": check(request["text"])}
        except REFUSALS as error:
            reply = {"id": request["id"], "accepted": False, "reason": ascii(str(error)[:200])}
    print(json.dumps(reply), flush=True)
