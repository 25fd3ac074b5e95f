"""Types as `python:` targets, and `{entry}`."""

import json
import sys
from contextlib import closing
from pathlib import Path

import pytest

from conformance.errors import NoVerdictError
from conformance.targets import make_target
from conformance.targets.base import Crash, Hello
from conformance.targets.options import TargetOptions
from tests.targets.support import outcomes, verdicts

PLAIN = """
from __future__ import annotations
import dataclasses, datetime, enum, typing

@dataclasses.dataclass
class Record:
    n: int
    inner: Record | None = None

class Mapping(typing.TypedDict):
    n: int
    inner: typing.NotRequired[Mapping]

class Colour(enum.Enum):
    RED = "red"

Cursor = str
Day = datetime.date
Mode = typing.Literal["on", "off"]
Either = Record | int
Later = list["Record"]
"""
STRUCTS = """
import typing, msgspec

class Record(msgspec.Struct, omit_defaults=True, rename={"count": "n"}):
    count: int

Records = list[Record]
Count = int
Short = typing.Annotated[str, msgspec.Meta(max_length=1)]
decoder = msgspec.json.Decoder(Record)
"""
COUNTING = """
import os

def pid(text):
    raise ValueError(os.getpid())

also = pid
VERSION = 2

class Failure(Exception):
    pass

def dies(text):
    os._exit(1)

class Stateful:
    def hello(self, request):
        return {}
    def check(self, request):
        return {"accepted": False, "reason": str(os.getpid())}
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, source in {"plain": PLAIN, "structs": STRUCTS, "counting": COUNTING}.items():
        Path(f"{name}.py").write_text(source)


def target(spec):
    return closing(make_target(spec, TargetOptions(python=sys.executable)))


def answers(made, name, *texts):
    session = made.open(Hello("types", f"#/$defs/{name}" if name else "#", {}))
    if session is None:
        return None
    with closing(session):
        return outcomes(session, texts)


@pytest.mark.parametrize(
    ("module", "samples"),
    [
        (
            "plain",
            {
                "Record": ({"n": 1, "inner": {"n": 2, "inner": None}}, {"n": "x"}),
                "Mapping": ({"n": 1, "inner": {"n": 2}}, {"inner": {}}),
                "Colour": ("red", "blue"),
                "Cursor": ("a", 1),
                "Day": ("2024-02-29", "soon"),
                "Mode": ("on", "dim"),
                "Either": (7, []),
                "Later": ([{"n": 1, "inner": None}], [1]),
            },
        ),
        (
            "structs",
            {
                "Record": ({"n": 1}, {"count": 1}),
                "Records": ([{"n": 1}], {"n": 1}),
                "Count": (1, "1"),  # which pydantic would take
                "Short": ("a", "ab"),
                "decoder": ({"n": 1}, {}),
            },
        ),
    ],
)
def test_a_type_reads_and_writes(module, samples):
    with target(f"python:{module}:{{entry}}") as made:
        for name, (valid, invalid) in samples.items():
            found = answers(made, name, json.dumps(valid), json.dumps(invalid), "{")
            assert verdicts(found) == [True, False, False], name
            assert json.loads(found[0].emitted) == valid


def test_one_process_serves_every_entry_point_until_it_dies():
    with target("python:counting.py:{entry}") as made:
        (first,) = answers(made, "pid", "1")
        assert answers(made, "Missing") is None
        assert answers(made, "os.getpid") is None
        assert [answers(made, name) for name in ("", "VERSION", "Failure")] == [None] * 3
        assert answers(made, "also", "1")[0].reason == first.reason
        assert verdicts(answers(made, "dies", "1")) == [Crash]
        assert answers(made, "pid", "1")[0].reason != first.reason


def test_an_object_that_does_not_offer_its_process_gets_a_new_one():
    with target("python:counting:Stateful") as made:
        assert answers(made, "A", "1")[0].reason != answers(made, "B", "1")[0].reason


def test_the_entry_point_may_name_the_module():
    with target("python:{entry}.py:pid") as made:
        assert verdicts(answers(made, "counting", "1")) == [False]
        assert answers(made, "absent") is None
        assert answers(made, ".~1counting") is None


def test_a_missing_module_is_an_error_and_no_missing_name():
    with target("python:absent:{entry}") as made, pytest.raises(NoVerdictError, match="absent"):
        answers(made, "Record")
