"""Rules need no `fit`, and a run says where they do."""

import re
from datetime import date

import pytest

from conformance.contracts.load import load_contract
from conformance.errors import InputError
from conformance.generate.cases import Generator
from tests.invariants.kit import TEXT, Outcome, closed, folder, only_member

DAY = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
VERSION = TEXT | {"pattern": r"^[0-9]+\.[0-9]+$"}


def contract(path, member, condition):
    rules = f"""
from conformance import broken, rule
KINDS = {{"card", "cash"}}

@rule("It holds.")
def holds(document):
    a = document["a"]
    if not ({condition}):
        yield broken(("a",), "it does not")
"""
    return folder(path, closed(a=member), 'rules = "rules.py"', rules=rules)


@pytest.mark.parametrize(
    ("member", "condition"),
    [
        (VERSION, 'a.startswith("12.")'),
        (VERSION, "float(a) > 0"),
        (TEXT, "a in KINDS"),
        (TEXT, 'a.endswith(".json")'),
        (TEXT | {"examples": ["DE89"]}, "a.isupper() and a[-1].isdigit()"),
        ({"type": "integer"}, "a > 17"),
        ({"type": "array", "items": TEXT}, "a"),
        ({"type": "object", "properties": {"sha256": TEXT}}, "a"),
    ],
)
def test_the_plainest_document_keeps_a_plain_rule(tmp_path, member, condition):
    generator = Generator(load_contract(contract(tmp_path, member, condition))[0])
    assert next(generator.sweep()).expect == "accept" and not generator.rules_left_broken()


def test_a_rule_is_checked_from_both_sides(tmp_path):
    def taking(pattern):
        check = lambda text: isinstance(text, str) and re.fullmatch(pattern, text)  # noqa: E731
        return only_member(check, can=("emit", "rules"))

    deal = contract(tmp_path, VERSION, 'a.startswith("1.")')
    assert Outcome(deal, taking(r"1\.[0-9]+"))["rules"] == "pass"
    assert Outcome(deal, taking(r"[0-9]+\.[0-9]+")).codes == {"rule-not-enforced"}


def test_a_run_says_which_rule_needs_fit(tmp_path):
    deal = contract(tmp_path, TEXT, "sum(map(ord, a)) == 777")
    result = Outcome(deal, only_member(lambda text: isinstance(text, str))).results["validation"]
    assert "the rule holds" in result.reason and "`fit`" in result.reason


def test_a_rule_that_raises_shows_its_line_and_the_document(tmp_path):
    with pytest.raises(InputError, match=r'line 8: if not \(int\(a\)\):\n.*\{"a":"a"\}'):
        Outcome(contract(tmp_path, TEXT, "int(a)"), only_member(bool))


def test_other_members_are_probed_beside_a_real_date():
    (loaded,) = load_contract(closed(a=TEXT | {"pattern": f"^{DAY}$"}, b=TEXT))
    texts = [case.text for case in Generator(loaded).sweep() if not case.pointer.startswith("/a")]
    days = [day for text in texts for day in re.findall(f'^{{"a":"({DAY})"', text)]
    assert len(days) > 50 and all(map(date.fromisoformat, days))
