"""Each name allows what it says, and nothing just beyond that."""

import pytest

from conformance.case import Case, Invariant, Mistake
from conformance.contracts.contract import Contract
from conformance.errors import InputError
from conformance.invariants import CHECKS
from conformance.invariants.check import Failure
from conformance.invariants.exchange import Exchange
from conformance.invariants.terms import Terms
from conformance.invariants.tolerance import Tolerance, tolerances_named
from conformance.schema.load import schema_from
from conformance.targets.base import Identity, Reply

TEXT = {"type": "string"}
STAMP = r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{3})?Z$"


def record(*required, **members):
    return {"type": "object", "properties": members, "required": list(required)}


def closed(*required, **members):
    return record(*required, **members) | {"additionalProperties": False}


SCHEMA = closed(
    name=TEXT,
    flag={"type": "boolean", "default": False},
    kind={"const": "k"},
    options=record(depth={"default": 3}) | {"default": {}},
    note={"type": ["string", "null"]},
    at={"type": "string", "format": "date-time"},
    zulu={"type": "string", "pattern": STAMP},
    clock={"type": "string", "format": "time"},
    ratio={"type": "number"},
    amount={"type": "string", "pattern": r"^-?\d+(\.\d+)?$"},
    free={"type": "object"},
    map={"type": "object", "additionalProperties": {"type": ["string", "null"]}},
    must=record("n", n={"type": ["integer", "null"], "default": 1}),
    rows={"type": "array", "items": closed(a=TEXT)},
    nested={"anyOf": [record(a=TEXT), record("b", a=TEXT, b=TEXT)]},
    either={"oneOf": [closed("a", a=TEXT), closed("b", b=TEXT)]},
    tagged={"anyOf": [record("t", t={"const": "x"}, n=TEXT), record("t", t={"const": "y"})]},
    guarded=record(t=TEXT) | {"if": {"required": ["t"]}, "then": record(n=TEXT)},
    banned=record(a=TEXT) | {"not": {"required": ["b"]}},
)
CONTRACT = Contract("sdk", "sdk.json", schema_from(SCHEMA))


def failures(sent, emitted, names, canonical=None):
    label = CONTRACT.oracle.label(sent)
    mistake = Mistake("any", "a document", "")
    case = Case("c", sent, label.expect, Invariant.VALIDATION, mistake, latitude=label.latitude)
    can = {"emit", "canonical"} if canonical else {"emit"}
    terms = Terms(CONTRACT, Identity("sdk", can=frozenset(can), profile="rfc8785"), tuple(names))
    exchange = Exchange(terms, case, Reply(True, emitted=emitted, canonical=canonical))
    return [each for c in CHECKS for each in c.judge(exchange) if isinstance(each, Failure)]


@pytest.mark.parametrize(
    ("names", "sent", "emitted"),
    [
        ("unknown-members", '{"x":1,"name":"a"}', '{"name":"a"}'),
        ("unknown-members", '{"x":1}', '{"x":1}'),
        ("unknown-members", '{"rows":[{"x":1},{}]}', '{"rows":[{},{}]}'),
        ("unknown-members", '{"nested":{"x":1}}', '{"nested":{}}'),
        ("unknown-members", '{"nested":{"x":1,"x":2}}', '{"nested":{}}'),
        ("unknown-members", '{"either":{"a":"","b":""}}', '{"either":{"b":""}}'),
        ("unknown-members", '{"tagged":{"t":"y","n":1}}', '{"tagged":{"t":"y"}}'),
        ("defaults", "{}", '{"flag":false,"kind":"k"}'),
        ("defaults", '{"flag":false}', "{}"),
        ("defaults", "{}", '{"options":{"depth":3}}'),
        ("null-as-absent", '{"name":null}', "{}"),
        ("null-as-absent", '{"note":null}', "{}"),
        ("null-as-absent", "{}", '{"name":null}'),
        ("defaults,null-as-absent", '{"options":{"depth":null}}', '{"options":{"depth":3}}'),
        ("unknown-members,null-as-absent", '{"name":null,"x":1}', "{}"),
        ("timestamps", '{"at":"2024-01-01T01:00:00+01:00"}', '{"at":"2024-01-01T00:00:00.000Z"}'),
        ("timestamps", '{"clock":"00:00:00.0000019Z"}', '{"clock":"00:00:00.000001Z"}'),
        ("timestamps", '{"zulu":"2024-01-01T00:00:00.000Z"}', '{"zulu":"2024-01-01T00:00:00Z"}'),
        ("timestamps", '{"clock":"00:30:00+01:00"}', '{"clock":"23:30:00Z"}'),
        ("binary64", '{"ratio":0.10000000000000000001}', '{"ratio":0.1}'),
        ("binary64", '{"free":{"a":[1e-400]}}', '{"free":{"a":[0]}}'),
    ],
)
def test_what_the_names_allow_needs_each_of_them_and_is_hinted_at(names, sent, emitted):
    needed = tolerances_named([names])
    assert not failures(sent, emitted, needed)
    assert not failures(sent, emitted, Tolerance)
    assert {each.tolerable for each in failures(sent, emitted, ())} == {needed}
    for name in needed:
        assert failures(sent, emitted, set(Tolerance) - {name})


