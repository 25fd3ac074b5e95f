import json

import pytest

from tests.audit.shapes import SMALL, checks, claiming, closed

NULL, BOOLEAN = {"type": "null"}, {"type": "boolean"}
DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}
TO_A = {"$ref": "#/properties/a"}


def tagged(tags, **more):
    return {"properties": {"kind": {"enum": tags}}, "required": ["kind"], **more}


# The check, where below the member it is reported, a place that has it, and a twin.
FAULTS = [
    ("unsatisfiable", "", {**SMALL, "minimum": 10}, {**SMALL, "minimum": 9}),
    ("unsatisfiable", "", {"allOf": [NULL, BOOLEAN]}, {"not": {}}),
    (
        "unsatisfiable",
        "/anyOf/1",
        {"anyOf": [NULL, {**NULL, "const": 1}]},
        {"anyOf": [NULL, False]},
    ),
    ("unsatisfiable", "", {**closed(b=TO_A), "required": ["b"]}, closed(b=TO_A)),
    (
        "unsatisfiable",
        "/properties/b",
        {**closed(b={"type": "string", "pattern": "^a$", "minLength": 2}), "required": ["b"]},
        {**closed(b={"type": "string", "pattern": "^a$", "minLength": 1}), "required": ["b"]},
    ),
    (
        "dead-branch",
        "/anyOf/1",
        {**NULL, "anyOf": [NULL, BOOLEAN]},
        {"type": ["null", "boolean"], "anyOf": [NULL, BOOLEAN]},
    ),
    (
        "dead-branch",
        "/if",
        tagged(["cat"], type="object", **{"if": tagged(["cta"]), "then": {"required": ["b"]}}),
        tagged(["cat"], type="object", **{"if": tagged(["cat"]), "then": {"required": ["b"]}}),
    ),
    ("dead-value", "", {"type": "string", "enum": ["a", 1]}, {"enum": ["a", 1]}),
    ("dead-value", "", {"type": ["string", "null"], "enum": ["a"]}, {**NULL, "enum": [None]}),
    ("dead-value", "", {"minLength": 3, "maxLength": 2}, {"minLength": 2, "maxLength": 2}),
    (
        "forbidden-member",
        "",
        {**closed(), "required": ["b"]},
        {**closed(b=NULL), "required": ["b"]},
    ),
    ("forbidden-member", "", {"properties": {"b": False}, "required": ["b"]}, closed(b=False)),
    (
        "forbidden-member",
        "",
        {"propertyNames": {"maxLength": 1}, "required": ["bb"]},
        {"propertyNames": {"maxLength": 2}, "required": ["bb"]},
    ),
    (
        "forbidden-member",
        "/allOf/1",
        {"allOf": [closed(), {"required": ["b"]}]},
        {"allOf": [closed(b=NULL), {"required": ["b"]}]},
    ),
    (
        "forbidden-member",
        "/allOf/1",
        {"allOf": [closed(), {"properties": {"b": NULL}}]},
        {
            "allOf": [{"type": "object"}, {"properties": {"b": NULL}}],
            "unevaluatedProperties": False,
        },
    ),
    ("overlapping-branches", "", {"oneOf": [SMALL, {"type": "number"}]}, {"oneOf": [SMALL, NULL]}),
    (
        "overlapping-branches",
        "",
        {"oneOf": [tagged(["a", "b"]), tagged(["c"]), tagged(["b"])]},
        {"oneOf": [tagged(["a", "b"]), tagged(["c"]), tagged(["d"])]},
    ),
    (
        "overlapping-branches",
        "",
        {"oneOf": [{"required": ["b"]}, {"required": ["b", "c"]}]},
        {"oneOf": [{"required": ["b"]}, {"required": ["c"]}]},
    ),
    ("invalid-default", "/default", {**SMALL, "default": 10}, {**SMALL, "default": 9}),
    ("invalid-example", "/examples/1", {**SMALL, "examples": [1, "1"]}, {**SMALL, "examples": [1]}),
    ("misspelt-keyword", "/maxlength", {"maxlength": 1}, {"x-maxlength": 1}),
    ("misspelt-keyword", "/requried", {"requried": ["b"]}, closed(requried=NULL)),
    ("misspelt-keyword", "/tpye", {"tpye": "null"}, {"note": "a remark", "enumNames": ["A"]}),
    ("misspelt-keyword", "/max_items", {"max_items": 1}, {"const": {"max_items": 1}}),
    ("ignored-keyword", "/maxLength", {"type": "array", "maxLength": 1}, {"maxLength": 1}),
    ("ignored-keyword", "/then", {"then": NULL}, {"if": NULL, "then": NULL}),
    ("ignored-keyword", "/nullable", {**BOOLEAN, "nullable": True}, closed(nullable=BOOLEAN)),
    ("unresolved-ref", "", {"$ref": "absent.json"}, {"$ref": "#"}),
    ("unresolved-ref", "", {"$ref": "#/$defs/absent"}, {"const": {"$ref": "#/$defs/absent"}}),
]


