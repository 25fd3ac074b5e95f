import random
import sys
from decimal import Decimal

import pydantic_core
import pytest

from conformance import limits
from conformance.document.parse import NotJsonError, inspect, parse
from conformance.document.spellings import spellings
from conformance.document.values import Raw, map_numbers, same
from conformance.document.write import excerpt, write, write_ascii
from conformance.errors import LimitError
from tests.document.samples import mutated, random_value


@pytest.mark.parametrize(
    "text",
    [
        "1.0",
        "-0.00",
        "0.0000001",
        "123456789012345678.123456",
        "9" * 3000,
        "1E+400",
        '"é😀\\ud800"',
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_a_value_comes_back_as_it_was_written(text):
    assert write(parse(text)) == text
    assert write(parse(f'{{"a":[{text},0.5]}}')) == f'{{"a":[{text},0.5]}}'


def test_an_exponent_never_turns_into_a_plain_integer():
    assert write(parse("[1e0,1.5e1,1]")) == "[1.0,15.0,1]"


def test_raw_text_is_spliced_and_protocol_lines_are_ascii():
    assert write({"é": Raw("NaN")}) == '{"é":NaN}'
    assert write_ascii(["é", Decimal("1.0")]) == '["\\u00e9",1.0]'
    assert excerpt("\u202e\x9b" + "a" * 99, 10) == '"\\u202e\\u009baaaa...'


@pytest.mark.parametrize(
    ("text", "reason", "line", "column"),
    [
        ("", "the text is empty", 1, 1),
        ('{"a":', "the text ends too soon", 1, 6),
        ("[1,\n]", "a trailing comma", 1, 3),
        ('["NaN",\n NaN]', "NaN is no JSON number", 2, 2),
        ("[-Infinity]", "-Infinity is no JSON number", 1, 2),
        ("{'a':1}", "expected a name in double quotes", 1, 2),
        ("// hi\n1", "a comment", 1, 1),
        ("\ufeff1", "a byte order mark", 1, 1),
        ("1 2", "more text after the value", 1, 3),
        ("٣", "expected a value", 1, 1),
    ],
)
def test_an_error_names_its_cause_and_place(text, reason, line, column):
    with pytest.raises(NotJsonError) as caught:
        parse(text)
    assert (caught.value.reason, caught.value.line, caught.value.column) == (reason, line, column)


def test_inspect_finds_what_is_ambiguous():
    parsed = inspect('\ufeff[{"a":1,"b":"\\ud83d\\ude00","\\u0061":2},{"\\udc00":0},"\\\\ud800"]')
    assert parsed.bom
    assert parsed.duplicates == {(0, "a"): [1, 2]}
    assert parsed.duplicate_keys == ((0, "a"),)
    assert parsed.lone_surrogates == ((1, "\udc00"),)


@pytest.mark.parametrize(
    ("text", "flag"),
    [
        ("[" * 201 + "]" * 201, "--max-depth"),
        ('{"a":' * 100_000, "--max-depth"),
        ("1e999999999", "--max-number-digits"),
        ("1e-" + "9" * 30, "--max-number-digits"),
        ("1" * 100_000, "--max-number-digits"),
    ],
    ids=range(5),
)
def test_a_limit_names_its_flag(text, flag):
    with pytest.raises(LimitError, match=flag):
        parse(text)


def test_a_raised_limit_lets_more_in():
    # Python 3.12 ends recursion in C near 1,500 levels, whatever its recursion limit is.
    depth = 1200 if sys.version_info[:2] == (3, 12) else 1500
    deep, long = "[" * depth + "0.5" + "]" * depth, "7" * 6000
    with limits.applied(limits.Limits(max_depth=depth, max_number_digits=6000)):
        assert write(inspect(deep).value) == deep
        assert write(parse(long)) == long
    assert parse('"' + "[" * 500 + '"') == "[" * 500


def test_nesting_that_the_interpreter_cannot_follow_is_a_limit_error():
    depth = 200_000
    with (
        limits.applied(limits.Limits(max_depth=depth)),
        pytest.raises(LimitError, match="too deep to follow, whatever --max-depth allows"),
    ):
        inspect("[" * depth + "]" * depth)


def test_the_parser_agrees_with_an_independent_one():
    rng = random.Random(1)
    refused = 0
    for _ in range(4000):
        text = mutated(rng, write(random_value(rng)), '"\\{}[],:0123-+.eEu \t\n\x00\xa0Na')
        try:
            theirs = [pydantic_core.from_json(text, allow_inf_nan=False)]
        except ValueError:
            theirs = []
        try:
            parsed = inspect(text)
        except NotJsonError:
            refused += 1
            assert not theirs, text
        except LimitError:
            assert "e" in text.lower()
        else:
            rounded = map_numbers(parsed.value, lambda n: n if type(n) is int else float(n))
            assert parsed.lone_surrogates or [rounded] == theirs, text
    assert 1000 < refused < 3500


def test_each_spelling_is_another_text_of_the_same_value():
    rng = random.Random(2)
    kinds = set()
    for _ in range(300):
        value = random_value(rng)
        found = dict(spellings(value))
        kinds |= set(found)
        assert len({write(value), *found.values()}) == len(found) + 1
        assert all(same(parse(text), value) for text in found.values())
    assert len(kinds) == 10


def test_whole_numbers_are_respelt_only_where_binary64_is_exact():
    found = dict(spellings([100, 0, 2**53 + 1]))
    assert found["whole-with-exponent"] == "[1e2,0e0,9007199254740993]"
    assert found["whole-with-fraction"] == "[100.0,0.0,9007199254740993]"
