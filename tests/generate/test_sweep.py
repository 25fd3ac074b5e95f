"""The sweep meets each keyword from both sides, and is honest about those that it does not."""

import json
import os
import random
from decimal import Decimal
from itertools import islice

import pytest

from conformance import limits
from conformance.contracts.load import BUILT_IN, load_contract
from conformance.generate.cases import Generator
from conformance.schema.load import schema_from
from conformance.schema.oracle import Oracle
from tests import random_schemas
from tests.generate.support import documents, generator_for
from tests.support import conformance

WORD = {"type": "string", "maxLength": 3}


def member(schema):
    return {"type": "object", "properties": {"a": schema}, "required": ["a"]}


def tagged(tag, **more):
    return {"properties": {"tag": {"const": tag}, **more}, "required": ["tag"]}


def conditional(code):
    return {"if": tagged("x"), "then": {"properties": {"code": code}}, "type": "object"}


def shared(second):
    return {"properties": {"a": {"$ref": "#/$defs/w"}, "b": second}, "$defs": {"w": WORD}}


def closed(**keywords):
    return {"type": "object", "additionalProperties": False, **keywords}


def secrets(secret):
    """The second branch takes every object that the first does."""

    def one(value):
        return {"oneOf": [WORD, closed(properties={"secret": value})]}

    return {"anyOf": [one(secret), {"type": "object", "additionalProperties": one(WORD)}]}


def never_alone(*words):
    return {"oneOf": [{"enum": list(words)}, {"type": "string"}]}


MISTAKES = {
    "null under a shared branch": (secrets(WORD), secrets(WORD | {"type": ["string", "null"]})),
    "object under a shared branch": (secrets(WORD), secrets(WORD | {"type": ["string", "object"]})),
    "branch that never holds alone": (never_alone("x", "y", "z"), never_alone("x", "z")),
    "case of a name": ({"enum": ["a.1", "b"]}, {"enum": ["a.1", "b", "B"]}),
    "exclusive bound": ({"minimum": 1}, {"exclusiveMinimum": 1}),
    "bound on a grid": ({"multipleOf": 5, "maximum": 12}, {"multipleOf": 5, "maximum": 15}),
    "finer step": ({"multipleOf": Decimal("0.1")}, {"multipleOf": Decimal("0.05")}),
    "fraction": (member({"type": "integer"}), member({"type": "number"})),
    "one for true": ({"const": True}, {"enum": [True, 1]}),
    "quoted number": ({"type": "integer"}, {"anyOf": [{"type": "integer"}, {"const": "0"}]}),
    "one use of a definition": (shared({"$ref": "#/$defs/w"}), shared(WORD | {"maxLength": 4})),
    "inside a branch": (
        {"oneOf": [tagged("x", v=WORD), tagged("y", v=WORD)]},
        {"oneOf": [tagged("x", v=WORD), tagged("y", v=WORD | {"maxLength": 2})]},
    ),
    "first match": ({"oneOf": [{"minimum": 5}, {"maximum": 5}]}, {"type": ["number", "string"]}),
    "behind another branch": (
        {"anyOf": [{"required": ["b"]}, member(WORD)]},
        {"anyOf": [{"required": ["b"]}, member({"type": "string"})]},
    ),
    "then": (conditional(WORD), conditional(WORD | {"maxLength": 4})),
    "if": (conditional(WORD), conditional(WORD) | {"if": {"required": ["tag"]}}),
    "not": ({"not": member(WORD)}, {"not": member(WORD | {"maxLength": 2})}),
    "second item only": ({"items": WORD}, {"prefixItems": [WORD]}),
    "tuple tail": ({"prefixItems": [WORD], "items": False}, {"prefixItems": [WORD]}),
    "contains": ({"contains": WORD}, {"contains": WORD | {"maxLength": 4}}),
    "contains count": ({"contains": WORD, "maxContains": 2}, {"contains": WORD, "maxContains": 3}),
    "repeats": ({"uniqueItems": True, "items": member(WORD)}, {"items": member(WORD)}),
    "name pattern": (closed(patternProperties={"^x-": {}}), closed(patternProperties={"x-": {}})),
    "name length": ({"propertyNames": {"maxLength": 2}}, {"propertyNames": {"maxLength": 3}}),
    "map values": ({"additionalProperties": WORD}, {"additionalProperties": {"type": "string"}}),
    "dependency both ways": (
        {"dependentRequired": {"a": ["b"]}},
        {"dependentRequired": {"a": ["b"], "b": ["a"]}},
    ),
    "dependent schema": ({"dependentSchemas": {"b": member(WORD)}}, {"properties": {"a": WORD}}),
    "unevaluated": (
        {"anyOf": [member(WORD)], "unevaluatedProperties": False},
        {"anyOf": [member(WORD)]},
    ),
    "member of another branch": (
        {"oneOf": [closed(**tagged("x", v=WORD)), closed(**tagged("y"))]},
        {"oneOf": [closed(**tagged("x", v=WORD)), closed(**tagged("y", v=WORD))]},
    ),
    "below a recursion": (
        {"properties": {"n": WORD, "next": {"$ref": "#"}}},
        {"properties": {"n": WORD, "next": {}}},
    ),
    "a host that must change": (
        {**member({"enum": [1, 2]}), "if": member({"const": 2}), "then": {"required": ["b"]}},
        member({"const": 1}),
    ),
}


