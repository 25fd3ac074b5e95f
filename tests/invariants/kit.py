"""Small implementations of small schemas, run in this process."""

import json
from decimal import Decimal
from pathlib import Path

from conformance import api
from conformance.document.write import write

TEXT = {"type": "string"}


def closed(**members):
    schema = {"type": "object", "properties": members, "additionalProperties": False}
    return schema | {"required": list(members)}


def need(holds):
    if not holds:
        raise ValueError("invalid")


class Sdk:
    """`read` refuses by ValueError, and returns what is written back."""

    def __init__(self, read, canonical=None, can=("emit",)):
        self.read, self.canonical = read, canonical
        self.can = [*can, "canonical"] if canonical else list(can)

    def hello(self, request):
        return {"can": self.can}

    def check(self, request):
        try:
            value = json.loads(request["text"], parse_float=Decimal, parse_constant=int)
            write(value).encode()
            value = self.read(value)
            signed = self.canonical and self.canonical(value)
        except (ValueError, RecursionError):
            return {"accepted": False}
        return {"accepted": True, "emitted": write(value), "canonical": signed}


def only_member(check, keep=lambda value: value, **more):
    """For `closed(a=...)`."""

    def read(value):
        need(isinstance(value, dict) and value.keys() == {"a"} and check(value["a"]))
        return {"a": keep(value["a"])}

    return Sdk(read, **more)


def folder(path, schema, manifest="", **modules):
    Path(path, "schema.json").write_text(json.dumps(schema))
    Path(path, "contract.toml").write_text(f'format = 1\nschema = "schema.json"\n{manifest}')
    for name, text in modules.items():
        Path(path, f"{name}.py").write_text(text)
    return path


class Outcome:
    def __init__(self, contract, target, **flags):
        self.run = api.run(contract, target=target, **{"seed": 0, "examples": 0} | flags)
        self.results = {str(result.invariant): result for result in self.run.results}
        self.codes = {each.code for result in self.run.results for each in result.findings}

    def __getitem__(self, invariant):
        return str(self.results[invariant].status)
