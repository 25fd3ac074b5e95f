"""The search that takes what is left of a time budget, on a clock that each document moves on."""

import json
from itertools import islice
from types import SimpleNamespace

import jsonschema_rs
import pytest

from conformance import api
from conformance.contracts.load import BUILT_IN, load_contract
from conformance.engine import run, task
from conformance.generate.cases import Generator
from conformance.generate.feedback import Feedback
from tests.generate.support import generator_for

SCHEMA = {
    "type": "object",
    "properties": {"user": {"type": "string"}, "count": {"type": "integer", "minimum": 0}},
    "required": ["user", "count"],
    "additionalProperties": False,
}
is_valid = jsonschema_rs.validator_for(SCHEMA).is_valid
RESERVED = frozenset({"root", "operator"})


def correct(order):
    return is_valid(order)


def with_reserved_words(order):
    return is_valid(order) and order["user"] not in RESERVED


def with_a_back_door(order):
    if isinstance(order, dict) and order.get("skip_checks") is True:
        return True
    return is_valid(order)


def with_two_conditions(order):
    if is_valid(order) and order["user"].startswith("trial-"):
        return order["count"] != 4711
    return is_valid(order)


@pytest.fixture
def searched(monkeypatch):
    def search(accepts, **flags):
        clock = SimpleNamespace(now=1.0)

        def parse(text):
            clock.now += 1
            if not accepts(json.loads(text, parse_constant=int)):
                raise ValueError

        for module in (run, task):
            monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: clock.now))
        report = api.run(
            SCHEMA, target=parse, seed=1, examples=0, refuses=["RecursionError"], **flags
        )
        return [each for result in report.results for each in result.findings], clock.now

    return search


@pytest.mark.parametrize(
    ("accepts", "shown"),
    [
        (with_reserved_words, '"user":"'),
        (with_a_back_door, "skip_checks"),
        (with_two_conditions, "4711"),
    ],
)
def test_it_finds_what_only_the_code_of_the_target_tells(searched, accepts, shown):
    assert searched(accepts)[0] == []
    findings, _ = searched(accepts, time_budget=1_500)
    assert any(shown in each.text for each in findings)
    assert all(
        "--only" not in each.reproduce and "--time-budget" in each.reproduce for each in findings
    )


def test_it_uses_the_time_and_accuses_no_correct_target(searched):
    findings, seconds = searched(correct, time_budget=1_000)
    assert findings == []
    assert 850 < seconds < 1_000


@pytest.mark.parametrize("name", BUILT_IN)
def test_its_cases_suit_the_rules_and_have_the_right_labels(name):
    contract = load_contract(name)[0]
    feedback = Feedback(Generator(contract), 1)
    labels = set()
    for number, case in enumerate(islice(feedback.cases(), 200)):
        feedback.learn(case, "", None if number % 7 else [f"word{number}", number, "-1", "."])
        labels.add(case.expect)
        assert number % 10 or contract.oracle.confirms(case.text, case.expect)
    assert labels >= {"accept", "reject"}


def test_it_ends_when_the_schema_has_no_more_documents():
    assert len(list(Feedback(generator_for({"const": None}), 1).cases())) < 20
