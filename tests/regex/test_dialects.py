import pytest

from conformance.document.write import write
from conformance.errors import InputError
from conformance.regex.dialects import foreign
from conformance.schema.load import schema_from
from conformance.schema.oracle import Oracle
from tests.generate.support import generator_for


def label(schema, value):
    found = Oracle(schema_from(schema)).label(write(value))
    return found.expect, found.valid


@pytest.mark.parametrize(
    ("pattern", "engine", "meant", "misread", "neither"),
    [
        (r"^\p{Alnum}+$", "Java", "abc", "p{Alnum}", "a b"),
        (r"^\p{Alnum}$", "Java", "a", "é", "-"),
        (r"^[[:alnum:]_]+$", "POSIX", "a_1", "a_]", "a-1"),
        (r"^[[:^digit:]]$", "POSIX", "x", "d]", "1"),
        (r"\A[a-z]+\z", "Ruby", "abc", "Aaz", "abc\n"),
        (r"\A[a-z]+\Z", "Python", "abc", "abc\n", "1"),
        (r"\A[[:alpha:]]\Z", "Ruby", "a", "a]", "1"),
        (r"^[\p{L}\_]+$", "Java", "é_", "{", "1"),
        (r"^\pL\p{IsGreek}$", "Go", "aβ", "pLp{IsGreek}", "ab"),
        (r"^\h\x{41}\Q.*\E$", "Ruby", "fA.*", " A.*", "gA.*"),
        (r"^a{,2}$", "Python", "aa", "a{,2}", "aaa"),
        (r"^[a-z&&[^b]]$", "Java", "a", "b]", "b"),
    ],
)
def test_no_verdict_is_given_where_the_readings_differ(pattern, engine, meant, misread, neither):
    schema = {"pattern": pattern}
    assert label(schema, meant) == ("either", True)
    assert label(schema, misread) == ("either", False)
    assert label(schema, neither) == ("reject", False)
    note = schema_from(schema).notes[-1]
    assert engine in note and "ECMA-262" in note


@pytest.mark.parametrize(
    ("pattern", "agreed", "disputed", "neither"),
    [
        ("(?i)^yes$|^no$", "no", "NO", "not"),
        ("^(?i)[A-Z]{2}$", "AB", "ab", "a1"),
        ("^(a(?i)b|c)d$", "abd", "Cd", "abD"),
        (r"(?s)^(?P<x>a).(?P=x)$", "a-a", "a\na", "a-b"),
    ],
)
def test_flags_and_groups_that_ecma_262_refuses(pattern, agreed, disputed, neither):
    schema = {"type": "string", "pattern": pattern}
    labels = [label(schema, text)[0] for text in (agreed, disputed, neither)]
    assert labels == ["accept", "either", "reject"]
    generator = generator_for(schema)
    cases = [*generator.sweep(), *generator.random(1, 10, hypothesis=False)]
    assert cases[0].expect == "accept" and generator.coverage().dropped == 0
    assert all(generator.contract.oracle.confirms(case.text, case.expect) for case in cases)


def test_a_name_under_such_a_pattern_is_in_dispute_too():
    schema = {"patternProperties": {"(?i)^a$": {"type": "null"}}, "additionalProperties": False}
    documents = ({"a": None}, {"a": 1}, {"A": None}, {"A": 1}, {"A": None, "b": None})
    labels = [label(schema, each)[0] for each in documents]
    assert labels == ["accept", "reject", "either", "either", "reject"]


def test_a_target_and_a_message_get_the_pattern_as_it_is_written():
    schema = schema_from({"$defs": {"a": {"pattern": r"\Aa\z"}}}).at("/$defs/a")
    assert schema.bundled["pattern"] == r"\Aa\z"
    assert r"\\Aa\\z" in Oracle(schema).violations("b")[0].message


@pytest.mark.parametrize(
    "pattern", [r"^\p{L}+$", r"^[\w-.\_]+$", r"^\\A\\z$", r"^[\[:a:]$", "^a{$"]
)
def test_a_pattern_of_ecma_262_is_left_alone(pattern):
    assert foreign(pattern) is None


def test_what_has_no_translation_is_still_refused():
    with pytest.raises(InputError, match="not an ECMA-262 regular expression"):
        schema_from({"pattern": "(?i)a++"})
