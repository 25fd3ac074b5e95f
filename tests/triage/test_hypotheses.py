"""Each mistake is traced to its own keyword or member, once."""

import json
import re

import pytest

from conformance.targets.base import Crash, Reply
from tests.triage.kit import TEXT, WHOLE, Bench, codes, holds, like, record, said

DRAFT7 = {"$schema": "http://json-schema.org/draft-07/schema#"}
COUNT = WHOLE | {"minimum": 0, "maximum": 50}
FLAG = {"type": "boolean"}
PAIR = record("start", "end", start=COUNT, end=COUNT)


def without(schema, keyword):
    return {name: value for name, value in schema.items() if name != keyword}


@pytest.mark.parametrize(
    ("schema", "keyword", "code"),
    [
        (DRAFT7 | {"dependencies": {"a": ["b"], "c": {"required": ["d"]}}}, "dependencies", None),
        (DRAFT7 | {"dependencies": {"a": ["b"]}}, "dependencies", None),
        ({"contains": WHOLE | {"minimum": 3}, "type": "array"}, "contains", "contains"),
        ({"anyOf": [record("a", a=FLAG), record("b", b=FLAG)]}, "anyOf", "union"),
        ({"not": FLAG}, "not", "not"),
        (COUNT, "maximum", "range"),
        ({"type": "array", "items": FLAG, "uniqueItems": True}, "uniqueItems", "unique-items"),
    ],
)
def test_a_keyword_that_is_ignored_is_named_as_the_schema_spells_it(schema, keyword, code):
    ((found, message),) = said(schema, like(without(schema, keyword)))
    assert found == f"{code or 'dependency'}-not-enforced"
    assert f"`{keyword}`" in message


def test_a_condition_that_is_ignored_is_one_mistake_however_much_it_asks():
    schema = record(on=FLAG) | {"if": record("on"), "then": record("a", a=FLAG)}
    assert said(schema, like(record(on=FLAG))) == [
        ("condition-not-enforced", "`if` is not enforced")
    ]


def test_a_false_subschema_is_not_called_a_keyword():
    assert said(record(a=False), like(record())) == [
        ("forbidden-value-accepted", "a value is accepted where the schema allows none")
    ]


def test_a_member_that_is_not_required_is_not_blamed_on_its_letter_case():
    assert said(record("name", name=FLAG), like(record(name=FLAG))) == [
        ("required-not-enforced", 'the member "name" is not required')
    ]


def test_folded_names_are_blamed_where_the_member_is_required():
    schema = record("name", name=FLAG)

    def takes(value):
        folded = {k.lower(): v for k, v in value.items()} if isinstance(value, dict) else value
        return holds(schema, folded)

    assert codes(schema, takes) == ["member-name-case-accepted"]


def test_coercion_and_null_at_one_place_are_two_habits_but_no_check_at_all_is_one_slip():
    lax = record(on={"enum": [True, False, None, 0, 1, "true"]})
    assert codes(record(on=FLAG), like(lax)) == ["coercion-accepted", "null-as-absent-accepted"]
    assert codes(record(on=FLAG), like(record())) == ["type-not-enforced"]


def test_only_an_undeclared_member_is_blamed_for_having_a_name_of_the_runtime():
    closed = record(items=COUNT) | {"additionalProperties": False}
    lax = closed | record(items=WHOLE | {"minimum": 0}, __proto__=True)
    assert codes(closed, like(lax)) == ["range-not-enforced", "runtime-name-mishandled"]


def test_a_list_that_is_ignored_is_not_also_blamed_on_type():
    assert codes(record(a={"enum": ["x", "y"]}), like(record())) == ["enum-not-enforced"]


def test_a_member_that_the_target_lacks_is_one_mistake():
    schema, known = record("id", id=COUNT, on=FLAG), record(on=FLAG)
    assert codes(schema, like(known)) == ["member-unchecked"]
    assert said(schema, like(known), lambda value: without(value, "id")) == [
        ("member-lost", 'the member "id" is lost, and is not checked')
    ]


def test_a_lost_member_and_an_invented_one_are_two_mistakes():
    schema = {"properties": {"a": FLAG | {"default": False}}}

    def writes(value):
        return {"a": value.get("a", True)} if isinstance(value, dict) else value

    assert codes(schema, like(schema), writes) == ["member-invented", "unknown-member-lost"]


