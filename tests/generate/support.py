from conformance.contracts.contract import Contract
from conformance.document.parse import parse
from conformance.generate.cases import Generator
from conformance.schema.load import schema_from


def generator_for(schema, refs=None):
    return Generator(Contract("test", "test", schema_from(schema, refs or {})))


def documents(cases, expect):
    """The values of the cases with one label, bar those that are not JSON."""
    chosen = (case for case in cases if case.expect == expect)
    return [parse(c.text) for c in chosen if not c.mistake.name.startswith("not-")]
