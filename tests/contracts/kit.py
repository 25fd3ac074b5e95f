"""What the tests of contracts and references share."""

from functools import cache
from importlib import import_module

from conformance.builtin.wazuh import samples
from conformance.choices import SeededChoices
from conformance.contracts.load import load_contract
from conformance.generate.cases import Generator

WITH_RULES = ("verid", "loyumi", "velox#/$defs/Response", "wazuh")
ENTRIES = (*WITH_RULES, "velox#/$defs/Request", "velox#/$defs/Notification")
DEPLOYED = {
    "verid": {"tools": {"bank": ["pay", "void"], "not an identifier": ["x"]}},
    "wazuh": {
        "finding_ref": {"doc_id": "x7", "index": "prod"},
        "envelope": {"host": {"name": "db1", "a.b": "c"}, "history": {"doc_ids": ["y8", "z0"]}},
        "allowed_actions": ["no_action"],
    },
}
ENVELOPE = {
    "schema_version": "1.0",
    "agent_id": "a",
    "tool": "payments",
    "action": "refund",
    "environment": "staging",
    "requested_at": "2024-01-31T10:00:00.000Z",
}
TOOLS = {"tools": {"payments": ["refund", "charge"], "mail": ["send"]}}
VERDICT, FINDING = samples.VERDICT, samples.CONTEXT


@cache
def contract(spec):
    (only,) = load_contract(spec)
    return only


@cache
def documents(spec, count=60):
    generator = Generator(contract(spec))
    return [generator.document(SeededChoices(n), (3, 10, 40, 120)[n % 4]) for n in range(count)]


def examples(spec, context=None):
    valid = iter(documents(spec)).__next__
    return list(contract(spec).rulebook.examples(valid, SeededChoices(0), context))


def reference(spec):
    entry = contract(spec)
    implementation = import_module(f"conformance.builtin.{entry.name}.reference").Implementation()
    implementation.hello({"contract": entry.name, "entry": entry.entry})
    return implementation


def outcome(spec, document, context=None):
    """ "holds", "either", or the names of the broken rules or else of the tripped notes."""
    assert contract(spec).oracle.is_valid(document)
    judgement = contract(spec).rulebook.judge(document, context)
    if judgement.open and not judgement.broken:
        return "either"
    return " ".join(sorted({b.rule for b in judgement.broken or judgement.notes})) or "holds"
