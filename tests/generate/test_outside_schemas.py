"""Schemas that others wrote all yield documents, under labels that a second validator confirms."""

import subprocess
import sys
from itertools import islice

import pytest

from conformance.contracts.load import load_contract
from conformance.document.parse import parse
from conformance.generate.cases import Generator
from tests.generate.support import generator_for
from tests.support import SHARED, needs_shared, sampled, thorough

pytestmark = needs_shared
SUITE = SHARED / "json-schema-test-suite"
DRAFTS = {
    **{f"draft{n}": f"http://json-schema.org/draft-0{n}/schema#" for n in (4, 6, 7)},
    **{f"draft{n}": f"https://json-schema.org/draft/{n}/schema" for n in ("2019-09", "2020-12")},
}


def first_of_each_label(generator, wanted):
    found = {}
    for case in islice(generator.sweep(), 2_000):
        if not case.mistake.name.startswith("not-"):
            found.setdefault(case.expect, case)
        if found.keys() >= wanted:
            break
    return found


@pytest.mark.parametrize("draft", sampled(DRAFTS, 2))
def test_every_group_of_the_official_suite(draft):
    for file in sorted((SUITE / "tests" / draft).glob("*.json")):
        for group in parse(file.read_text(encoding="utf-8")):
            schema = group["schema"]
            schema = {"$schema": DRAFTS[draft], **schema} if isinstance(schema, dict) else schema
            generator = generator_for(schema, {"http://localhost:1234/": SUITE / "remotes"})
            wanted = {"accept" if test["valid"] else "reject" for test in group["tests"]}
            assert first_of_each_label(generator, wanted).keys() >= wanted, group["description"]


@pytest.mark.parametrize(
    ("folder", "depth"), [("hard-schemas", 400), pytest.param("schemastore", 60, marks=thorough)]
)
def test_real_and_hard_schemas(folder, depth):
    files = sorted((SHARED / folder).glob("*.json"))
    assert files
    for file in files:
        generator = Generator(*load_contract(str(file)))
        assert first_of_each_label(generator, {"accept", "reject"}).keys() >= {"accept", "reject"}
        cases = [*list(islice(generator.sweep(), depth))[::10], *generator.random(1, 3, True)]
        for case in cases:
            assert generator.contract.oracle.confirms(case.text, case.expect), (file.name, case.id)
        assert generator.coverage().dropped == 0, file.name


@thorough
def test_the_sweep_exposes_the_whole_yardstick():
    score = [sys.executable, SHARED / "yardstick" / "score.py", sys.executable, "-m", "conformance"]
    done = subprocess.run(score, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
