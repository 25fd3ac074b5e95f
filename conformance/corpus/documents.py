"""A user's own document as a case."""

from conformance.case import Case, Invariant, Mistake
from conformance.choices import SeededChoices
from conformance.contracts.contract import Contract
from conformance.document.values import Json, same
from conformance.errors import InputError
from conformance.generate.labels import ruling
from conformance.schema.verdict import Expect


def case_from(contract: Contract, name: str, text: str, context: Json) -> Case:
    if context is None and contract.rulebook.needs_context:
        context = _fitting_context(contract, name, text)
    now = ruling(contract, contract.oracle.label(text), context)
    if rule := now.rule:
        mistake, invariant = contract.rulebook.mistake(rule), Invariant.RULES
    else:
        hint = "`conformance validate` shows how the contract judges it."
        mistake, invariant = Mistake(name, f"the document {name}", hint), Invariant.VALIDATION
    return Case(
        id="",
        text=text,
        expect=now.expect,
        invariant=invariant,
        mistake=mistake,
        entry=contract.entry,
        context=context,
        rule=rule,
        latitude=now.latitude,
    )


def _fitting_context(contract: Contract, name: str, text: str) -> Json:
    label = contract.oracle.label(text)
    if label.expect is not Expect.ACCEPT:
        return None
    fitted, context = contract.rulebook.fit(label.value, choices=SeededChoices(text))
    if not same(fitted, label.value):
        raise InputError(f"{name}: the rules of {contract.name} need its context; give --context")
    return context