@pytest.mark.parametrize(("schema", "mistaken"), MISTAKES.values(), ids=MISTAKES)
def test_exposes_one_mistake(schema, mistaken):
    cases = list(generator_for(schema).sweep())
    wrong = Oracle(schema_from(mistaken))
    refused = [each for each in documents(cases, "accept") if not wrong.is_valid(each)]
    assert refused or any(map(wrong.is_valid, documents(cases, "reject")))


def gaps(schema):
    generator = generator_for(schema)
    cases = list(generator.sweep())
    summary = generator.coverage()
    return {(gap.place, gap.keyword): gap.gap for gap in summary.gaps}, summary, cases


def test_coverage_gives_the_reason_for_each_gap():
    found, summary, cases = gaps(
        {
            "properties": {
                "met": {"type": "integer", "minimum": 1},
                "implied": {"pattern": "^a$", "maxLength": 5},
                "dead": {"type": "integer", "minimum": 2, "maximum": 1},
                "huge": {"type": "string", "maxLength": 2147483647},
            }
        }
    )
    assert found == {
        ("/implied", "maxLength"): "redundant",
        **{("/dead", keyword): "unsatisfiable" for keyword in ("type", "minimum", "maximum")},
        ("/huge", "maxLength"): "too large",
    }
    assert ("/met", "minimum") in {(place.place, place.keyword) for place in summary.places}
    assert max(len(case.text) for case in cases) < 1_000_000


@pytest.mark.parametrize(
    ("schema", "accepts"),
    [({"not": {}}, "nothing"), ({"minLength": 0}, "everything"), ({"minLength": 1}, None)],
)
def test_says_when_a_schema_accepts_nothing_or_everything(schema, accepts):
    assert gaps(schema)[1].accepts == accepts


def test_a_schema_that_accepts_nothing_still_has_cases_to_refuse():
    cases = gaps({"type": "string", "minLength": 2, "maxLength": 1})[2]
    assert {case.expect for case in cases} == {"reject"}


def test_uses_of_a_definition_past_the_limit_are_listed():
    with limits.applied(limits.Limits(max_repeated_places=0)):
        found = gaps({**shared({"$ref": "#/$defs/w"}), "$defs": {"w": member(WORD)}})[0]
    assert found == {("/b/a", "*"): "repeated"}


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_contracts_are_covered_under_unique_ids(name):
    ids = []
    for contract in load_contract(name):
        generator = Generator(contract)
        cases = list(generator.sweep())
        ids += [case.id for case in cases]
        assert cases[0].expect == "accept"
        assert generator.coverage().dropped == 0
        assert {gap.gap for gap in generator.coverage().gaps} <= {"redundant"}
        assert all(contract.oracle.confirms(case.text, case.expect) for case in cases[::25])
    assert len(ids) == len(set(ids))


@pytest.mark.parametrize("count", [20, pytest.param(60, marks=pytest.mark.thorough)])
def test_the_oracle_never_disagrees_on_random_schemas(count):
    rng = random.Random(2)
    for _ in range(count):
        generator = generator_for(schema := random_schemas.schema(rng))
        assert list(islice(generator.sweep(), 400)), schema
        assert generator.coverage().dropped == 0, schema


@pytest.mark.parametrize("flags", [[], ["--random", 100, "--seed", 5, "--hypothesis"]])
def test_cases_are_the_same_in_every_process(flags, tmp_path):
    outputs = {
        conformance(
            "generate", "wazuh", *flags, env=os.environ | {"PYTHONHASHSEED": seed}, cwd=tmp_path
        ).stdout
        for seed in ("1", "2")
    }
    (output,) = outputs
    lines = [json.loads(line) for line in output.splitlines()]
    assert len(lines) >= 100
    assert all(line.keys() >= {"id", "expect", "text", "context"} for line in lines)


def test_the_command_filters_and_stops():
    printed = conformance("generate", "velox#/$defs/Response", "--valid-only", "--limit", 7).stdout
    lines = [json.loads(line) for line in printed.splitlines()]
    assert [(line["expect"], line["entry"]) for line in lines] == [
        ("accept", "#/$defs/Response")
    ] * 7


def test_a_retired_dependencies_keyword_is_kept_but_never_held_against_a_target():
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object"}
    generator = generator_for(schema | {"properties": {"a": WORD}, "dependencies": {"a": ["b"]}})
    with_a = [each for each in documents(generator.sweep(), "accept") if "a" in each]
    assert with_a
    assert all("b" in each for each in with_a)
    assert generator.contract.oracle.label('{"a":""}').expect == "either"


def test_a_flag_that_narrows_its_sibling_keeps_each_near_miss_in_its_mode():
    schema = {
        "properties": {"flag": {"type": "boolean"}, "name": {"enum": ["a", "b"]}},
        "if": {"required": ["flag"]},
        "then": {"properties": {"name": {"const": "a"}}},
    }
    in_a_mode = [case for case in generator_for(schema).sweep() if "in-mode" in case.id]
    assert {document["flag"] for document in documents(in_a_mode, "reject")} == {False, True}


