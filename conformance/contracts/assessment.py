"""All that a contract has to say about one real document: what `validate` shows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec import Struct

from conformance.contracts.contract import Contract
from conformance.document.parse import Parsed
from conformance.document.pointer import at, pointer
from conformance.document.values import Json
from conformance.schema import verdict
from conformance.schema.verdict import Expect

_DOUBTS = {
    verdict.BINARY64: "the verdict changes if numbers are rounded to binary64",
    verdict.BIG_INTEGER: "an integer is beyond 2^53, which some readers round or refuse",
    verdict.LONG_FRACTION: "a fraction has more digits than binary64, so some readers round it",
    verdict.DIALECT: "a pattern is of another dialect, and engines differ on a string here",
    verdict.DRAFT4_INTEGER: "draft 4 validators differ on whether 1.0 is an integer",
    verdict.DEPENDENCIES: "it breaks `dependencies`, which some validators still enforce",
    verdict.ONE_WAY: "a `readOnly` or `writeOnly` member is required in one direction only",
}


class Comment(Struct, frozen=True):
    pointer: str
    name: str  # a keyword, a rule, a note, or a kind of warning
    message: str
    source: str | None = None  # the sentence that a rule comes from


@dataclass
class Assessment:
    entry: str
    violations: list[Comment] = field(default_factory=list)  # of keywords; rules then go unasked
    broken: list[Comment] = field(default_factory=list)
    warnings: list[Comment] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)

    @property
    def holds(self) -> bool:
        return not (self.violations or self.broken)


def assess(entries: Sequence[Contract], parsed: Parsed, context: Json) -> Assessment:
    """The assessment under the first entry point that takes the document, or else the closest."""
    tried = []
    for contract in entries:
        tried.append(_assess_entry(contract, parsed.value, context))
        if tried[-1].holds:
            break
    best = min(tried, key=lambda each: (not each.holds, _distance(each)))
    best.warnings[:0] = _text_warnings(parsed)
    return best


def _distance(assessment: Assessment) -> tuple[int, int]:
    """An entry point is close if the document has its members, whatever is wrong inside them."""
    violations = assessment.violations
    return sum(not violation.pointer for violation in violations), len(violations)


def _assess_entry(contract: Contract, document: Json, context: Json) -> Assessment:
    assessment = Assessment(contract.entry)
    oracle, rulebook = contract.oracle, contract.rulebook
    label = oracle.label_value(document)
    if label.expect is not Expect.ACCEPT:
        found = oracle.violations(document)
        assessment.violations = [Comment(v.pointer, v.keyword, v.message) for v in found]
    assessment.warnings = [Comment("", k, _DOUBTS[k]) for k in label.latitude if k in _DOUBTS]
    if assessment.violations:
        return assessment

    judgement = rulebook.judge(document, context)
    assessment.unchecked = judgement.unchecked
    for breach in judgement.broken:
        rule = rulebook.named(breach.rule)
        comments = assessment.broken if rule.level == "must" else assessment.warnings
        comments.append(Comment(breach.pointer, breach.rule, breach.message, rule.source))
    for breach in (*judgement.open, *judgement.notes):
        assessment.warnings.append(Comment(breach.pointer, breach.rule, breach.message))
    if verdict.FORMAT in label.latitude:
        ruled = {breach.pointer for breach in (*judgement.broken, *judgement.open)}
        formats = _format_warnings(contract, document)
        assessment.warnings += [warning for warning in formats if warning.pointer not in ruled]
    return assessment


def _format_warnings(contract: Contract, document: Json) -> Iterator[Comment]:
    from conformance.schema.implementation_defined import doubt

    for steps, node in contract.oracle.applied(document):
        if doubt(node, at(document, steps)) == verdict.FORMAT:
            promised = f"the format {node.format}" if node.format else "its content keywords"
            yield Comment(pointer(steps), "format", f"a checker of {promised} may refuse this")


def _text_warnings(parsed: Parsed) -> Iterator[Comment]:
    if parsed.bom:
        yield Comment("", verdict.BOM, "some readers refuse a byte order mark")
    for steps in parsed.duplicate_keys:
        message = "duplicate key: its last value was judged, but readers differ"
        yield Comment(pointer(steps), verdict.DUPLICATE_KEY, message)
    for steps in parsed.lone_surrogates:
        message = "some readers refuse or replace a lone surrogate"
        yield Comment(pointer(steps), verdict.LONE_SURROGATE, message)
