import json

import pytest

from conformance.audit.claims import is_claim
from conformance.document.pointer import replaced, walk
from conformance.shipped import SCHEMAS
from tests.audit.shapes import CLAIM, SMALL, checks, claiming, closed, text

ANY = "unbounded"
NAMED = {"type": "object", "additionalProperties": SMALL}
ARRAY = {"type": "array", "prefixItems": [SMALL]}
# The check, the characters that fit, a place that has the finding, and a twin that has not.
CHANNELS = [
    ("free-string", ANY, {"type": "string"}, {"type": "string", "enum": ["two words"]}),
    ("free-string", 12, {"type": "string", "maxLength": 12}, {"type": "string", "maxLength": 3}),
    ("free-string", ANY, {"type": "string", "minLength": 200}, text("^[a-z]+$", minLength=200)),
    ("free-string", 40, text("^[a-z ]{1,40}$"), text("^[a-z]{1,40}$")),
    ("free-string", 30, text("^[\u0430-\u044f ]{1,30}$"), text("^[\u0430-\u044f]{1,30}$")),
    ("free-string", ANY, {"type": "string", "format": "uuid"}, text("^[0-9a-f-]{36}$")),
    ("unanchored-pattern", ANY, text("^[A-Z]{3}"), text("^[A-Z]{3}$")),
    ("unanchored-pattern", 99, text("^a|b$", maxLength=99), text("^(a|b)$", maxLength=99)),
    ("joined-sentence", 64, text("^[a-z_]{1,64}$"), text("^[a-z_]{1,8}$")),
    ("joined-sentence", 43, text("^id:[A-Z~]{40}$"), text("^id:[A-F~]{40}$")),
    ("joined-sentence", ANY, text("^[a-z]+(-[a-z]+)*$"), text("^[a-z]+(-[a-z]+)?$")),
    ("untyped-value", ANY, {}, {"const": None}),
    ("untyped-value", ANY, True, False),
    ("untyped-value", ANY, {"additionalProperties": False}, closed()),
    ("untyped-value", ANY, {"pattern": "^[a-z]+$"}, text("^[a-z]+$")),
    ("untyped-value", ANY, {"type": "array"}, {"type": "array", "maxItems": 0}),
    ("untyped-value", ANY, ARRAY, {**ARRAY, "items": False}),
    ("open-object", ANY, {"type": "object"}, {"type": "object", "unevaluatedProperties": False}),
    ("open-object", ANY, {"type": "object", "additionalProperties": True}, closed()),
    ("open-object", ANY, NAMED, {**NAMED, "propertyNames": {"pattern": "^[a-z]+$"}}),
    (
        "open-object",
        50,
        {**NAMED, "propertyNames": {"maxLength": 50}},
        {**NAMED, "propertyNames": {"maxLength": 5}},
    ),
    (
        "open-object",
        ANY,
        {"type": "object", "propertyNames": {"enum": ["a"]}},
        {**NAMED, "propertyNames": {"enum": ["a"]}},
    ),
    (
        "open-object",
        ANY,
        {**closed(), "patternProperties": {"^x-": SMALL}},
        {**closed(), "patternProperties": {"^x-[a-z]$": SMALL}},
    ),
]


@pytest.mark.parametrize(("check", "capacity", "loose", "tight"), CHANNELS)
def test_a_channel_is_a_finding_under_a_claim_and_else_a_note(
    audited, check, capacity, loose, tight
):
    (finding,) = audited(claiming(a=loose)).findings
    assert (finding.check, finding.capacity) == (check, capacity)
    assert (finding.pointer, finding.places) == ("#/properties/a", ("/a",))
    assert finding.invariant == "identifiers"
    assert json.loads(finding.witness)["a"] == json.loads(finding.sample)
    assert "pay" in finding.sample.lower() or finding.sample.count(" ") >= 2

    unclaimed = audited(closed(a=loose))
    assert (unclaimed.exit_status, checks(unclaimed.notes).count(check)) == (0, 1)
    assert audited(claiming(a=tight)).exit_status == 0


def test_a_definition_has_one_finding_with_the_places_where_it_is_loose(audited):
    use = {"$ref": "#/$defs/name"}
    members = claiming(a=use, b={"type": "array", "items": use}, c={**use, "enum": ["x"]})
    (finding,) = audited({**members, "$defs": {"name": {"type": "string"}}}).findings
    assert (finding.pointer, finding.places) == ("#/$defs/name", ("/a", "/b/0"))


def test_branches_that_both_take_prose_do_not_hide_it(audited):
    union = {"anyOf": [{"type": ["string", "null"]}, {"type": ["string", "boolean"]}]}
    assert checks(audited(claiming(a=union)).findings) == ["free-string"] * 2


def test_conditions_and_partial_views_are_no_channels(audited):
    schema = {
        **claiming(kind={"enum": ["a", "b"]}, size=SMALL),
        "allOf": [{"type": "object", "properties": {"kind": {"type": "string"}}}],
        "if": {"properties": {"kind": {"const": "a"}}},
        "then": {"required": ["size"]},
        "not": {"properties": {"size": {"const": 3}}, "required": ["size"]},
    }
    assert audited(schema).exit_status == 0


def test_a_description_is_a_hint_for_what_lies_below_it_and_fails_nothing(audited):
    inner = {"description": CLAIM, **closed(a={"type": "string"})}
    schema = closed(inner=inner, b={"type": "string"})
    result = audited(schema)
    hints = {each.places: "excludes_free_text" in each.message for each in result.notes}
    assert (result.exit_status, hints) == (0, {("/inner/a",): True, ("/b",): False})
    denied = audited(schema, "[audit]\nexcludes_free_text = false")
    assert ["excludes_free_text" in each.message for each in denied.notes] == [False, False]


def test_the_manifest_or_a_declared_identifier_is_a_claim(audited):
    name = text("^[a-z_]+$")
    assert audited(closed(a=name), "[audit]\nexcludes_free_text = true").exit_status == 1
    assert audited(closed(a=name), '[roles]\nidentifier = ["#/properties/a"]').exit_status == 1
    assert audited(closed(a=name), "").exit_status == 0


@pytest.mark.parametrize(
    ("sentence", "claims"),
    [
        (CLAIM, True),
        ("No free-form text.", True),
        ("An identifier, so it cannot\ncarry prose.", True),
        ("No field may contain free text", True),
        ("Holds no names, street addresses or free text.", True),
        ("Payloads, records, and free text are structurally excluded", True),
        ("Free text.", False),
        ("No more than 200 characters of free text.", False),
        ("If not set, free text is allowed.", False),
        ("Free text that is not shown to users.", False),
    ],
)
def test_which_sentences_are_claims(sentence, claims):
    assert is_claim(sentence) is claims


def test_every_loosening_of_verid_is_found(audited):
    verid = json.loads((SCHEMAS / "verid-predicate-envelope.v1.json").read_text())
    verid["x-claims"] = True
    known = {(each.check, each.pointer) for each in audited(verid).findings}
    assert ("joined-sentence", "#/$defs/identifier") in known
    loosenings = {
        "additionalProperties": (True, "open-object"),
        "pattern": ("", "unanchored-pattern"),
    }
    places = [steps for steps, _ in walk(verid) if steps and steps[-1] in loosenings]
    assert len(places) == 13
    for steps in places:
        value, check = loosenings[steps[-1]]
        found = {
            (each.check, each.pointer) for each in audited(replaced(verid, steps, value)).findings
        }
        assert (check, "/".join(("#", *steps[:-1]))) in found - known