def test_every_keyword_is_broken_before_any_place_is_probed_in_depth():
    schema = {"properties": {f"p{n}": {"type": "integer", "maximum": n} for n in range(30)}}
    cases = list(generator_for(schema).sweep())
    early = {(case.place, case.keyword) for case in cases[:100] if case.expect == "reject"}
    assert early >= {(f"/p{n}", keyword) for n in range(30) for keyword in ("type", "maximum")}
    assert len(cases) > 600


def test_further_uses_of_a_definition_are_thinned_before_first_uses_are():
    uses = {f"use{n}": {"$ref": "#/$defs/w"} for n in range(30)}
    schema = {"properties": uses | {"last": {"maxLength": 3}}, "$defs": {"w": member(WORD)}}
    whole = {case.id for case in generator_for(schema).sweep()}
    with limits.applied(limits.Limits(max_sweep_steps=400_000)):
        generator = generator_for(schema)
        ids = {case.id for case in generator.sweep()}
    assert {each for each in whole if "/last:" in each or "/use0/a:" in each} <= ids < whole
    coverage = generator.coverage()
    assert coverage.thinned and not coverage.cut_short and not coverage.gaps


def test_a_definition_that_is_swept_elsewhere_has_only_its_keywords_met():
    schema = {**member({"$ref": "#/$defs/w"}), "$defs": {"w": member(member(WORD))}}
    full = generator_for(schema)
    definition = full.contract.schema.root.properties["a"].refs[0]
    light = Generator(full.contract, swept_elsewhere={definition})
    cases = list(light.sweep())
    assert {case.id for case in cases} < {case.id for case in full.sweep()}
    assert ("/a/a", "type") in {(case.place, case.keyword) for case in cases}
    assert not any("/a/a/a:as-" in case.id for case in cases)
    assert [(gap.place, gap.gap) for gap in light.coverage().gaps] == [("/a/a/a", "repeated")]


@pytest.mark.parametrize("keyword", ["oneOf", "anyOf"])
@pytest.mark.parametrize("pin", [lambda n: {"const": f"k{n}"}, lambda n: {"pattern": f"^k{n}$"}])
def test_the_work_on_a_tagged_union_grows_as_its_branches_do(keyword, pin):
    def work(count):
        tags = ({"type": "string", **pin(n)} for n in range(count))
        union = [{"type": "object", "properties": {"k": tag}, "required": ["k"]} for tag in tags]
        generator = generator_for({keyword: union})
        list(islice(generator.sweep(), 7 * count))
        coverage = generator.coverage()
        assert len(coverage.places) > 3 * count and coverage.dropped == 0
        assert {gap.gap for gap in coverage.gaps} <= {"redundant", "too large"}
        return generator._logic.work

    assert work(60) < 4.5 * work(15)


UNIQUE = {"type": "array", "uniqueItems": True}
CLOSED = {"type": "object", "properties": {"a": {}}, "additionalProperties": False}


@pytest.mark.parametrize(
    ("schema", "text", "label"),
    [
        (UNIQUE | {"items": {"type": "string"}}, '["a","b","b"]', "reject"),
        (UNIQUE | {"items": {"type": "string"}}, '["constructor","b"]', "accept"),
        (UNIQUE | {"items": {"type": "object"}}, '[{"n":1},{"n":true}]', "accept"),
        (UNIQUE | {"items": {"type": "object"}}, '[{"valueOf":7},{"valueOf":7}]', "reject"),
        (UNIQUE, '[[{"a":1,"b":2}],[{"b":2,"a":1}]]', "reject"),
        ({"const": {"a": [1, False]}}, '{"a":[1,0]}', "reject"),
        ({"const": {"a": [1, False]}}, '{"a":[1.0,false]}', "accept"),
        ({}, '{"constructor":7}', "accept"),
        ({"type": "array"}, '[{"__proto__":{"k":7}}]', "accept"),
        ({"additionalProperties": WORD}, '{"__proto__":7}', "reject"),
        (CLOSED, '{"model_config":7}', "reject"),
        ({"type": "number"}, "20000000000000000000.0", "accept"),
        ({"type": "number"}, "0.1234567890123456789012", "either"),
        ({"type": "integer"}, "19999999999999999999", "either"),
        ({"type": "integer", "minimum": 0, "maximum": 9}, "18446744073709551616", "reject"),
        ({"type": "number", "multipleOf": 0.5}, "1.5E+308", "either"),
        ({"dependentRequired": {"bar": ["a"]}}, '["bar"]', "accept"),
        ({"type": "object", "required": ["a"]}, '{"a":}', "reject"),
        ({"type": "string"}, '"a\\u+041"', "reject"),
    ],
)
def test_cases_for_how_runtimes_hold_names_numbers_and_text(schema, text, label):
    generator = generator_for(schema)
    assert {case.expect for case in generator.sweep() if case.text == text} == {label}
    assert generator.coverage().dropped == 0