@pytest.mark.parametrize(
    ("writes", "code"),
    [
        (lambda value: {"on": False} | value, "default-added"),
        (lambda value: {"on": None} | value, "null-added"),
        (lambda value: without(value, "on"), "member-lost"),
        (lambda value: {k: v for k, v in value.items() if (k, v) != ("on", False)}, "default-lost"),
        (lambda value: {"_on" if k == "on" else k: v for k, v in value.items()}, "member-renamed"),
    ],
)
def test_each_way_to_lose_or_add_a_member_has_its_code(writes, code):
    schema = record(on=FLAG | {"default": False}) | {"additionalProperties": False}
    assert codes(schema, like(schema), writes) == [code]


@pytest.mark.parametrize("is_after", [int.__ge__, int.__gt__])
def test_a_rule_between_two_members_is_not_blamed_on_a_keyword(is_after):
    ((code, message),) = said(PAIR, lambda v: holds(PAIR, v) and is_after(v["end"], v["start"]))
    assert code == "unstated-rule"
    assert "between /end and /start" in message


def test_a_bound_that_is_too_tight_is_no_rule_between_members():
    tight = record("start", "end", start=COUNT, end=COUNT | {"maximum": 49})
    assert codes(PAIR, like(tight)) == ["valid-value-refused"]


def test_a_form_that_the_schema_does_not_state_is_not_blamed_on_a_probe():
    def takes(value):
        if not holds(record("to", to=TEXT), value):
            return False
        return Reply(value["to"].startswith("urn:"), 'to: must start with "urn:"')

    (group,) = Bench(record("to", to=TEXT), takes).groups()
    assert group.diagnosis.code == "unstated-constraint"
    assert 'It accepts "urn:example:a"' in group.diagnosis.hint


def test_a_demanded_member_is_found_among_many_optional_ones():
    schema = record(**{f"m{number}": {"const": 1} for number in range(30)})
    assert said(schema, like(schema | {"required": ["m29"]})) == [
        ("optional-member-required", 'a document without the optional member "m29" is refused')
    ]


def test_one_refused_member_does_not_hide_another():
    schema = record(a=FLAG, b=FLAG, c={"anyOf": [FLAG, record()]})
    assert said(schema, like(record(a=False, b=False, c=FLAG))) == [
        ("branch-refused", 'every value of one branch of the member "c" is refused'),
        ("every-value-refused", 'every value of the member "a" is refused'),
        ("every-value-refused", 'every value of the member "b" is refused'),
    ]


def crashing(*crashes):
    """On valid documents, by the first of the tests that is true."""

    def takes(value):
        valid = holds(PAIR, value)
        return next((crash for test, crash in crashes if valid and test(value)), valid)

    return codes(PAIR, takes)


def trace(line):
    return Crash("KeyError", f'File "/app/store.py", line {line}, in save\nKeyError')


BARE = Crash("HTTP 500", "Internal Server Error")
AT_START, AT_END = (lambda value: value["start"] == 50), (lambda value: value["end"] == 1)


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [(BARE, BARE, 2), (trace(3), trace(9), 2), (trace(3), trace(3), 1)],
)
def test_crashes_are_told_apart_by_their_trace_or_else_by_their_trigger(first, second, count):
    assert crashing((AT_START, first), (AT_END, second)) == ["crash"] * count


def test_error_pages_that_recur_word_for_word_tell_crashes_apart():
    def takes(value):
        if holds(PAIR, value) and max(value["start"], value["end"]) >= 49:
            return Crash("HTTP 500", "overflow" if 50 in value.values() else "no such row")
        return holds(PAIR, value)

    groups = Bench(PAIR, takes, is_deployed=True).groups()
    assert [len({each.got for each in group.failures}) for group in groups] == [1, 1]


def test_a_page_of_its_own_is_not_hidden_by_the_usual_one():
    def takes(value):
        if not isinstance(value, dict):
            return Crash("HTTP 500", "Unhandled error")
        if isinstance(value.get("end"), list | dict):
            return Crash("HTTP 500", f"unhashable: {value['end']}")
        return holds(PAIR, value)

    groups = Bench(PAIR, takes, is_deployed=True).groups()
    pages = [{each.got.split("\n")[-1][:3] for each in group.failures} for group in groups]
    assert {"unh"} in pages and all(len(each) == 1 for each in pages)