@pytest.mark.parametrize(
    ("sent", "emitted"),
    [
        ('{"x":1,"name":"a"}', "{}"),  # a declared member is lost beside an unknown one
        ('{"x":1,"name":[7]}', '{"name":[7]}'),  # an unknown member hides no other fault
        ('{"x":1}', '{"x":2}'),
        ("{}", '{"x":1}'),
        ("{}", '{"x":null}'),
        ('{"free":{"x":1}}', '{"free":{}}'),
        ('{"map":{"x":"a"}}', '{"map":{}}'),
        ('{"map":{"x":null}}', '{"map":{}}'),
        ('{"map":{"x":1}}', '{"map":{}}'),
        ('{"nested":{"a":"","b":""}}', '{"nested":{"a":""}}'),  # the first match wins
        ('{"tagged":{"t":"x","n":1}}', '{"tagged":{"t":"x"}}'),
        ('{"guarded":{"t":"","n":1}}', '{"guarded":{"t":""}}'),
        ('{"banned":{"b":1}}', '{"banned":{}}'),
        ("{}", '{"flag":true}'),  # another default
        ("{}", '{"flag":0}'),
        ("{}", '{"options":{"depth":4}}'),
        ('{"flag":true}', "{}"),
        ('{"kind":"k"}', "{}"),
        ('{"must":{"n":1}}', '{"must":{}}'),
        ('{"must":{}}', '{"must":{"n":1}}'),
        ('{"must":{"n":null}}', '{"must":{}}'),
        ('{"name":""}', '{"name":null}'),
        ('{"rows":[null]}', '{"rows":[]}'),
        ('{"at":"2024-01-01T01:00:00+01:00"}', '{"at":"2024-01-01T01:00:00Z"}'),  # another instant
        ('{"at":"2024-01-01T00:00:00.000001Z"}', '{"at":"2024-01-01T00:00:00.000Z"}'),
        ('{"at":"2024-01-01T00:00:00Z"}', '{"at":"2024-01-01T00:00:00"}'),
        ('{"zulu":"2024-01-01T00:00:00Z"}', '{"zulu":"2024-01-01T00:00:00+00:00"}'),
        ('{"name":"2024-01-01T00:00:00Z"}', '{"name":"2024-01-01T00:00:00.000Z"}'),
        ('{"amount":"0.10"}', '{"amount":"0.1"}'),  # a changed decimal
        ('{"ratio":9007199254740993}', '{"ratio":9007199254740992}'),
        ('{"ratio":0.1}', '{"ratio":0.10000000149011612}'),
        ('{"name":"a","name":"b"}', "{}"),
    ],
)
def test_a_mistake_just_beyond_the_names_is_caught_and_not_hinted_at(sent, emitted):
    assert failures(sent, emitted, Tolerance)
    assert any(not each.tolerable for each in failures(sent, emitted, ["unknown-members"]))


def test_a_canonical_text_has_the_bytes_of_what_was_kept():
    sent, kept = '{"name":"a"}', '{"flag":false,"name":"a"}'
    assert not failures(sent, kept, ["defaults"], canonical=kept)
    assert failures(sent, kept, ["defaults"], canonical='{"name":"a","flag":false}')
    assert failures(sent, kept, ["defaults"], canonical='{"flag":true,"name":"a"}')


def test_a_misspelt_name_is_refused():
    with pytest.raises(InputError, match="no name 'default'; did you mean 'defaults'"):
        tolerances_named(["binary64, default"])
