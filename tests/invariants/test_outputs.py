import itertools
import json
from decimal import Decimal

import pytest

from conformance.contracts.contract import Contract
from conformance.document.differences import differences
from conformance.document.parse import parse
from conformance.document.values import ABSENT
from conformance.document.write import write
from conformance.errors import ExitStatus
from conformance.invariants.diagnoses import likely_cause
from conformance.invariants.form import Form, form_difference
from conformance.schema.load import schema_from
from tests.engine.harness import examine, findings, messages, shop_with
from tests.engine.shop import Shop, Unsorted


@pytest.mark.parametrize(
    ("sent", "got", "name"),
    [
        ("1.50", "1.5", "respelt"),
        ("-0", "0", "respelt"),
        ("123456789012345678.123456", "123456789012345680", "floated"),
        (2**53 + 1, 2**53, "floated"),
        ("0.1", "0.10000000000000000555", "floated"),
        ("1.23456789012345678901234567891", "1.234567890123456789012345679", "rounded"),
        ("0.125", "0.13", "rounded"),
        ("1.5", Decimal("1.5"), "unquoted"),
        (True, 1, "retyped"),
        ("aB", "ab", "folded"),
        (" a", "a", "trimmed"),
        ("e\u0301", "\xe9", "normalised"),
        ("12345", "123", "cut"),
        (ABSENT, None, "added"),
    ],
)
def test_the_cause_of_a_change(sent, got, name):
    assert likely_cause(sent, got).name == name


def test_numbers_are_compared_by_value_and_never_equal_a_boolean():
    assert not list(differences({"a": [100]}, {"a": [Decimal("1e2")]}))
    assert [each.steps for each in differences({"a": [1]}, {"a": [True]})] == [("a", 0)]


def test_items_that_moved_are_one_difference():
    items = [{"a": "x"}, {"a": "y"}]
    assert [each.steps for each in differences(items, items[::-1])] == [()]


@pytest.mark.parametrize(
    ("other", "form"),
    [
        ('{"a b": 1,"c":"/"}', Form.WHITESPACE),
        ('{"c":"/","a b":1}', Form.ORDER),
        ('{"a b":1.0,"c":"/"}', Form.NUMBERS),
        ('{"a b":1,"c":"\\/"}', Form.ESCAPES),
    ],
)
def test_how_two_spellings_differ(other, form):
    assert form_difference('{"a b":1,"c":"/"}', other) is form


def test_an_own_profile_may_have_any_stable_form():
    def canonical(_, order):
        return json.dumps(dict(sorted(order.items(), reverse=True)), indent=2)

    assert examine(shop_with(canonical=canonical)).exit_status is ExitStatus.HOLDS
    run = examine(shop_with(canonical=canonical, profile="rfc8785"))
    assert messages(run) == [("canonical", "the canonical text differs from rfc8785 in whitespace")]


def test_two_spellings_are_shown_together_and_come_back_by_their_id():
    (finding,) = findings(examine(Unsorted))
    assert parse(finding.text) == parse(finding.related[0])
    assert finding.text != finding.related[0]
    assert messages(examine(Unsorted, only=(finding.id,))) == [("canonical", finding.message)]


def test_a_text_that_two_values_share_fails():
    def canonical(self, order):
        return Shop.canonical(self, {k: v for k, v in order.items() if v != []})

    assert messages(examine(shop_with(canonical=canonical))) == [
        (
            "canonical",
            "in the canonical text, a member is lost when its value is false, zero or empty",
        )
    ]


def test_a_text_that_changes_with_a_restart_fails():
    starts = itertools.count()

    class Moody(Shop):
        def __init__(self):
            self.indent = next(starts)

        def canonical(self, order):
            return json.dumps(order, sort_keys=True, indent=self.indent)

    (finding,) = findings(examine(Moody))
    assert finding.message == "one document gets two canonical texts"
    assert findings(examine(Moody, only=(finding.id,)))


@pytest.mark.parametrize("keeps_first", [True, False])
def test_either_value_of_a_duplicate_key_may_be_kept(keeps_first):
    def pairs(members):
        return dict(members[::-1] if keeps_first else members)

    def read(_, text):
        return json.loads(text, parse_float=Decimal, parse_constant=int, object_pairs_hook=pairs)

    assert examine(shop_with(parse=read)).exit_status is ExitStatus.HOLDS


def test_passing_on_the_input_lets_a_duplicate_key_through():
    def check(self, request):
        return Shop.check(self, request) | {"emitted": request["text"]}

    found = messages(examine(shop_with(check=check)))
    assert ("identifiers", "a duplicate key carries a second value through") in found


def numbers(schema, is_valid, emit=write, canonical=None):
    """A run on a contract whose document is one number."""

    def check(_, request):
        try:
            value = json.loads(request["text"], parse_float=Decimal, parse_constant=int)
        except (ValueError, ArithmeticError, RecursionError):
            return {"accepted": False}
        if type(value) not in (int, Decimal) or not is_valid(value):
            return {"accepted": False}
        return {"accepted": True, "emitted": emit(value), "canonical": (canonical or emit)(value)}

    target = shop_with(check=check, can=("emit", "canonical") if canonical else ("emit",))
    return examine(target, contract=Contract("n", "n.json", schema_from(schema)))


def test_draft_4_may_refuse_a_whole_number_with_a_point():
    schema = {"$schema": "http://json-schema.org/draft-04/schema#", "type": "integer"}
    assert numbers(schema, lambda value: type(value) is int).exit_status is ExitStatus.HOLDS
    assert findings(numbers({"type": "integer"}, lambda value: type(value) is int))


def test_a_big_integer_is_kept_or_refused_but_never_rounded():
    def is_whole(value):
        return abs(value) < 10**30 and value == int(value)

    def small(value):
        return abs(value) < 2**53 and value == int(value)

    assert not findings(numbers({"type": "integer"}, is_whole))
    assert not findings(numbers({"type": "integer"}, small))
    run = numbers({"type": "integer"}, is_whole, emit=lambda value: str(int(float(value))))
    assert messages(run) == [("validation", "a number passes through binary floating point")]


def test_an_own_profile_may_write_every_digit_of_a_double():
    schema = {"type": "number", "minimum": 0, "maximum": Decimal("0.1")}
    run = numbers(
        schema, lambda n: 0 <= n <= Decimal("0.1"), canonical=lambda n: f"{abs(float(n)):.17g}"
    )
    assert run.exit_status is ExitStatus.HOLDS, messages(run)
