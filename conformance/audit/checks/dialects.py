"""Patterns that Python or RE2 cannot compile, or read as another set of strings."""

from collections.abc import Iterable, Iterator
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from conformance.audit.finding import AuditCheck, AuditFinding
from conformance.audit.patterns.engines import DISPUTED, ENGINES, Engine
from conformance.audit.patterns.written import patterns_of
from conformance.audit.subject import AuditScope
from conformance.case import Invariant
from conformance.document.values import Json
from conformance.document.write import excerpt, write, write_ascii
from conformance.errors import InputError
from conformance.generate.frame import Frame
from conformance.regex.match import check_pattern, matcher
from conformance.schema.node import Node
from conformance.solve.atoms import IS, Has, Matches, equal_to, none_of
from conformance.solve.formula import Formula, both
from conformance.solve.search import Miss

DIALECT = AuditCheck("pattern-dialect", Invariant.VALIDATION, "all engines read the pattern alike")

_EDITED_PLACES = 8


class _EngineDifference(Struct, frozen=True):
    said: str
    text: str | None = None
    matches: bool = False  # whether ECMA-262 finds the pattern in the text


def dialects(subject: AuditScope, node: Node) -> Iterator[AuditFinding]:
    for why in filter(None, map(node.gaps.get, ("pattern", "patternProperties"))):
        yield DIALECT.at(node.location, f"{why}. Python reads it", about=why)
    for pattern, pointer, of_names in patterns_of(node):
        strings = both(IS["string"], _other_demands(subject, node, of_names))
        for binding in (True, False):
            answers = [_differ(subject, each, pattern, strings, not binding) for each in ENGINES]
            if differences := [each for each in answers if isinstance(each, _EngineDifference)]:
                said = "; ".join(each.said for each in differences)
                where = "" if binding else ", though only at the end of a line"
                message = f"engines differ on {excerpt(pattern)}{where}: {said}"
                finding = DIALECT.at(pointer, message, binding=binding)
                yield _with_evidence(subject, node, finding, differences, of_names)
                break
            for miss in answers if binding else ():
                if isinstance(miss, Miss) and miss is not Miss.EMPTY:
                    yield DIALECT.undecided(pointer, miss.value)


def _other_demands(subject: AuditScope, node: Node, of_names: bool) -> Formula:
    """A difference counts only on strings that the rest of the schema lets through."""
    if of_names:
        return both(subject.formula(node.property_names), none_of(node.properties))
    clauses = subject.direct_clauses(subject.around(node))
    return both(*(c.formula for c in clauses if (c.node, c.keyword) != (node, "pattern")))


def _differ(
    subject: AuditScope, engine: Engine, pattern: str, strings: Formula, line_ends: bool
) -> _EngineDifference | Miss:
    if why := engine.refusal(pattern):
        return _EngineDifference(f"{engine.name} cannot compile it ({why})")
    if (reading := engine.reading(pattern, line_ends=line_ends)) == pattern:
        return Miss.EMPTY
    try:
        check_pattern(reading)
    except InputError:
        return Miss.BEYOND_US
    goals = [both(strings, Matches(pattern, it), Matches(reading, not it)) for it in (True, False)]
    near = _near_a_match(subject, pattern, strings)
    answers: Iterable[Json | Miss] = (text for goal in goals for text in near if goal.holds(text))
    if not line_ends:  # a mere note is not worth the complement of an automaton
        answers = chain(answers, map(subject.solve, goals))
    miss = Miss.EMPTY
    for text in answers:
        if isinstance(text, str):
            ours = matcher(pattern)(text)
            shown = write_ascii(text if len(text) <= 60 else text[:28] + "..." + text[-28:])
            verb = "does not match" if ours else "matches"
            return _EngineDifference(f"{engine.name} {verb} {shown}, unlike ECMA-262", text, ours)
        miss = miss if text is Miss.EMPTY else text
    return miss


def _near_a_match(subject: AuditScope, pattern: str, strings: Formula) -> list[str]:
    """A plain match, with each character that engines disagree on put at its end or inside."""
    plain = subject.solve(strings, Matches(pattern, True))
    if not isinstance(plain, str):
        return []
    cuts = [len(plain), *range(min(len(plain), _EDITED_PLACES))]
    return [plain[:at] + each + plain[at + 1 :] for at in cuts for each in DISPUTED]


def _with_evidence(
    subject: AuditScope,
    node: Node,
    finding: AuditFinding,
    differences: list[_EngineDifference],
    of_names: bool,
) -> AuditFinding:
    """A witness must be valid, so there is one only where the other engine is the stricter."""
    texts = [each for each in differences if each.text is not None]
    for text in (each.text or "" for each in texts if each.matches):
        goal = both(IS["object"], Has(text)) if of_names else equal_to(text)
        for spot in subject.spots.get(node, ()):
            if isinstance(frame := spot.reach(goal), Frame):
                return replace(spot.shown(finding, frame), sample=write(text), places=())
    return replace(finding, sample=write(texts[0].text)) if texts else finding
