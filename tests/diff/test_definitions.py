"""Files of definitions, what a writer of declared members sends, and how witnesses read."""

import json
import random
from itertools import pairwise

import pytest

from conformance import api
from conformance.codes import CODES
from conformance.diff.codes import ChangeCode
from conformance.document.parse import parse
from tests import random_schemas
from tests.diff.kit import INTEGER, STRING, breaks, having
from tests.support import ROOT, SHARED, needs_shared


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


def tagged(tag, **members):
    return having("kind", kind={"const": tag}, **members)


def test_a_shared_definition_is_one_change_with_all_that_it_reaches():
    def file(longest):
        name = STRING | {"maxLength": longest}
        return {
            "$defs": {"Jobs": {"items": ref("Job")}, "Job": having(n=ref("Name")), "Name": name}
        }

    (change,) = api.diff(file(2), file(1)).changes
    assert (change.scope.schema, change.reaches) == ("#/$defs/Name", ("Name", "Job", "Jobs"))
    assert breaks(file(2), file(1), entry="Jobs") == [("length-changed", '[{"n":"aa"}]')]


@pytest.mark.parametrize(
    ("old", "new", "gone"),
    [
        ({"A": STRING}, {}, 1),
        ({"A": STRING, "B": {"items": ref("A")}}, {"C": STRING, "B": {"items": ref("C")}}, 0),
        ({"A": STRING, "B": {"items": ref("A")}}, {}, 1),
        ({"A": {"items": ref("A")}}, {}, 1),
        ({"A": {"items": ref("B")}, "B": {"items": ref("A")}}, {}, 1),
    ],
)
def test_a_definition_that_is_gone_breaks_unless_another_answers_for_it(old, new, gone):
    found = breaks({"$defs": old | {"Z": {}}}, {"$defs": new | {"Z": {}}})
    assert [code for code, _ in found] == ["definition-removed"] * gone


def test_definitions_are_matched_by_name_across_drafts():
    old = {"$schema": "http://json-schema.org/draft-07/schema#", "definitions": {"A": STRING}}
    assert api.diff(old, {"$defs": {"A": STRING}}).changes == ()


def test_a_root_that_begins_to_constrain_is_compared_too():
    defined = {"$defs": {"A": STRING}}
    assert [code for code, _ in breaks(defined, defined | ref("A"))] == ["type-removed"]


@pytest.mark.parametrize(
    ("shape", "witness"),
    [
        (lambda x: having(a=STRING, **x), None),
        (lambda x: {"items": having(o=having(a=STRING, **x))}, None),
        (lambda x: {"additionalProperties": having(a=STRING, **x)}, None),
        (lambda x: {"allOf": [having(a=STRING), having(**x)]}, None),
        (lambda x: {"oneOf": [tagged(1, **x), tagged(2, x=STRING)]}, None),
        (lambda x: {"anyOf": [tagged(1, o=having(a={}, **x)), tagged(2, o=having(x={}))]}, None),
        (lambda x: tagged(1) | {"if": tagged(1), "then": having(o=having(a={}, **x))}, None),
        (lambda x: having(**x), '{"x":null}'),
        (lambda x: having(a=STRING, **x) | {"additionalProperties": True}, '{"x":null}'),
        (lambda x: having(a=STRING, **x) | {"patternProperties": {"^x": {}}}, '{"x":null}'),
        (lambda x: having("x", a=STRING, **x), '{"x":null}'),
        (lambda x: {"allOf": [having(x={}), having(a=STRING, **x)]}, '{"x":null}'),
        (lambda x: having(a=STRING, **x) | {"if": {}, "then": having(x={})}, '{"x":null}'),
        (lambda x: having(a=STRING, **x) | {"anyOf": [having(x={}), having(b={})]}, '{"x":null}'),
    ],
)
def test_a_new_typed_member_breaks_only_a_writer_that_could_send_it(shape, witness):
    old, new = shape({}), shape({"x": INTEGER})
    assert [text for _, text in breaks(old, new, members="declared")] == [witness] * bool(witness)
    result = api.diff(old, new)
    assert (result.verdict, result.breaks_only_if_open) == ("breaking", witness is None)


def test_a_writer_may_use_two_branches_of_any_of_at_once():
    branches = [having("a", a=INTEGER), having("b", b=INTEGER)]
    ((_, witness),) = breaks({"anyOf": branches}, {"oneOf": branches}, members="declared")
    assert json.loads(witness) == {"a": 0, "b": 0}


def test_a_break_is_not_laid_at_the_door_of_another_branch():
    def union(*required, **more):
        return {
            "anyOf": [
                tagged(1, p=having(a={}, **more)),
                tagged(2) | {"required": ["kind", *required]},
            ]
        }

    old, new = union(), union("id", x=INTEGER)
    old["anyOf"][1]["additionalProperties"] = new["anyOf"][1]["additionalProperties"] = True
    assert [code for code, _ in breaks(old, new, members="declared")] == ["required-added"]


