"""The mistakes of real validators: one finding each, well named."""

import json
from decimal import Decimal

import pytest
from jsonschema import Draft202012Validator

from conformance.contracts.contract import Contract
from conformance.schema.load import schema_from
from tests.engine.harness import examine, findings, messages

BIG = 2**53 + 1


def closed(**members):
    return {
        "type": "object",
        "properties": members,
        "required": list(members),
        "additionalProperties": False,
    }


class Stock:
    can = ()

    def hello(self, request):
        self.validator = Draft202012Validator(
            json.loads(json.dumps(request["schema"], default=float))
        )
        return {"name": "stock", "can": list(self.can)}

    def check(self, request):
        try:
            document = self.parse(request["text"])
            text = json.dumps(document, allow_nan=False, sort_keys=True)
            return {"accepted": self.is_valid(document), "emitted": text, "canonical": text}
        except (ValueError, OverflowError, RecursionError):
            return {"accepted": False}

    def parse(self, text):
        return json.loads(text)

    def is_valid(self, document):
        return self.validator.is_valid(document)


def run_on(schema, build=Stock):
    return examine(build, contract=Contract("bare", "bare.json", schema_from(schema)), examples=0)


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        (
            closed(
                price={"type": "number", "minimum": Decimal("0.07"), "multipleOf": Decimal("0.01")}
            ),
            ["an exact multiple is refused"],
        ),
        (
            closed(id={"type": "integer", "minimum": BIG, "maximum": BIG + 9}),
            ["a large whole number written with a point or an exponent is refused"],
        ),
        (
            {"type": "object", "propertyNames": {"pattern": "^[a-z]+$"}},
            ["a trailing newline in a member name is accepted"],
        ),
        (
            closed(tools={"type": "object", "patternProperties": {"^.*$": {"type": "object"}}}),
            ["a line break in a member name is matched wrongly"],
        ),
        (
            closed(
                shut={"patternProperties": {r"^\w+=": {}}, "additionalProperties": False},
                maps={"additionalProperties": {"patternProperties": {r"^\w+=": {"const": 1}}}},
            ),
            ["a non-ASCII character in a member name is matched wrongly"],
        ),
        (
            closed(
                zip={"type": "string", "pattern": r"^\d{5} "},
                word={"type": "string", "pattern": r"^\w{3} [^a]"},
            ),
            ["letters and digits of other scripts are accepted"],
        ),
    ],
)
def test_one_cause_is_one_finding_that_names_it(schema, expected):
    assert [message for _, message in messages(run_on(schema))] == expected


def test_names_that_a_javascript_object_inherits_are_told_from_other_undeclared_ones():
    class Inherits(Stock):
        def is_valid(self, document):
            if isinstance(document, dict):
                document.pop("constructor", None)
            return super().is_valid(document)

    (finding,) = findings(run_on(closed(on={"type": "boolean"}), Inherits))
    assert "`Object.hasOwn`" in finding.hint


def test_a_default_inside_a_duplicate_key_is_the_same_finding_as_elsewhere():
    class FillsIn(Stock):
        can = ("emit",)

        def parse(self, text):
            document = json.loads(text)
            if self.is_valid(document):
                document["box"].setdefault("on", True)
            return document

    box = closed(on={"type": "boolean"}) | {"required": []}
    assert messages(run_on(closed(box=box), FillsIn)) == [
        ("validation", 'the member "on" is added')
    ]


def test_a_rounded_value_of_a_duplicate_key_is_rounding_and_no_fault_of_the_canonical_text():
    class Doubles(Stock):
        can = ("emit", "canonical")

        def parse(self, text):
            return json.loads(text, parse_int=float)

        def hello(self, request):
            return super().hello(request | {"schema": closed(id={"const": float(BIG)})})

    run = run_on(closed(id={"const": BIG}), Doubles)
    assert ("validation", "a number passes through binary floating point") in messages(run)
    assert not findings(run, "canonical")
    assert not [each for each in findings(run) if "string of digits" in each.message]
