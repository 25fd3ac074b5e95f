"""Whether a recorded case still holds under today's contract."""

from conformance.contracts.contract import Contract
from conformance.corpus.entry import case_of, expected_outputs
from conformance.document.values import Json, same
from conformance.errors import InputError
from conformance.generate.labels import ruling
from conformance.schema.verdict import Expect


def why_stale(entry: Json, contract: Contract) -> str | None:
    """Why the contract no longer bears out what the entry expects."""
    case = case_of(entry)
    if case.context is not None:
        try:
            contract.check_context(case.context, "its `context`")
        except InputError as error:
            return str(error)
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
    return _wrong_output(entry, contract)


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
