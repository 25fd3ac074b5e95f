import json

import pytest

from tests.audit.shapes import SMALL, checks, closed, text

NUMBER = {"type": "number"}
MONEY = {**NUMBER, "format": "decimal"}
SAFE = 2**53 - 1
AMOUNT = r"(0|[1-9][0-9]{0,9})(\.[0-9]{1,2})?"
DAY = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
CLOCK = "([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]"
# The check, the member's name, the value in the witness, a place that has it, and a twin.
FAULTS = [
    ("numeric-amount", "taxRate", 19.99, MONEY, SMALL),
    ("numeric-amount", "a", 19.99, {**NUMBER, "multipleOf": 0.01}, {**NUMBER, "multipleOf": 0.1}),
    ("numeric-amount", "fee", 0.1, {**MONEY, "maximum": 1}, {**MONEY, "multipleOf": 1}),
    ("big-integer", "a", SAFE + 2, {"type": "integer"}, {**SMALL, "maximum": SAFE}),
    ("big-integer", "a", SAFE + 2, {**SMALL, "maximum": 2**63}, {"type": "integer", "enum": [1]}),
    ("big-integer", "a", -SAFE - 2, {"type": "integer", "maximum": 0}, {**SMALL, "minimum": -SAFE}),
    ("two-spellings", "a", "-0", text(f"^-?{AMOUNT}$"), text(f"^{AMOUNT}$")),
    ("two-spellings", "a", "-0", text("^-?(0|[1-9][0-9]*)$"), text("^(0|-?[1-9][0-9]*)$")),
    ("two-spellings", "a", "+0", text(rf"^\+?{AMOUNT}$"), text(rf"^\+{AMOUNT}$")),
    ("two-spellings", "a", "01.00", text(r"^[0-9]+\.[0-9]{2}$"), text("^[0-9]+$")),
    ("impossible-date", "a", "2024-13-18", text("^[0-9]{4}-[0-9]{2}-[0-9]{2}$"), text(f"^{DAY}$")),
    (
        "impossible-date",
        "a",
        "2024-13-18",
        text("^(now|[0-9]{4}(-[0-9]{2}){2})$"),
        text("^[0-9-]+$"),
    ),
    ("impossible-date", "a", "13/13/2024", text("^([0-9]{2}/){2}[0-9]{4}$"), text("^[0-9/]{10}$")),
    ("impossible-date", "a", "10:60:36", text("^[0-9]{2}(:[0-9]{2}){2}$"), text(f"^{CLOCK}$")),
    (
        "impossible-date",
        "a",
        "2024-11-18T25:27:36Z",
        text(f"^{DAY}T[0-9]{{2}}:[0-5][0-9]:[0-5][0-9]Z$"),
        text(f"^{DAY}T{CLOCK}Z$"),
    ),
]


@pytest.mark.parametrize(("check", "name", "value", "faulty", "sound"), FAULTS)
def test_a_value_that_breaks_a_promise(audited, check, name, value, faulty, sound):
    (finding,) = audited(closed(**{name: faulty})).findings
    assert (finding.check, json.loads(finding.witness)) == (check, {name: value})
    assert audited(closed(**{name: sound})).exit_status == 0


@pytest.mark.parametrize("name", ["latitude", "taxRate", "whiteBalance", "coffee"])
def test_other_numbers_are_no_amounts(audited, name):
    result = audited(closed(**{name: NUMBER}))
    assert result.findings == result.notes == []


@pytest.mark.parametrize(
    "pattern", [r"^(0|[1-9][0-9]*)(\.(0|[1-9][0-9]*)){2}$", r"^([0-9]{1,2}\.){2}[0-9]{1,4}$"]
)
def test_a_version_is_no_date(audited, pattern):
    assert audited(closed(a=text(pattern))).exit_status == 0


@pytest.mark.parametrize(
    "members",
    [
        {"unitPrice": NUMBER},
        {"a": {**NUMBER, "description": "In USD."}},
        {"value": NUMBER, "currency": {"enum": ["EUR"]}},
    ],
)
def test_words_make_a_note_of_an_amount_and_a_role_makes_a_finding(audited, members):
    guessed = audited(closed(**members))
    declared = audited(
        closed(**members), f'[roles]\ndecimal = ["#/properties/{next(iter(members))}"]'
    )
    assert (guessed.exit_status, declared.exit_status) == (0, 1)
    assert checks(guessed.notes) == checks(declared.findings) == ["numeric-amount"]


@pytest.mark.parametrize(
    ("check", "place"),
    [
        ("two-spellings", text(f"^{AMOUNT}$")),
        ("impossible-date", text(f"^{DAY}$")),
        ("big-integer", {"type": "integer", "format": "int32"}),
    ],
)
def test_what_a_careful_schema_has_too_is_a_note(audited, check, place):
    result = audited(closed(a=place))
    assert result.exit_status == 0
    assert check in checks(result.notes)
