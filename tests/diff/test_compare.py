"""`diff` answers with a proof or with a document, and says which edit did it."""

import random
import sys

import pytest

from conformance.diff.changes import DiffDirection
from conformance.diff.compare import compare
from conformance.document.parse import parse
from conformance.schema.load import schema_from
from conformance.schema.oracle import Oracle
from tests import random_schemas
from tests.generate.support import documents, generator_for
from tests.support import SHARED, needs_shared

BACKWARD, FORWARD = DiffDirection


def compared(old, new, **options):
    """Every witness is checked on the way."""
    schemas = schema_from(old), schema_from(new)
    comparison = compare(*schemas, **options)
    for change in comparison.changes:
        for direction, effect in change.effects.items():
            assert (effect.witness is not None) == (effect.verdict == "breaking")
            if effect.witness:
                verdicts = [Oracle(each).is_valid(parse(effect.witness)) for each in schemas]
                assert verdicts == [direction is BACKWARD, direction is FORWARD]
    return comparison


def closed(**members):
    return {"type": "object", "properties": members, "additionalProperties": False}


def test_each_change_gets_its_own_effect_and_witness():
    old = closed(a={"enum": [1, 2]}, b={"type": "string", "maxLength": 3, "format": "uri"})
    new = closed(a={"enum": [1, 2, 3]}, b={"type": "string", "maxLength": 2}, c={"const": 0})
    listed = {
        change.message: (change.location, *(each.witness for each in change.effects.values()))
        for change in compared(old, new).changes
    }
    assert listed == {
        'the member "c" is new': ("#/properties/c", None, '{"c":0}'),
        "now listed: 3": ("#/properties/a/enum", None, '{"a":3}'),
        '`format` "uri" was removed': ("#/properties/b/format", None, None),
        "`maxLength` changed from 3 to 2": ("#/properties/b/maxLength", '{"b":"a:a"}', None),
    }


def test_a_change_in_a_shared_definition_is_listed_once():
    def schema(least):
        uses = closed(a={"$ref": "#/$defs/n"}, b={"items": {"$ref": "#/$defs/n"}})
        return uses | {"$defs": {"n": {"type": "integer", "minimum": least}}}

    (change,) = compared(schema(0), schema(1)).changes
    assert (change.location, change.effects[BACKWARD].witness) == ("#/$defs/n/minimum", '{"a":0}')


def test_a_widened_branch_breaks_only_where_it_overlaps():
    def schema(most):
        return {"type": "integer", "oneOf": [{"maximum": most}, {"minimum": 10}]}

    assert compared(schema(3), schema(9)).verdict(BACKWARD) == "compatible"
    (change,) = compared(schema(3), schema(10)).changes
    assert change.effects[BACKWARD].witness == "10"


def test_making_a_member_nullable_is_one_addition():
    inner = closed(a={"type": "string"})
    (change,) = compared(inner, {"anyOf": [inner, {"type": "null"}]}).changes
    assert (change.message, change.effects[FORWARD].witness) == ("now allowed: null", "null")


def test_an_exhausted_budget_gives_unknown():
    comparison = compared({"maxLength": 1}, {"maxLength": 2}, budget=0)
    assert comparison.verdict(BACKWARD) == "unknown"


def test_what_no_automaton_decides_is_unknown_at_its_place():
    old, new = (closed(a={"pattern": each}) for each in (r"^(a+)b\1$", r"^(a+)b(?:\1)$|^c"))
    comparison = compared(old, new)
    assert comparison.verdict(BACKWARD) == "unknown"
    assert [change.place for change in comparison.changes] == ["/a"]


@pytest.mark.parametrize("seed", range(4))
def test_no_generated_document_refutes_a_compatible_verdict(seed):
    rng = random.Random(seed)
    pool = [random_schemas.document(rng) for _ in range(300)]
    verdicts = set()
    for _ in range(30):
        old = random_schemas.schema(rng)
        new = random_schemas.edited(rng, old)
        verdicts.add(verdict := compared(old, new).verdict(BACKWARD))
        if verdict == "compatible":
            generator, accepts = generator_for(old), Oracle(schema_from(new)).is_valid
            generated = documents(generator.random(seed, 20, True, hypothesis=False), "accept")
            valid = [*filter(generator.contract.oracle.is_valid, pool), *generated]
            assert all(map(accepts, valid)), (old, new)
    assert verdicts == {"compatible", "breaking"}


@needs_shared
@pytest.mark.parametrize(
    "file", ["made.jsonl", pytest.param("real.jsonl", marks=pytest.mark.thorough)]
)
def test_the_outside_pairs_are_all_decided_as_stated(file):
    for pair in map(parse, (SHARED / "schema-pairs" / file).read_text("utf-8").splitlines()):
        verdict = compared(pair["old"], pair["new"]).verdict(BACKWARD)
        assert verdict == pair["verdict"] or (not pair["verdict"] and verdict != "unknown"), pair[
            "name"
        ]


@needs_shared
def test_a_sample_of_the_yardstick_is_decided_both_ways(monkeypatch):
    monkeypatch.setattr(sys, "path", [str(SHARED / "yardstick"), *sys.path])
    mutants = pytest.importorskip("mutants")
    killable = parse((SHARED / "yardstick" / "killable.json").read_text())
    for contract, schema in mutants.seeds().items():
        for name, _, mutant in list(mutants.mutants(schema))[::40]:
            comparison = compared(schema, mutant)
            assert "unknown" not in map(comparison.verdict, DiffDirection), name
            assert (
                comparison.verdict(*DiffDirection) == "breaking" or name not in killable[contract]
            )
