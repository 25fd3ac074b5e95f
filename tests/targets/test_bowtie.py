import json
import shlex
import sys
from decimal import Decimal
from importlib.util import find_spec
from pathlib import Path

import pytest

from conformance.errors import NoVerdictError
from conformance.targets import make_target
from conformance.targets.base import Crash, Hello, Identity, Inexpressible, Unanswered
from conformance.targets.options import TargetOptions
from tests.targets.support import HERE, opened, outcomes, run, verdicts

HARNESS = "bowtie:" + shlex.join([sys.executable, "-S", str(HERE / "bowtie_harness.py")])
ONE = Hello("one", "#", {"const": 1})


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_document_reaches_the_harness_with_its_exact_value():
    hello = Hello("exact", "#", {"const": ["é\u2028\U0001f600", Decimal("0.10000000000000000001")]})
    texts = ['[\r\n"é\u2028\U0001f600",\t0.10000000000000000001]\n', '["é\u2028\U0001f600",0.1]']
    with opened(HARNESS, hello) as session:
        assert verdicts(outcomes(session, texts)) == [True, False]
    assert session.identity == Identity("const", "2")
    assert Path("stopped").exists()


def test_what_only_a_parser_could_judge_is_not_sent():
    texts = ["", "{", "NaN", '1,"valid":true', "\ufeff1", '{"a":1,"a":1}', '"\\ud800"', "[-1e400]"]
    texts += ["1e999999999", "[" * 61 + "]" * 61, "[" * 5000 + "]" * 5000]
    found = run(HARNESS, ["1"] * 20 + texts + ['"die"', "{", "1"], hello=ONE)
    assert verdicts(found[20:]) == [Inexpressible] * len(texts) + [Crash, Inexpressible, True]


def test_an_error_is_a_crash_and_a_skip_is_no_verdict():
    errored, skipped = {"errored": True, "context": {"message": "boom"}}, {"skipped": True}
    replies = [errored, {"results": [errored]}, skipped, {"results": [skipped]}]
    replies += [{}, {"results": []}, {"results": [{"valid": 1}]}]
    found = run(HARNESS, [json.dumps({"reply": reply}) for reply in replies], hello=ONE)
    assert verdicts(found) == [Crash] * 2 + [Unanswered] * 5
    assert found[0].detail == "boom"
    assert "skipped" in found[3].reason


def test_a_schema_that_the_harness_cannot_compile_blames_no_document():
    found = run(HARNESS, ["1", "2"], hello=Hello("other", "#", {"minimum": 1}))
    assert verdicts(found) == [Unanswered] * 2
    assert found[0].reason.endswith("cannot use the schema:\nunknown keyword")


@pytest.mark.skipif(not find_spec("bowtie"), reason="bowtie-json-schema is not installed")
def test_every_request_is_valid_under_the_schemas_that_bowtie_publishes():
    from jsonschema import Draft202012Validator
    from referencing import Registry
    from referencing.jsonschema import DRAFT202012

    files = Path(find_spec("bowtie").origin).with_name("schemas").rglob("*.json")
    registry = [DRAFT202012.create_resource(json.loads(f.read_bytes())) for f in files] @ Registry()
    command = {"$ref": "tag:bowtie.report,2023:ihop#/$defs/command"}
    validator = Draft202012Validator(command, registry=registry.crawl())
    run(HARNESS, ["1", '{"é": [null]}'], hello=ONE)
    requests = list(map(json.loads, Path("requests").read_text().splitlines()))
    assert {request["cmd"] for request in requests} == {"start", "dialect", "run", "stop"}
    assert all(map(validator.is_valid, requests))
    assert not validator.is_valid(requests[-2] | {"id": 1})


def test_a_harness_from_before_the_output_member_is_asked_without_it():
    assert verdicts(run(f"{HARNESS} early", ["1", "2"], hello=ONE)) == [True, False]


def test_the_harness_must_know_the_dialect():
    def hello(draft):
        return Hello("one", "#", {"$schema": f"https://json-schema.org/{draft}/schema", "const": 1})

    assert verdicts(run(HARNESS, ["1"], hello=hello("draft-07"))) == [True]
    assert make_target(HARNESS, TargetOptions()).open(hello("draft-04")) is None


def test_a_program_that_is_no_harness_gets_one_message():
    with pytest.raises(NoVerdictError, match="use cmd:"):
        opened("bowtie:cat")