@pytest.mark.parametrize("body", ["the end lies outside the calendar", "Something went wrong"])
def test_the_wording_of_one_error_page_joins_no_crashes(body):
    crash = Crash("HTTP 500", json.dumps({"message": body}))
    assert crashing((AT_START, crash), (AT_END, crash)) == ["crash", "crash"]


def test_null_items_are_one_cause_where_null_members_are_left_unset():
    def lists(kind):
        return {"type": "object", "properties": {"tags": kind(TEXT), "ids": kind(WHOLE)}}

    def or_null(schema):
        return {"anyOf": [schema, {"type": "null"}]}

    def strict(item):
        return {"type": "array", "items": item}

    found = codes(lists(strict), like(lists(lambda item: or_null(strict(or_null(item))))))
    assert found == ["null-accepted", "null-as-absent-accepted"]


@pytest.mark.parametrize(
    ("end", "expected"),
    [(r"\Z", ["line-break-accepted"]), ("$", ["line-break-accepted", "trailing-newline-accepted"])],
)
def test_a_dot_that_matches_too_much_is_one_habit(end, expected):
    patterns = {"path": "^/.*$", "title": "^.+:.+$", "note": "^a.b$"}
    schema = record(**{name: TEXT | {"pattern": each} for name, each in patterns.items()})
    texts = record(**dict.fromkeys(patterns, TEXT))

    def takes(value):
        names = patterns.keys() & value if holds(texts, value) else None
        return names is not None and all(
            re.search(patterns[name][:-1] + end, value[name]) for name in names
        )

    assert codes(schema, takes) == expected


def test_null_that_is_read_as_zero_everywhere_is_coercion():
    code = TEXT | {"minLength": 1}
    schema = record("n", n=WHOLE, on=FLAG, code=code)
    lax = record(
        "n", n={"anyOf": [WHOLE, {"enum": ["0", None]}]}, on={"enum": [True, False, 1, None]}
    )
    lax["properties"]["code"] = {"anyOf": [code, WHOLE]}
    assert codes(schema, like(lax)) == ["coercion-accepted"]


def test_a_target_that_crashes_on_every_near_miss_has_one_mistake():
    assert codes(PAIR, lambda value: holds(PAIR, value) or BARE) == ["crash"]


def test_an_empty_value_that_skips_the_checks_is_one_habit():
    schema = record(
        code=TEXT | {"pattern": "^[a-z]"}, kind={"type": "string", "enum": ["x"]}, n=COUNT
    )

    def takes(value):
        is_object = isinstance(value, dict)
        kept = {k: v for k, v in value.items() if v not in ("", [], {})} if is_object else value
        return holds(schema, kept)

    assert codes(schema, takes) == ["empty-value-accepted"]


def test_a_member_that_another_stands_in_for_is_found():
    step = record("path", path=FLAG)
    schema = record("step", step=step, defaults=record(path=FLAG))

    def takes(value):
        if holds(record("step", "defaults", step=record(), defaults=step), value):
            value = value | {"step": value["defaults"] | value["step"]}
        return holds(schema, value)

    assert codes(schema, takes) == ["check-skipped"]


def test_a_free_value_that_must_be_of_one_type_is_one_mistake():
    schema, strings = ({"additionalProperties": each} for each in ({}, TEXT))
    assert codes(record(tags=record() | schema), like(record(tags=record() | strings))) == [
        "branch-refused"
    ]


def test_null_for_an_entry_of_a_map_is_no_absent_member():
    flags, lax = (
        record() | {"additionalProperties": e} for e in (FLAG, {"enum": [True, False, None]})
    )
    assert codes(flags, like(lax)) == ["null-accepted"]


THIRDS, SMALL = WHOLE | {"multipleOf": 3}, WHOLE | {"maximum": 10}


@pytest.mark.parametrize(
    ("schema", "theirs", "code"),
    [
        ({"oneOf": [THIRDS, SMALL]}, {"oneOf": [WHOLE, SMALL]}, "multiple-not-enforced"),
        ({"oneOf": [THIRDS, SMALL]}, {"oneOf": [THIRDS, WHOLE]}, "range-not-enforced"),
        (
            {"type": "array", "contains": {"const": 1}, "maxContains": 2},
            {"type": "array", "contains": {}, "maxContains": 2},
            "enum-not-enforced",
        ),
    ],
)
def test_a_keyword_that_lets_some_in_and_keeps_others_out_is_one_mistake(schema, theirs, code):
    assert codes(schema, like(theirs)) == [code]


