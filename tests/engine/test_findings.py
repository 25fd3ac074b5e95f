import json
import random
import re
import unicodedata
from decimal import Decimal
from unittest.mock import patch

import pytest

from conformance import limits
from conformance.contracts.contract import Contract
from conformance.engine.recorder import Recorder
from conformance.errors import ExitStatus
from conformance.schema.load import schema_from
from conformance.schema.oracle import Oracle
from tests.engine.harness import examine, findings, messages, shop_with, statuses
from tests.engine.shop import ID, SCHEMA, Shop, TrailingNewline, require


@pytest.mark.parametrize(
    ("is_id", "message"),
    [
        (lambda text: re.match(ID + "$", text), "a trailing newline is accepted"),
        (lambda text: re.match(ID, text), "any text is accepted after a valid start"),
        (lambda text: re.search(ID + r"\Z", text), "any text is accepted before a valid end"),
        (lambda text: re.search(ID, text), "any text is accepted around a valid part"),
        (lambda text: True, "any string is accepted"),
        (lambda text: re.fullmatch(ID, text.strip()), "whitespace around a value is accepted"),
        (
            lambda text: re.search(f"^{ID}$", text, re.MULTILINE),
            "a string is accepted if one of its lines is valid",
        ),
        (
            lambda text: re.fullmatch(ID, unicodedata.normalize("NFKC", text)),
            "characters that normalise to valid ones are accepted",
        ),
    ],
)
def test_one_mistake_in_a_pattern_is_one_finding_that_names_it(is_id, message):
    run = examine(shop_with(is_id=staticmethod(is_id)), examples=9)
    assert messages(run) == [("identifiers", message)]
    assert findings(run)[0].places == ("/buyer", "/seller")


def test_two_mistakes_in_one_pattern_stay_two():
    wider = ID.replace("15", "16")
    run = examine(shop_with(is_id=lambda _, text: re.match(wider + "$", text)))
    values = sorted(json.loads(finding.value) for finding in findings(run))
    assert [(len(value) == 17, value.endswith("\n")) for value in values] in (
        [(False, True), (True, False)],
        [(True, False), (False, True)],
    )


def test_a_value_that_changes_is_charged_to_its_role_in_whatever_case():
    shouts = shop_with(emit=lambda _, order: json.dumps(order | {"buyer": order["buyer"].upper()}))
    run = examine(shouts, only=("decimals:*",))
    assert messages(run) == [("identifiers", "the case of letters is changed")]


def test_a_float_is_one_finding_though_it_shows_in_several_ways():
    def emit(_, order):
        return json.dumps(order | {k: str(float(v)) for k, v in order.items() if k == "price"})

    assert messages(examine(shop_with(emit=emit))) == [
        ("decimals", "a number passes through binary floating point")
    ]


def test_a_refusal_is_traced_to_the_value_that_the_documents_share():
    run = examine(
        shop_with(is_id=lambda _, text: len(text) > 1 and re.fullmatch(ID, text)), examples=9
    )
    assert [name for name, _ in messages(run)] == ["identifiers"]
    assert statuses(run)["decimals"] == "pass"  # its cases vary a document that is accepted


def test_a_refusal_that_only_random_cases_meet_is_charged_to_its_role():
    def is_id(_, text):
        return re.fullmatch(ID, text) and not (len(text) > 3 and len(set(text)) == len(text))

    run = examine(shop_with(is_id=is_id), examples=9)
    assert [invariant for invariant, _ in messages(run)] == ["identifiers"]


def test_accepting_everything_is_a_handful():
    run = examine(shop_with(can=(), check=lambda *_: {"accepted": True}), examples=9)
    assert [name for name, _ in messages(run)] == ["validation", "identifiers", "decimals"]


def test_refusing_everything_is_a_handful_and_passes_nothing():
    run = examine(shop_with(check=lambda *_: {"accepted": False}), examples=9)
    assert [name for name, _ in messages(run)] == ["validation", "identifiers", "decimals"]
    assert "pass" not in statuses(run).values()


