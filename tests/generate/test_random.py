"""Random cases are rich, rightly labelled, and shrink."""

import importlib
import json

import hypothesis
import pytest

import conformance
from conformance.choices import SeededChoices
from conformance.contracts.load import load_contract
from conformance.document.parse import parse
from conformance.document.pointer import walk
from conformance.generate import second_source
from conformance.generate.cases import Generator
from tests.generate.support import documents, generator_for

TREE = {
    "type": "object",
    "properties": {
        "n": {"type": "integer", "minimum": -3, "maximum": 10**9},
        "kids": {"type": "array", "items": {"$ref": "#"}, "maxItems": 30},
    },
    "required": ["n"],
    "additionalProperties": False,
}
QUICK = hypothesis.settings(max_examples=25, derandomize=True, database=None, deadline=None)


def verid():
    return Generator(*load_contract("verid"))


def test_reach_bounds_long_arrays_and_deep_recursion():
    cases = generator_for(TREE).random(1, 300, valid_only=True, hypothesis=False)
    values = [each for document in documents(cases, "accept") for each in walk(document)]
    assert {-3, 10**9} <= {value for _, value in values if type(value) is int}
    assert max(len(value) for _, value in values if type(value) is list) == 30
    assert max(len(steps) for steps, _ in values) >= 8


def test_mix_every_branch_and_keep_every_rule():
    cases = list(verid().random(1, 200, valid_only=True))
    assert [case.expect for case in cases] == ["accept"] * 200
    kinds = ({p["type"] for p in each.get("predicates", ())} for each in documents(cases, "accept"))
    assert max(map(len, kinds)) == 6


def test_the_seed_alone_decides_them():
    swept = verid()
    list(swept.sweep())
    assert list(swept.random(3, 80)) == list(verid().random(3, 80))
    assert list(verid().random(4, 8)) != list(verid().random(3, 8))


def test_a_near_miss_is_wrong_at_its_one_place():
    generator = generator_for(TREE)
    misses = [case for case in generator.random(1, 100) if case.expect == "reject"]
    assert len(misses) > 40
    for case in misses:
        (violation,) = generator.contract.oracle.violations(parse(case.text))
        assert f"{case.pointer}/".startswith(f"{violation.pointer}/") or case.keyword == "items"


def test_the_second_source_gives_valid_documents():
    contract = generator_for({"type": "array", "items": {"type": "integer"}}).contract
    grafted = list(second_source.grafts(contract, [], SeededChoices(1)))
    assert any(grafted)
    assert all(map(contract.oracle.is_valid, grafted))


def test_a_valid_case_shrinks_to_the_least_that_fails():
    def fails(case):
        return any(type(value) is int and value > 99 for _, value in walk(parse(case.text)))

    generator = generator_for(TREE)
    large = max(filter(fails, generator.random(1, 30, valid_only=True)), key=lambda c: len(c.text))
    small = generator.shrink(large, fails)
    assert (small.id, small.expect) == (large.id, "accept")
    assert len(large.text) > 200
    assert 99 < parse(small.text).pop("n") < 1000
    assert len(small.text) == len('{"n":100}')


def test_a_near_miss_keeps_its_fault_as_it_shrinks():
    generator = verid()
    misses = (case for case in generator.random(1, 60) if case.expect == "reject")
    late = [c for c in misses if c.pointer.count("/") == 3 and "/predicates/0/" not in c.pointer]
    assert late
    for case in late[:3]:
        small = generator.shrink(case, lambda _: True)
        assert small.expect == "reject"
        assert small.pointer == "/predicates/0/" + case.pointer.rpartition("/")[2]
        (predicate,) = parse(small.text)["predicates"]
        original = parse(case.text)["predicates"][int(case.pointer.split("/")[2])]
        assert predicate.get("type") == original.get("type")


@QUICK
@hypothesis.given(conformance.valid("verid"), conformance.near_misses("verid"))
def test_the_strategies_give_labelled_cases(good, bad):
    (contract,) = load_contract("verid")
    assert contract.oracle.is_valid(parse(good.text))
    assert not contract.oracle.is_valid(parse(bad.text))
    assert json.loads(good.text)["tool"] in good.context["tools"]


def test_hypothesis_shrinks_through_a_strategy():
    def has_kids(case):
        return bool(json.loads(case.text).get("kids"))

    found = hypothesis.find(
        conformance.valid(TREE), has_kids, settings=hypothesis.settings(QUICK, max_examples=200)
    )
    assert json.loads(found.text) == {"n": 0, "kids": [{"n": 0}]}


def test_a_strategy_that_can_give_nothing_says_so():
    with pytest.raises(conformance.ConformanceError, match="accepts everything"):
        conformance.near_misses({})


def test_a_failure_of_the_second_source_is_told_and_costs_only_its_cases(monkeypatch):
    monkeypatch.setattr(second_source, "_values", lambda *_: 1 / 0)
    generator = generator_for({"type": "integer"})
    assert len(list(generator.random(1, 50))) == 50
    (fault,) = generator.coverage().faults
    assert "hypothesis-jsonschema failed on #: ZeroDivisionError" in fault


def test_a_seed_gives_the_same_cases_whatever_literals_the_program_has(tmp_path, monkeypatch):
    schema = {"type": "array", "items": {"type": "integer", "minimum": 0, "maximum": 9_999}}
    before = [case.text for case in generator_for(schema).random(3, 300)]
    (tmp_path / "many_literals.py").write_text(f"ALL = {[*range(101, 9_999, 7), b'ab', 'abc']}")
    monkeypatch.syspath_prepend(tmp_path)
    importlib.import_module("many_literals")
    assert [case.text for case in generator_for(schema).random(3, 300)] == before


def test_hypothesis_shrinks_what_no_edit_of_the_document_can():
    """Each branch has another member, so no smaller document lies between the two."""
    short, long = ({"required": [name], "maxProperties": 1} for name in ("a", "b" * 40))
    generator = generator_for({"type": "object", "oneOf": [short, long]})
    cases = list(generator.random(1, 200, valid_only=True))
    plain, chosen = (
        next(case for case in part if "b" * 40 in case.text) for part in (cases, cases[::-1])
    )
    assert "b" * 40 in generator_for(generator.contract.schema.document).shrink(plain, bool).text
    assert list(json.loads(generator.shrink(chosen, bool).text)) == ["a"]


def test_an_error_of_the_caller_ends_the_shrinking():
    generator = generator_for(TREE)
    chosen = max(list(generator.random(1, 100, valid_only=True))[-10:], key=lambda c: len(c.text))
    with pytest.raises(ZeroDivisionError):
        generator.shrink(chosen, lambda _: 1 / 0)
