"""A user's own document as a case."""

from collections.abc import Iterator
from pathlib import Path

from conformance.case import Case, Invariant, Mistake
from conformance.choices import SeededChoices
from conformance.contracts.contract import Contract
from conformance.document.files import is_yaml, read_document, read_text
from conformance.document.lines import LINES_SUFFIXES, read_lines
from conformance.document.values import Json, same
from conformance.document.write import write
from conformance.errors import InputError
from conformance.generate.labels import ruling
from conformance.schema.verdict import Expect


def documents_in(file: str) -> Iterator[tuple[str, str, str]]:
    """Where each document of a file is, a name for it, and its text."""
    path = Path(file)
    if path.suffix.lower() not in LINES_SUFFIXES:
        yield file, path.stem, write(read_document(file)) if is_yaml(file) else read_text(file)
    elif lines := list(read_lines(file)):
        yield from ((where, path.stem, line) for where, line in lines)
    else:
        raise InputError(f"{file} holds no document")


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
