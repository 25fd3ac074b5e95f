import json
import shlex
import sys
from decimal import Decimal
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


def test_the_harness_must_know_the_dialect():
    def hello(draft):
        return Hello("one", "#", {"$schema": f"https://json-schema.org/{draft}/schema", "const": 1})

    assert verdicts(run(HARNESS, ["1"], hello=hello("draft-07"))) == [True]
    assert make_target(HARNESS, TargetOptions()).open(hello("draft-04")) is None


def test_a_program_that_is_no_harness_gets_one_message():
    with pytest.raises(NoVerdictError, match="use cmd:"):
        opened("bowtie:cat")