@pytest.mark.parametrize(("check", "below", "faulty", "sound"), FAULTS)
def test_a_dead_part_is_reported_once_at_its_cause(audited, check, below, faulty, sound):
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    result = audited({**header, **closed(a=faulty)})
    found = [(each.check, each.pointer, each.witness) for each in result.findings]
    assert found == [(check, "#/properties/a" + below, None)]
    assert audited({**header, **closed(a=sound)}).exit_status == 0


def test_messages_name_the_cause(audited):
    def said(schema):
        return audited(schema).findings[0].message

    assert said({**SMALL, "minimum": 10, "multipleOf": 2}).endswith(
        "`type`, `minimum` and `maximum`"
    )
    assert 'did you mean "additionalProperties"' in said({**NULL, "additionalProperty": False})
    assert "0 fits branches 0 and 2" in said({"oneOf": [SMALL, NULL, {"const": 0}]})


def test_a_keyword_beside_an_old_reference_counts_unless_it_only_repeats(audited):
    def beside(**keywords):
        use = {"$ref": "#/definitions/n", **keywords}
        return checks(audited({**DRAFT_7, **closed(a=use), "definitions": {"n": SMALL}}).findings)

    assert beside(maximum=5) == ["ignored-keyword"]
    assert beside(type="integer", maximum=9, description="A number.") == []


@pytest.mark.parametrize(
    "root", [{}, True, {"$defs": {"a": NULL}}, {"anyOf": [NULL, {"not": NULL}]}]
)
def test_a_root_that_accepts_everything(audited, root):
    (finding,) = audited(root).findings
    assert (finding.check, finding.pointer) == ("accepts-everything", "#")
    assert finding.witness is not None


def test_a_root_that_accepts_nothing(audited):
    assert checks(audited(False).findings) == ["unsatisfiable"]


def test_unused_definitions_are_audited_unless_an_entry_is_picked(audited):
    schema = {**NULL, "$defs": {"fine": SMALL, "a b%/c": {**SMALL, "minimum": 10}}}
    assert [each.pointer for each in audited(schema).findings] == ["#/$defs/a b%~1c"]
    assert audited(schema, entry="#/$defs/fine").exit_status == 0


def test_an_unresolved_reference_neither_stops_the_audit_nor_accuses_its_neighbours(audited):
    absent = {"$ref": "https://example.com/absent.json"}
    union = {"oneOf": [absent, NULL], "default": None}
    result = audited(claiming(a=union, b={"type": "integer"}, c={"not": absent}, d=absent))
    others = [each for each in result.findings if each.check != "unresolved-ref"]
    assert [(each.check, each.places) for each in others] == [
        ("big-integer", ("/b",)),
    ]
    assert json.loads(others[0].witness) == {"b": 2**53 + 1}
    assert checks(audited(absent).findings) == ["unresolved-ref"]


def test_there_is_no_witness_whose_validity_hangs_on_an_unresolved_reference(audited):
    schema = {**closed(a={"$ref": "absent.json"}, b={"type": "integer"}), "required": ["a"]}
    found = [(each.check, each.witness) for each in audited(schema).findings]
    assert found == [("unresolved-ref", None), ("big-integer", None)]
