"""A target's cases vary a document that it accepts, and a few crashes leave the rest judged."""

import json

from conformance import api
from conformance.contracts.contract import Contract
from conformance.schema.load import schema_from
from conformance.schema.oracle import Oracle
from tests.engine.harness import examine, findings
from tests.engine.shop import Shop, require

TEXT = {"type": "string", "minLength": 1}
COUNT = {"type": "integer", "minimum": 1, "maximum": 9}


def closed(*required, **members):
    return {"type": "object", "properties": members, "required": list(required)} | {
        "additionalProperties": False
    }


def run(schema, theirs, crashes=lambda document: False, **flags):
    oracle = Oracle(schema_from(theirs))

    def parse(text):
        label = oracle.label(text)
        if isinstance(label.value, dict) and crashes(label.value):
            raise KeyError
        if label.latitude or not label.valid:
            raise ValueError

    contract = Contract("own", "own.json", schema_from(schema))
    return api.run(contract, target=parse, **{"seed": 1, "examples": 0} | flags)


def codes(done):
    return sorted(cause.code for cause in done.causes)


VERSIONED = closed("version", "count", version=TEXT | {"examples": ["v7"]}, count=COUNT)
THEIRS = closed("version", "count", version={"const": "v7"}, count=COUNT | {"minimum": 0})


def test_a_refused_plainest_value_masks_no_other_mistake():
    done = run(VERSIONED, THEIRS)
    assert codes(done) == ["range-not-enforced", "unstated-constraint"]
    assert json.loads(done.causes[0].findings[0].text) == {"version": "v7", "count": 0}


def test_a_case_keeps_its_id_and_fails_again_alone():
    lax = closed("version", "count", version=TEXT, count=COUNT | {"minimum": 0})
    (finding,) = run(VERSIONED, lax).causes[0].findings
    assert codes(run(VERSIONED, THEIRS, only=finding.id)) == ["range-not-enforced"]


def test_a_member_that_is_demanded_masks_no_other_mistake():
    schema = closed("count", name=TEXT, count=COUNT)
    theirs = closed("count", "name", name=TEXT, count=COUNT | {"maximum": 10})
    assert codes(run(schema, theirs)) == ["optional-member-required", "range-not-enforced"]


def test_two_refused_plainest_values_are_two_causes():
    schema = closed("a", "b", a=TEXT | {"default": "x"}, b=TEXT | {"default": "y"})
    done = run(schema, closed("a", "b", a={"const": "x"}, b={"const": "y"}))
    assert codes(done) == ["unstated-constraint"] * 2


def test_a_crash_on_the_plainest_document_masks_no_other_mistake():
    lax = closed("version", "count", version=TEXT, count=COUNT | {"minimum": 0})
    done = run(VERSIONED, lax, lambda document: document.get("version") == "a")
    assert codes(done) == ["crash", "range-not-enforced"]


def test_a_crash_on_one_value_leaves_the_random_documents_without_it_judged():
    schema = closed("count", count=COUNT, note={"type": ["string", "null"]})
    right = run(schema, schema, examples=200)
    done = run(schema, schema, lambda document: document.get("note", "") is None, examples=200)
    judged = [
        next(r.cases for r in each.results if r.invariant == "validation") for each in (right, done)
    ]
    assert codes(done) == ["crash"]
    assert judged[1] > 0.75 * judged[0]
    assert json.loads(done.causes[0].findings[0].text)["note"] is None


def test_an_answer_that_depends_on_an_earlier_document_names_it():
    class Remembers(Shop):
        has_seen_price = False

        def read(self, order):
            read = Shop.read(self, order)
            require(not (self.has_seen_price and order.get("counts") == []))
            self.has_seen_price |= "price" in order
            return read

    shown = [each for each in findings(examine(Remembers)) if "only after" in each.hint]
    assert shown
    assert all("price" in json.loads(each.related[0]) for each in shown)
