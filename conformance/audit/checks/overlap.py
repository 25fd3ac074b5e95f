"""Branches of a `oneOf` that overlap, so that a value which fits both is refused."""

from collections.abc import Iterator

from msgspec.structs import replace

from conformance.audit.finding import AuditCheck, AuditFinding
from conformance.audit.subject import AuditScope
from conformance.case import Invariant
from conformance.document.write import excerpt, write
from conformance.schema.node import Node, conjuncts
from conformance.solve.atoms import Types
from conformance.solve.formula import TRUE, Formula, any_of
from conformance.solve.search import Miss, found

OVERLAP = AuditCheck(
    "overlapping-branches", Invariant.VALIDATION, "the branches of `oneOf` overlap"
)


def overlaps(subject: AuditScope, node: Node) -> Iterator[AuditFinding]:
    branches = [branch for branch in node.one_of if branch not in subject.incomplete]
    if len(branches) < 2:
        return
    setting = subject.setting(node) if subject.unsure.isdisjoint(subject.around(node)) else TRUE
    formulas = [subject.formula(branch) for branch in branches]
    meant = Types(frozenset(kind for each in formulas for kind in _kinds_in_mind(each)))
    asked = {branch: _asked_for(subject, branch) for branch in branches}
    for index, first in enumerate(branches[:-1]):
        later = branches[index + 1 :]
        rivals = [other for other in later if not _exclude_on_purpose(asked[first], asked[other])]
        for others, binding in ((rivals, True), (later, False)):
            either = any_of(map(subject.formula, others))
            value = subject.solve(setting, meant, formulas[index], either)
            if found(value):
                second = next(other for other in others if subject.formula(other).holds(value))
                message = (
                    f"{excerpt(value)} fits branches {node.one_of.index(first)} and "
                    f"{node.one_of.index(second)} of `oneOf`, and so is refused"
                )
                finding = OVERLAP.at(node.location, message, binding=binding)
                yield replace(finding, sample=write(value))
                if binding:
                    return
            elif value is not Miss.EMPTY:
                yield OVERLAP.undecided(node.location, value.value, binding=binding)


def _kinds_in_mind(branch: Formula) -> list[str]:
    """A branch about objects takes any number, but nobody meant it to."""
    answers = branch.by_type
    if False in answers.values() or None not in answers.values():
        return [kind for kind, answer in answers.items() if answer is not False]
    return [kind for kind, answer in answers.items() if answer is None]


def _exclude_on_purpose(one: set[Formula], other: set[Formula]) -> bool:
    """The usual way to say "one of these members, and not both"."""
    return bool(one - other and other - one)


def _asked_for(subject: AuditScope, branch: Node) -> set[Formula]:
    """What a branch requires or forbids; nothing if it describes a kind of object of its own."""
    clauses = subject.direct_clauses(conjuncts([branch]))
    if {"type", "properties"} <= {clause.keyword for clause in clauses}:
        return set()
    return {clause.formula for clause in clauses if clause.keyword in ("required", "not")}