def test_two_habits_at_one_keyword_of_a_branch_stay_two():
    schema = {"anyOf": [record(on=FLAG), FLAG]}
    lax = {"anyOf": [record(on={"enum": [True, False, None, 0, 1, "true"]}), FLAG]}
    assert codes(schema, like(lax)) == ["coercion-accepted", "null-as-absent-accepted"]


def test_a_union_of_types_is_explained_by_those_types():
    (result,) = Bench(
        {"anyOf": [WHOLE, {"type": "null"}]}, like({"anyOf": [WHOLE, {"enum": [None, "0"]}]})
    ).results()
    assert result.findings[0].expected == 'refused: "0" is not of type integer or null'


def test_a_keyword_that_is_ignored_in_and_outside_branches_is_one_mistake():
    def schema(**keywords):
        word = TEXT | keywords
        return record(a=word, b={"oneOf": [word, {"type": "array", "items": word}]})

    assert codes(schema(minLength=1), like(schema())) == ["length-not-enforced"]


def test_a_branch_whose_keywords_are_ignored_everywhere_is_no_further_mistake():
    def schema(**keywords):
        path = {"$ref": "#/$defs/path"}
        members = record(a=path, b={"oneOf": [path, record()]})
        return members | {"$defs": {"path": TEXT | keywords}}

    strict = schema(minLength=1, **{"not": {"pattern": "^/"}})
    assert codes(strict, like(schema())) == ["length-not-enforced", "not-not-enforced"]


def test_a_refusal_elsewhere_is_not_filed_under_a_union_that_is_ignored():
    currency = TEXT | {"oneOf": [{"const": "USD"}, {"const": "EUR"}]}
    schema = record("currency", "value", currency=currency, value=TEXT)
    theirs = record("currency", "value", currency=TEXT, value=TEXT | {"maxLength": 180})
    assert codes(schema, like(theirs)) == ["long-string-refused", "union-not-enforced"]


def test_two_mistakes_that_refuse_values_of_one_member_are_two_causes():
    theirs = record(name=TEXT | {"minLength": 1, "maxLength": 200})
    assert codes(record(name=TEXT), like(theirs)) == ["empty-string-refused", "long-string-refused"]


def test_one_slip_in_copies_of_a_subschema_is_one_cause_that_lists_its_places():
    (found,) = Bench(record(a=TEXT, b=TEXT, c=TEXT), like(record(c=TEXT))).groups()
    assert (found.diagnosis.code, found.places) == ("type-not-enforced", ("/a", "/b"))


def test_a_crash_that_a_valid_document_can_cause_is_shown_by_one():
    schema = record(time={"type": ["string", "null"]})

    def takes(value):
        is_unsized = isinstance(value, dict) and not hasattr(value.get("time", ""), "__len__")
        return trace(3) if is_unsized else holds(schema, value)

    (result,) = Bench(schema, takes).results()
    assert result.findings[0].text == '{"time":null}'


def test_a_name_of_the_runtime_is_not_blamed_where_its_like_is_refused_too():
    theirs = record() | {"propertyNames": {"pattern": "^[a-z0-9]+$"}}
    assert codes(record(), like(theirs)) == ["member-name-refused"]


RING = record("ring", ring={"type": "array", "minItems": 3, "items": COUNT})


def test_a_rule_between_items_is_not_blamed_on_a_value():
    ((code, message),) = said(RING, lambda v: holds(RING, v) and v["ring"][0] == v["ring"][-1])
    assert code == "unstated-rule"
    assert "the items at /ring/*" in message


def test_an_array_that_must_have_one_of_two_lengths_is_one_mistake():
    found = codes(RING, lambda v: holds(RING, v) and len(v["ring"]) in (3, 5))
    assert found == ["long-array-refused"]


def test_a_name_in_another_case_is_not_blamed_where_its_union_is_ignored():
    either = {"anyOf": [{"required": ["one"]}, {"required": ["two"]}]}
    assert codes(record(one=FLAG, two=FLAG) | either, like(record(one=FLAG, two=FLAG))) == [
        "union-not-enforced"
    ]
