"""Grouping, shrinking and explaining; and that a narrowed run comes to the same code."""

import json
import re

import pytest
from msgspec.structs import replace

from conformance.case import Invariant
from conformance.invariants.check import observed
from conformance.invariants.diagnoses import Diagnosis
from conformance.triage import Triage
from conformance.triage.experiments import Experiments
from conformance.triage.explain import explain
from conformance.triage.group import group, grouped
from conformance.triage.shrink import Counterexample
from tests.triage.kit import TEXT, WHOLE, Bench, causes, holds, like, record

FLAG = {"type": "boolean"}
ZIP = TEXT | {"pattern": r"^\d{3}$"}
COUNT = WHOLE | {"maximum": 50}


def part(code, *roots, message="m", invariant=Invariant.VALIDATION):
    failure = observed(invariant, Diagnosis(code, message, "h"), "", "", case_id=str(roots))
    return grouped([failure], roots=roots)


def test_a_habit_is_one_group_in_each_invariant_whatever_its_wording():
    parts = [part("coercion-accepted", "a"), part("coercion-accepted", "b", message="other")]
    parts.append(part("coercion-accepted", "c", invariant=Invariant.DECIMALS))
    assert [each.cases for each in group(parts)] == [2, 1]


def test_slips_are_one_group_only_if_they_share_a_root():
    parts = [part("range-not-enforced", *roots) for roots in ("a", "b", "ac")]
    assert [each.roots for each in group(parts)] == [("a", "c"), ("b",)]


def test_two_slips_in_a_keyword_that_is_enforced_elsewhere_stay_two():
    schema = record(a=COUNT, b=WHOLE | {"maximum": 7}, c=WHOLE | {"maximum": 9})
    lax = record(a=WHOLE, b=WHOLE, c=WHOLE | {"maximum": 9})
    assert [each.places for each in Bench(schema, like(lax)).groups()] == [("/a",), ("/b",)]
    ignoring = Bench(schema, like(record(a=WHOLE, b=WHOLE, c=WHOLE)))
    assert [each.places for each in ignoring.groups()] == [("/a", "/b", "/c")]


@pytest.mark.parametrize("mistaken", [COUNT | {"maximum": 51}, COUNT | {"maximum": 49}, False])
def test_a_mistake_in_a_shared_definition_is_one_cause(mistaken):
    def users(count):
        item = record(count=count)
        return item, record(items={"type": "array", "items": item}), record("one", one=item)

    benches = map(Bench, users(COUNT), map(like, users(mistaken)))
    (cause,) = causes(*benches)
    assert len(cause.where) == 3


def test_like_mistakes_in_unrelated_definitions_are_two_causes():
    benches = (Bench(record(**{name: FLAG}), like(record(**{name: False}))) for name in "ab")
    assert len(causes(*list(benches))) == 2


@pytest.mark.parametrize(
    ("schema", "takes"),
    [
        (ZIP, lambda value: isinstance(value, str) and bool(re.match(ZIP["pattern"], value))),
        (record(box=record("a", a=FLAG, b=FLAG)), like(record(box={"type": "object"}))),
        (record(a=COUNT), like(record(a=COUNT | {"maximum": 49}))),
    ],
)
def test_any_one_case_of_a_cause_gives_its_code_and_reports_nothing_else(schema, takes):
    for whole in Bench(schema, takes).groups():
        for failure in whole.failures[:: len(whole.failures) // 3 + 1]:
            (alone,) = Bench(schema, takes).groups(lambda case, f=failure: case.id == f.case.id)
            assert (alone.diagnosis.code, alone.cases) == (whole.diagnosis.code, 1)


def test_a_run_with_no_failure_replays_nothing():
    bench = Bench(COUNT, like(COUNT))
    assert bench.groups(lambda case: case is bench.sweep[0]) == []
    assert len(bench.sent) == 1


def test_triage_sends_no_more_than_it_may_and_still_reports():
    bench = Bench(record(a=TEXT), like(record(a=False)))
    evidence = bench.replay(bench.sweep)
    triage = Triage(bench.terms, Experiments(bench.terms, bench.replay, most=0))
    assert [each.diagnosis.code for each in triage.groups(evidence)] == ["every-value-refused"]
    without_replay = Triage(bench.terms).groups(evidence)
    assert [each.diagnosis.code for each in without_replay] == ["every-value-refused"]


def test_shrinking_keeps_the_fault_and_drops_the_rest():
    bench = Bench(record(a=COUNT, b=TEXT), like(record(a=WHOLE, b=TEXT)))
    (found,) = bench.groups()
    case = replace(found.failures[0].case, text='{"b":"long text","a":51}')
    found.failures = bench.replay([case]).failures
    assert bench.triage.example(found).failure.case.text == '{"a":51}'
    assert bench.triage.example(found, shrink=False).failure.case == case


def test_shrinking_does_not_slip_into_another_refusal():
    schema = record(a=FLAG, b=FLAG)
    bench = Bench(schema, lambda v: holds(schema, v) and "a" in v and v.get("b") is not True)
    examples = {each.diagnosis.code: bench.triage.example(each) for each in bench.groups()}
    assert set(json.loads(examples["valid-value-refused"].failure.case.text)) == {"a", "b"}


def test_a_finding_gives_the_schemas_reason_and_the_tolerance_that_would_allow_it():
    bench = Bench(record(a=FLAG), like(record(a={"type": ["boolean", "null"]})))
    (found,) = bench.groups()
    finding = explain(found, bench.triage.example(found), bench.terms, lambda case: f"run {case}")
    assert finding.expected == "refused: null is not of type boolean"
    assert finding.hint.endswith("pass --tolerate null-as-absent.")
    assert (finding.reproduce, finding.value) == (f"run {finding.id}", "null")


def test_a_failure_that_does_not_show_alone_is_reproduced_by_the_whole_run():
    bench = Bench(COUNT, like(WHOLE))
    (found,) = bench.groups()
    example = Counterexample(found.failures[0], alone=False)
    finding = explain(found, example, bench.terms, lambda case: f"run {case}")
    assert finding.reproduce == "run None"
    assert "depends on earlier ones" in finding.hint


def test_a_place_at_which_little_was_tried_does_not_rename_a_habit():
    schema = record(a=ZIP, b={"anyOf": [ZIP, FLAG]})

    def takes(value):
        is_object = isinstance(value, dict)
        kept = (
            {k: v.removesuffix("\n") if type(v) is str else v for k, v in value.items()}
            if is_object
            else value
        )
        return (
            "\n" not in json.dumps(kept).replace("\\n", "\n")
            and json.dumps(kept, ensure_ascii=False).isascii()
            and holds(schema, kept)
        )

    bench = Bench(schema, takes)
    cases = [c for c in bench.sweep if c.place == "/a" or c.id.endswith(":trailing-newline")]
    found = bench.triage.groups(bench.replay([c for c in cases if c.expect == "reject"]))
    assert [(each.diagnosis.code, len(each.places)) for each in found] == [
        ("trailing-newline-accepted", 2)
    ]


@pytest.mark.parametrize(
    ("theirs", "code"),
    [(record(a=False), "every-value-refused"), (record(a=FLAG), "branch-refused")],
)
def test_a_refusal_inside_an_optional_object_keeps_its_code_alone(theirs, code):
    bench = Bench(record(box=record(a={"oneOf": [WHOLE, FLAG]})), like(record(box=theirs)))
    case = next(c for c in bench.sweep if c.text == '{"box":{"a":0}}')
    found = bench.groups(lambda each: each in (case, bench.sweep[0]))
    assert [each.diagnosis.code for each in found] == [code]
