"""What tells one crash from another: its stack frame if it has one, and else what sets it off."""

from collections import Counter
from collections.abc import Hashable, Iterator

from msgspec.structs import replace

from conformance.clusters import by_key, linked
from conformance.codes import code_named
from conformance.document.values import ABSENT
from conformance.generate.mistakes import PLAIN
from conformance.invariants.check import Failure, Symptom
from conformance.invariants.frames import frame_of
from conformance.schema.verdict import Expect
from conformance.triage.answers import RightAnswers, Wrong
from conformance.triage.experiments import Experiments
from conformance.triage.group import Group, grouped, is_aimed, root
from conformance.triage.hypotheses import Known
from conformance.triage.hypotheses.cover import cover, divided
from conformance.triage.hypotheses.refusals import Refusals
from conformance.triage.shrink import BREAKDOWNS

_MOST_KINDS = 4  # of near miss that crash alike; more show that refusing is what crashes


def of_crashes(
    failures: list[Failure], right: RightAnswers, experiments: Experiments | None, known: Known
) -> list[Group]:
    # Only a service is experimented on: each crash of a process would cost a restart.
    experiments = experiments if experiments and experiments.is_deployed else None
    crashes = [Wrong(each, right.contract) for each in failures if each.symptom in BREAKDOWNS]
    parts: list[Group] = []
    for alike in by_key(crashes, lambda a: (a.failure.diagnosis.name, frame_of(a.failure))):
        failure = alike[0].failure
        name, frame = failure.diagnosis.name, frame_of(failure)
        if frame or (len(alike) > _MOST_KINDS and not right.accepted):
            parts.append(grouped((each.failure for each in alike), roots=[root((name, *frame))]))
        else:
            blames = known.crashes.setdefault(name, []) if experiments else []
            parts += _by_page(alike, name, Refusals(right, experiments, blames))
    return [_joined(alike) for alike in linked(parts, _ties)]


def _by_page(crashes: list[Wrong], name: str, refusals: Refusals) -> Iterator[Group]:
    """One error page of a service tells nothing. Several that each recur word for word do."""
    said = Counter(each.failure.got for each in crashes)
    pages = [page for page, count in said.items() if count > 1 and refusals.is_deployed]
    for page in pages if pages[1:] else ():
        yield grouped(
            (a.failure for a in crashes if a.failure.got == page), roots=[root(name, page)]
        )
    rest = [each for each in crashes if not pages[1:] or each.failure.got not in pages]
    # What is said only where the usual page is never seen comes from other code.
    usual = {each.failure.place for each in rest if each.failure.got in pages}
    for alike in by_key(rest, lambda each: bool(usual) and each.failure.place not in usual):
        apart = ("apart",) if usual and alike[0].failure.place not in usual else ()
        for part in _by_trigger(alike, refusals):
            yield replace(part, roots=tuple(root(name, each, *apart) for each in part.roots))


def _by_trigger(crashes: list[Wrong], refusals: Refusals) -> list[Group]:
    """A valid document is reduced as a refused one is. Another is known by its fault."""
    valid = [each for each in crashes if each.case.expect is Expect.ACCEPT]
    others = [each for each in crashes if each.case.expect is not Expect.ACCEPT]
    diagnosis, invariant = crashes[0].failure.diagnosis, crashes[0].failure.invariant
    groups: list[Group] = []
    for found in divided(cover(refusals.hypotheses(valid))):
        refusals.learn(found)
        # Some probes, such as a large number, crash one parser wherever they stand.
        is_general = not code_named(found.diagnosis.code).is_local
        roots = [*found.roots, found.diagnosis.name] if is_general else found.roots
        found.diagnosis, found.roots, found.owner = diagnosis, roots, invariant
        groups += found.groups()
    kinds = linked((each for each in others if is_aimed(each.failure)), _triggers)
    edges = sum(any(_edge(each.failure) for each in kind) for kind in kinds)
    if edges > (_MOST_KINDS if refusals.right.refused else 1):
        kinds = [[each for kind in kinds for each in kind]]
    at_place = {place: group for group in groups for place in group.places}
    for kind in kinds:
        failures = [each.failure for each in kind]
        # A near miss may be converted to a value that crashes in valid documents too.
        if all(each.place in at_place and each.case.keyword == "type" for each in failures):
            at_place[failures[0].place].failures += failures
        else:
            groups.append(grouped(failures, roots={each.case.mistake.name for each in failures}))
    for stray in (each.failure for each in others if not is_aimed(each.failure)):
        akin = (group for group in groups if stray.case.mistake.name in group.roots)
        if home := next(akin, groups[0] if groups else None):
            home.failures.append(replace(stray, place=""))
        else:
            groups.append(grouped([stray], roots=[stray.case.mistake.name]))
    return groups


def _triggers(crash: Wrong) -> Iterator[Hashable]:
    yield from (crash.case.mistake.name, *_edge(crash.failure))
    yield from [ABSENT] if crash.document is ABSENT else []  # whatever keeps it from being JSON
    yield from ((fault.node, fault.keyword) for fault in crash.faults)


def _edge(crash: Failure) -> list[Hashable]:
    case = crash.case
    is_near_miss = case.keyword and case.expect is Expect.REJECT and not case.is_random
    return [(crash.symptom, case.place, case.keyword)] if is_near_miss else []


def _ties(part: Group) -> Iterator[Hashable]:
    """One unguarded step raises one error at many places, or several errors at one."""
    yield from part.roots
    for crash in part.failures:
        yield from _edge(crash)


def _joined(parts: list[Group]) -> Group:
    """A crash that a valid document can cause is shown by a valid document."""
    parts.sort(key=lambda part: -part.cases)
    failures = [each for part in parts for each in part.failures]
    failures.sort(key=lambda each: each.case.expect is not Expect.ACCEPT)
    shown, diagnosis = failures[0], failures[0].diagnosis
    if not (frame_of(shown) or shown.symptom is Symptom.HUNG):
        diagnosis = replace(diagnosis, message=f"{diagnosis.message}, on {_trigger(shown)}")
    chief = next(part for part in parts if any(each is shown for each in part.failures))
    roots = tuple(sorted({each for part in parts for each in part.roots}))
    return replace(chief, diagnosis=diagnosis, failures=failures, roots=roots)


def _trigger(crash: Failure) -> str:
    is_own = crash.pointer == crash.case.pointer and is_aimed(crash)
    if is_own and crash.case.mistake != PLAIN:
        return crash.case.mistake.subject
    kind = "an invalid" if crash.case.expect is Expect.REJECT else "a valid"
    return f"{kind} value at {crash.pointer}" if crash.pointer else f"{kind} document"
