"""Decimals and identifiers, as other people's schemas spell them."""

import re
from decimal import Decimal, InvalidOperation

import pytest

from conformance.contracts.declarations import with_roles
from conformance.contracts.load import load_contract
from conformance.contracts.pins import Pin, pinned
from conformance.errors import InputError
from conformance.generate.cases import Generator
from conformance.invariants.diagnoses import likely_cause
from tests.invariants.kit import TEXT, Outcome, closed, only_member

NUMERAL = r"-?(0|[1-9][0-9]*)(\.[0-9]+)?"
UUID = "[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"


def matching(pattern, keep=str):
    return only_member(lambda text: isinstance(text, str) and re.fullmatch(pattern, text), keep)


def floated(text):
    return f"{float(text):.{len(text.partition('.')[2])}f}"


@pytest.mark.parametrize(
    "said", [{"format": "decimal"}, {"example": "10.50"}, {"pattern": r"\d{1,18}(\.\d{1,3})?"}]
)
@pytest.mark.parametrize("taken", [NUMERAL, r"[0-9]+\.[0-9]{2}"], ids=["any", "cents"])
def test_a_money_type_may_refuse_other_text_but_not_use_a_float(said, taken):
    schema = closed(a=TEXT | said)
    exact = Outcome(schema, matching(taken))
    assert (exact.codes, exact["decimals"]) == (set(), "pass")
    assert Outcome(schema, matching(taken, floated)).codes == {"decimal-through-float"}


def test_a_money_type_must_take_the_example():
    assert Outcome(closed(a=TEXT | {"example": "10.50"}), matching("[0-9]+")).codes


def test_a_decimal_type_may_read_what_it_likes_but_must_keep_its_value():
    def decimal(text, otherwise=None):
        try:
            return str(Decimal(text))
        except InvalidOperation:
            return otherwise or str(int("no number"))

    schema = closed(a=TEXT | {"format": "decimal"})
    assert not Outcome(schema, matching("(?s).*", decimal)).codes
    assert (
        Outcome(schema, matching("(?s).*", lambda text: decimal(text, "0")))["decimals"] == "fail"
    )


def test_a_decimal_may_have_a_unit():
    schema = closed(a=TEXT | {"pattern": f"^{NUMERAL}%$"})
    assert Outcome(schema, matching(NUMERAL + "%"))["decimals"] == "pass"
    faulty = matching(NUMERAL + "%", lambda text: floated(text[:-1]) + "%")
    assert Outcome(schema, faulty).codes == {"decimal-through-float"}


@pytest.mark.parametrize(
    ("keep", "inferred", "declared"),
    [
        (str, "pass", "pass"),
        (lambda text: f"{Decimal(text):.2f}", "pass", "fail"),
        (lambda text: f"{Decimal(text).normalize():f}", "fail", "fail"),
        (lambda text: f"{Decimal(text):.3f}", "fail", "fail"),  # which the pattern forbids
    ],
)
def test_only_a_declared_decimal_must_come_back_verbatim(keep, inferred, declared):
    pattern = r"[0-9]{1,6}(\.[0-9]{1,2})?"
    schema, target = closed(a=TEXT | {"pattern": f"^{pattern}$"}), matching(pattern, keep)
    assert Outcome(schema, target)["decimals"] == inferred
    assert Outcome(schema, target, role="decimal=#/properties/a")["decimals"] == declared


@pytest.mark.parametrize(
    ("sent", "got", "code"),
    [
        ("0.1234567890123456789012", "0.12345678901234567", "number-rounded"),
        ("1.00000000000000000000001", "1.00", "number-rounded"),
        ("0.99999999999999999999999", "1.00", "number-rounded"),
        ("0.30000000000000005", "0.30000000000000004", "decimal-through-float"),
        ("EUR 9007199254740993", "EUR 9007199254740992", "decimal-through-float"),
    ],
)
def test_a_float_is_blamed_only_where_nothing_plainer_gives_the_digits(sent, got, code):
    assert likely_cause(sent, got).code == code


@pytest.mark.parametrize(
    ("said", "pattern", "lowered"),
    [
        ({"pattern": "^[0-9a-fA-F]{64}$"}, "[0-9a-fA-F]{64}", "fail"),
        ({"format": "uuid"}, UUID, "pass"),
    ],
)
def test_letter_case_counts_unless_the_format_ignores_it(said, pattern, lowered):
    schema = closed(a=TEXT | said)
    assert Outcome(schema, matching(pattern))["identifiers"] == "pass"
    assert Outcome(schema, matching(pattern, str.lower))["identifiers"] == lowered


@pytest.mark.parametrize(
    ("said", "role"), [({}, ["identifier=#/properties/a"]), ({"format": "uuid"}, [])]
)
def test_an_identifier_that_lets_a_sentence_in_is_never_passed(said, role):
    done = Outcome(closed(a=TEXT | said), matching("(?s).*"), role=role)
    assert done["identifiers"] == "partial" and "audit" in done.results["identifiers"].reason


@pytest.mark.parametrize("said", [{"format": "decimal"}, {"pattern": "^[0-9a-f]{64}$"}])
def test_a_role_that_no_pattern_defines_renames_no_case(said):
    (contract,) = load_contract(closed(a=TEXT | said))
    ids = {case.id for case in Generator(contract).sweep()}
    contract = load_contract(closed(a=TEXT | said))[0]
    contract.roles = {}
    assert {case.id for case in Generator(contract).sweep()} < ids


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["decimal"], "ROLE=SUBSCHEMA"),
        (["decimals=#/properties/a"], "did you mean 'decimal'"),
        (["decimal=#/properties/b"], "/properties/b"),
        (["decimal=amout"], "did you mean 'amount'"),
        (["decimal=amount", "version=#/$defs/amount"], "two roles"),
    ],
)
def test_a_slip_in_a_declaration_is_named(flags, said):
    with pytest.raises(InputError, match=said):
        with_roles(load_contract(closed(a=TEXT) | {"$defs": {"amount": TEXT}}), flags)


def test_a_pinned_decimal_must_be_accepted():
    (contract,) = load_contract(closed(a=TEXT | {"format": "decimal"}))
    case = next(Generator(pinned(contract, [Pin.of("/a=7.25")])).sweep())
    assert (case.text, case.expect) == ('{"a":"7.25"}', "accept")


def test_taking_a_number_for_a_decimal_is_one_cause():
    def is_amount(value):
        return type(value) in (int, Decimal) or (
            type(value) is str and re.fullmatch(NUMERAL, value)
        )

    done = Outcome(closed(a=TEXT | {"format": "decimal"}), only_member(is_amount))
    assert done["decimals"] == "fail" and len(done.run.causes) == 1
