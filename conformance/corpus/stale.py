"""Whether a recorded case still holds under today's contract."""

from conformance.case import Case
from conformance.contracts.contract import Contract
from conformance.corpus.entry import case_of, expected_outputs
from conformance.document.values import Json, same
from conformance.errors import InputError
from conformance.generate.labels import relabelled, ruling
from conformance.schema.verdict import (
    BIG_INTEGER,
    BINARY64,
    DIALECT,
    FORMAT,
    LONG_FRACTION,
    LOOSE_DECIMAL,
    Expect,
)

# What has been left open, or no longer is, since the first corpora were recorded.
_OPENED = {LONG_FRACTION, DIALECT, FORMAT, LOOSE_DECIMAL}
_SETTLED = {BIG_INTEGER, BINARY64}


def current_case(entry: Json, contract: Contract) -> Case:
    """With today's label, where the schema is the same and only our reading of it has changed."""
    case = case_of(entry)
    if entry.get("schema_digest") != contract.schema.digest or case.rule:
        return case
    label = contract.oracle.label(case.text)
    was, now = set(case.latitude), set(label.latitude)
    if was != now and now - was <= _OPENED and was - now <= _SETTLED:
        return relabelled(contract, case, case.text)
    return case


def why_stale(entry: Json, contract: Contract) -> str | None:
    """Why the contract no longer bears out what the entry expects."""
    if (context := entry.get("context")) is not None:
        try:
            contract.check_context(context, "its `context`")
        except InputError as error:
            return str(error)
    case = current_case(entry, contract)
    label = contract.oracle.label(case.text)
    now = ruling(contract, label, case.context)
    changed = entry.get("schema_digest", contract.schema.digest) != contract.schema.digest
    says = "the schema has changed and now says" if changed else "the contract says"
    if now.expect is not case.expect:
        return f"it expects {case.expect}, but {says} {now.expect}"
    if case.rule and case.rule != now.rule:
        return f"it expects to break the rule {case.rule}, and does not"
    if case.expect is Expect.EITHER and not set(now.latitude) <= set(case.latitude):
        return f"its `latitude` lacks {', '.join(now.latitude)}"
    if case.expect is Expect.ACCEPT and case.context is None and contract.rulebook.needs_context:
        return "the contract's rules need a `context`, and it has none"
    return _wrong_output(entry, contract) if case.expect == entry["expect"] else None


def _wrong_output(entry: Json, contract: Contract) -> str | None:
    case = case_of(entry)
    value = contract.oracle.label(case.text).value
    if not all(same(contract.oracle.label(text).value, value) for text in case.spellings):
        return "one of its `spellings` is another value"
    outputs = expected_outputs(case, contract)
    for name in ("canonical", "fields"):
        for key, recorded in entry.get(name, {}).items():
            if not same(recorded, outputs.get(name, {}).get(key)):
                return f"its `{name}` for {key} is not what the contract gives"
    return None