def test_answers_at_random_are_a_handful():
    coin = random.Random(1)
    run = examine(shop_with(can=(), check=lambda *_: {"accepted": coin.random() < 0.5}))
    assert ("robustness", "one document gets two answers") in messages(run)
    assert len(findings(run)) == 4
    assert all("--only" not in finding.reproduce for finding in findings(run))


def test_a_failure_that_needs_earlier_documents_is_reproduced_by_the_whole_run():
    class Tires(Shop):
        seen = 0

        def is_id(self, text):
            self.seen += 1
            return re.match(ID + ("$" if self.seen > 3 else r"\Z"), text)

    (finding,) = findings(examine(Tires, seed=4))
    assert "--only" not in finding.reproduce
    assert "--seed 4" in finding.reproduce


def test_a_document_is_shrunk():
    def counts(self, value):
        require(isinstance(value, list))
        return sorted(self.count(item) for item in value)

    run = examine(shop_with(counts=counts), only=("*:rich-*", "*:reversed"))
    assert len(json.loads(findings(run)[0].text)["counts"]) == 2


def test_a_label_that_the_second_validator_doubts_accuses_nobody():
    with patch.object(Oracle, "confirms", return_value=False):
        run = examine(TrailingNewline)
    assert run.exit_status is ExitStatus.HOLDS
    assert statuses(run)["identifiers"] == "partial"
    assert any("second validator" in note for note in run.subjects[0].notes)


def test_failures_are_counted_but_only_a_few_are_kept():
    kept = []
    failures = Recorder.failures
    with patch.object(Recorder, "failures", lambda self: kept.append(failures(self)) or kept[-1]):
        (finding,) = findings(examine(shop_with(emit=lambda *_: None)))
    assert len(kept[0]) < 20 < 100 < finding.cases


def test_probes_that_keep_crashing_are_left_out_and_the_rest_is_still_checked():
    class Brittle(TrailingNewline):
        def is_id(self, text):
            if not text.isascii():
                raise MemoryError
            return super().is_id(text)

    run = examine(Brittle)
    assert [name for name, _ in messages(run)] == ["identifiers", "robustness"]
    assert findings(run, "robustness")[0].cases <= limits.current().max_restarts


def test_an_optional_member_that_is_demanded_is_one_finding_that_names_it():
    def read(self, order):
        require(not isinstance(order, dict) or "price" in order)
        return Shop.read(self, order)

    run = examine(shop_with(read=read), examples=9)
    assert messages(run) == [
        ("validation", 'a document without the optional member "price" is refused')
    ]
    assert findings(run)[0].places == ("/price",)


def test_numbers_of_any_size_in_place_of_a_string_are_one_finding():
    def id(self, value):
        return "1" if type(value) in (int, Decimal) else Shop.id(self, value)

    assert [name for name, _ in messages(examine(shop_with(id=id, can=())))] == ["identifiers"]


def test_a_declared_member_that_is_unknown_is_not_blamed_on_a_kind_of_value():
    note = {"note": {"type": "string"}}
    schema = SCHEMA | {"properties": SCHEMA["properties"] | note}
    run = examine(Shop, contract=Contract("shop", "shop.json", schema_from(schema)))
    assert messages(run) == [("validation", 'every value of the member "note" is refused')]
    assert findings(run)[0].places == ("/note",)


def test_a_condition_that_is_not_enforced_is_one_finding_that_names_the_keyword():
    schema = SCHEMA | {
        "if": {"properties": {"buyer": {"const": "a"}}},
        "then": {"required": ["price"]},
    }
    run = examine(Shop, contract=Contract("shop", "shop.json", schema_from(schema)), examples=30)
    (finding,) = findings(run)
    assert finding.message == 'the member "price" is not required'
    assert "price" in finding.expected