def test_a_change_that_one_use_hides_is_found_at_another():
    def file(longest):
        covered = {"anyOf": [ref("Name"), STRING]}
        names = {"items": {"items": ref("Name")}}
        return having(a=covered, b=names) | {"$defs": {"Name": STRING | {"maxLength": longest}}}

    assert breaks(file(2), file(1)) == [("length-changed", '{"b":[["aa"]]}')]


def test_declared_members_excuse_exactly_what_the_open_result_says():
    rng, seen = random.Random(5), set()
    for _ in range(40):
        old = having(a=random_schemas.schema(rng, 1), b=having(c=random_schemas.schema(rng, 1)))
        new = random_schemas.edited(rng, old)
        opened, declared = api.diff(old, new), api.diff(old, new, members="declared")
        is_excused = opened.verdict == "compatible" or opened.breaks_only_if_open
        if not all(declared.effect(each).is_silent for each in declared.failing):
            assert not is_excused, (old, new)
        elif not declared.failing:
            assert is_excused, (old, new)
        seen.add((opened.verdict, declared.verdict))
    assert len(seen) >= 3


@pytest.mark.parametrize(
    ("old", "new", "codes"),
    [
        (STRING, INTEGER, ["type-replaced"]),
        (having(a={}), having("b", a={}, b=STRING), ["required-added"]),
        (tagged(1, a=STRING), {"oneOf": [tagged(2, b={}), tagged(1, a=STRING)]}, ["branch-added"]),
        (
            {"anyOf": [STRING, {"type": "array"}, INTEGER]},
            {"anyOf": [STRING, INTEGER]},
            ["branch-removed"],
        ),
        ({"enum": ["a", None]}, {"anyOf": [{"oneOf": [{"enum": ["a"]}]}, {"type": "null"}]}, []),
        (
            {"oneOf": [tagged(1), tagged(2, a={})]},
            {"oneOf": [tagged(1), tagged(3, b={})]},
            ["branch-removed", "branch-added"],
        ),
    ],
)
def test_one_edit_is_one_change(old, new, codes):
    assert [change.code for change in api.diff(old, new).changes] == codes


@pytest.mark.parametrize(
    ("new", "bump"),
    [
        (having(a=STRING | {"description": "A."}), "none"),
        (having(a=STRING | {"default": "x"}), "patch"),
        (having(a=STRING | {"deprecated": True}), "minor"),
        (having(a={"type": ["string", "null"]}), "minor"),
        (having("a", a=STRING), "major"),
    ],
)
def test_the_bump_follows_the_gravest_change(new, bump):
    assert api.diff(having(a=STRING), new).bump == bump


def test_a_witness_has_the_examples_and_formats_of_its_own_schema():
    def order(link, *more):
        members = {
            "sku": STRING | {"pattern": "^[A-Z]{3}$", "examples": ["bad", "TEA"]},
            "at": STRING | {"format": "date-time"},
            "link": STRING | link,
            "count": INTEGER,
            "note": STRING,
        }
        return having(*members, *more, **members) | {"examples": [{"count": 12}]}

    found = breaks(order({"format": "uri"}), order({"format": "email"}, "shop"))
    witness = dict(found)["required-added"]
    assert json.loads(witness) == {
        "sku": "TEA",
        "at": "2024-01-15T09:30:00Z",
        "link": "https://example.com",
        "count": 12,
        "note": "example",
    }


def test_a_witness_has_an_odd_name_only_where_no_plain_one_does():
    closed = {"additionalProperties": False}
    assert breaks({}, closed) == [("undeclared-members-changed", '{"extra":null}')]
    lines = {"patternProperties": {"^.+$": {}}}
    ((_, witness),) = breaks(lines, lines | closed)
    assert not next(iter(json.loads(witness))).isalnum()
    ((_, witness),) = breaks({}, {"patternProperties": {"^[\\n~]": False}})
    assert witness == '{"~":null}'


def test_every_code_is_in_the_reference_and_is_no_cause_of_a_run():
    assert CODES.keys().isdisjoint(ChangeCode)  # a waiver's `code` may be either
    page = (ROOT / "docs" / "reference" / "diff.md").read_text("utf-8")
    assert [code for code in ChangeCode if f"`{code}`" not in page] == []


@needs_shared
def test_the_pairs_of_releases_get_their_verdicts():
    for pair in map(parse, (SHARED / "schema-pairs/releases.jsonl").read_text().splitlines()):
        members = pair["flags"][1] if pair["flags"] else None
        assert api.diff(pair["old"], pair["new"], members=members).verdict == pair["verdict"]


@needs_shared
def test_the_protocol_that_dropped_batches_breaks():
    _, (old, new), _ = pairwise(sorted((SHARED / "mcp").glob("*.json")))
    result = api.diff(old, new, members="declared")
    assert {change.scope.name[:12] for change in result.failing} == {"JSONRPCMessa", "JSONRPCBatch"}
