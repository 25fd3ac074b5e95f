"""The rules of a contract that its schema does not enforce."""

from collections.abc import Iterator

from msgspec.structs import replace

from conformance.audit.finding import AuditCheck, AuditFinding, Exhibit
from conformance.audit.subject import AuditScope
from conformance.case import Invariant
from conformance.choices import SeededChoices, pick
from conformance.contracts.authoring import Example, Rule
from conformance.contracts.contract import Contract
from conformance.contracts.judgement import Breach
from conformance.document.pointer import at
from conformance.document.values import Json
from conformance.document.write import write
from conformance.generate.cases import SIZES, Generator
from conformance.solve.search import found


def rules(subject: AuditScope, contract: Contract) -> Iterator[AuditFinding]:
    for note in contract.rulebook.notes:
        message = f"no keyword enforces this, and only a heuristic can tell: {note.source}"
        yield _check(note).at(contract.entry, message, binding=False)
    if not contract.rulebook or not found(subject.solve(subject.formula(contract.schema.root))):
        return
    breaking = _first_examples(subject, contract)
    for rule in contract.rulebook.rules:
        if rule.name in breaking:
            example, breach = breaking[rule.name]
            place = subject.place_name(contract, breach.pointer)
            yield replace(_unenforced(contract, rule, example, breach), places=(place,))
        else:
            why = "no example of the contract is a valid document that breaks it"
            yield _check(rule).undecided(contract.entry, why, binding=rule.level == "must")


def _check(rule: Rule) -> AuditCheck:
    return AuditCheck(f"rule:{rule.name}", Invariant.RULES, "the schema enforces this rule")


def _first_examples(subject: AuditScope, contract: Contract) -> dict[str, tuple[Example, Breach]]:
    generator, choices = Generator(contract), SeededChoices("audit")

    def draw() -> Json:
        subject.budget.check()
        return generator.document(choices, pick(choices, SIZES[:2]))

    first: dict[str, tuple[Example, Breach]] = {}
    for example in contract.rulebook.examples(draw, choices):
        if not example.rule or example.rule in first:
            continue
        if contract.oracle.is_valid(example.document):
            broken = contract.rulebook.judge(example.document, example.context).broken
            if breach := next((each for each in broken if each.rule == example.rule), None):
                first[example.rule] = example, breach
        if len(first) == len(contract.rulebook.rules):
            break
    return first


def _unenforced(contract: Contract, rule: Rule, example: Example, breach: Breach) -> AuditFinding:
    applied = list(contract.oracle.applied(example.document))
    on_the_way = (each for each in applied if each[0] == breach.steps[: len(each[0])])
    steps, node = max(on_the_way, key=lambda each: len(each[0]))
    message = (
        f"the schema does not enforce the rule `{rule.source}`; in the witness, {breach.message}"
    )
    return replace(
        _check(rule).at(node.location, message, binding=rule.level == "must"),
        evidence=Exhibit(contract, example.document, steps, example.context, as_it_is=True),
        sample=write(at(example.document, steps)),
    )
