"""Patterns that take a backtracking engine exponential time."""

from collections.abc import Iterator

from msgspec.structs import replace

from conformance.audit.finding import AuditCheck, AuditFinding
from conformance.audit.patterns.ambiguity import ambiguous_text, lead_in, loops
from conformance.audit.patterns.effort import steps_to_fail
from conformance.audit.patterns.written import patterns_of
from conformance.audit.subject import AuditScope
from conformance.case import Invariant
from conformance.document.write import excerpt, write
from conformance.regex.syntax import parse
from conformance.schema.node import Node

EXPONENTIAL = AuditCheck(
    "exponential-pattern", Invariant.ROBUSTNESS, "the pattern backtracks badly"
)

_ROUNDS = 30
_RUINOUS = 2**25  # steps; two ways in each round give more, and a mere polynomial far fewer
# Endings that may spoil a match. The long ones also get past a lookahead that wants a digit or so.
_ENDINGS = ("!", "\n", "", "\0", " ", "a", "0", "\xe9", "aA0!", "aA0!@._- \n")


def backtracking(subject: AuditScope, node: Node) -> Iterator[AuditFinding]:
    for pattern, pointer, _ in patterns_of(node):
        tree = parse(pattern).tree
        for loop in loops(tree):
            if (pump := ambiguous_text(loop, subject.budget.check)) is None:
                continue
            cause = f"a loop in {excerpt(pattern)} matches {excerpt(pump)} in two ways"
            start = lead_in(tree, loop) + pump * _ROUNDS
            texts = (start + ending for ending in _ENDINGS)
            for text in texts:
                if (steps_to_fail(tree, text, subject.budget.check) or 0) >= _RUINOUS:
                    message = (
                        f"{cause}, so each repetition of that doubles the time that Python, "
                        "JavaScript or Java takes to refuse a string"
                    )
                    yield replace(EXPONENTIAL.at(pointer, message), sample=write(text))
                    break
            else:
                message = f"{cause}, but no string was found that makes it backtrack for long"
                yield EXPONENTIAL.at(pointer, message, binding=False)
