"""The status of each invariant, for every kind of target. None passes on what was not checked."""

from collections.abc import Iterator

from conformance.case import Invariant
from conformance.contracts.authoring import Rule
from conformance.engine.task import Task
from conformance.invariants import all_checks
from conformance.invariants.check import Shortfall
from conformance.reports.text import counted
from conformance.results import Checked, Requirement, Result, Status, Subject

# The others are judged on cases with any id, so no glob but `*` selects all of theirs.
_BY_THEIR_OWN_CASES = (
    Invariant.VALIDATION,
    Invariant.IDENTIFIERS,
    Invariant.DECIMALS,
    Invariant.VERSIONING,
)


def conclude(task: Task) -> Checked:
    recorder = task.recorder
    findings = recorder.findings
    wanted = {*task.invariants, *+recorder.cases, *(invariant for invariant, _ in findings)}
    wanted.update(invariant for invariant, _ in recorder.gaps if invariant)
    checks = {check.invariant: check for check in all_checks()}
    results = []
    for invariant in (each for each in dict.fromkeys([*Invariant, *checks]) if each in wanted):
        own = tuple(finding for its, finding in findings if its is invariant)
        cases = max([recorder.cases[invariant], *(finding.cases for finding in own)])
        check = checks.get(invariant)
        shortfall = check.shortfall(task.terms) if check and task.terms else None
        status, gaps = status_of(task, invariant, cases, shortfall)
        if own:
            status, gaps = Status.FAIL, gaps if status is Status.PARTIAL else {}
        left = "; ".join(gaps), recorder.unanswered[invariant]
        remedies = tuple(dict.fromkeys(str(each) for each in gaps.values() if each))
        results.append(Result(*task.key, invariant, status, cases, own, *left, remedies))
    identity = task.terms.identity if task.terms else None
    rules = tuple(_of_rule(task, rule) for rule in task.contract.rulebook.rules)
    subject = Subject(
        *task.key,
        identity,
        tuple(_notes(task)),
        task.coverage,
        rules,
        suite=task.suite,
        is_operation=bool(task.job.config.openapi),
        is_part=not task.job.is_whole,
        inferred=task.contract.inferred_roles if task.terms or recorder.cases else (),
    )
    return Checked(subject, tuple(results))


def _of_rule(task: Task, rule: Rule) -> Requirement:
    """By the documents that break that rule alone."""
    recorder, terms = task.recorder, task.terms
    is_able = terms and terms.can("rules") and terms.gives_verdicts
    cases = task.rules.answered[rule.name] if is_able else 0
    accepted = task.rules.accepted.get(rule.name) if is_able else None
    gaps = [each.reason for each in recorder.unjudged if each.invariant is Invariant.RULES]
    gaps += (reason for its, reason in recorder.gaps if its is None)
    if accepted:
        status, reason = Status.FAIL, ""
    elif terms and not is_able:
        status, reason = Status.NOT_CHECKED, "the target does not declare `rules`"
    elif recorder.error or (recorder.doubt and cases):
        status, reason = Status.ERROR, recorder.error or recorder.doubt
    elif not cases:
        status, reason = Status.NOT_CHECKED, recorder.why_idle or "no case breaks it alone"
    else:
        status, reason = (Status.PARTIAL, "; ".join(gaps)) if gaps else (Status.PASS, "")
    about = rule.id, rule.level, rule.source, rule.url, *task.key[:2]
    example = task.job.variables.hidden(accepted.text) if accepted else None
    return Requirement(*about, status, cases, task.job.variables.hidden(reason), True, example)


def status_of(
    task: Task, invariant: Invariant, cases: int, shortfall: Shortfall | None
) -> tuple[Status, dict[str, str | None]]:
    """The status that an invariant has if there is no finding; and each reason, with its remedy."""
    recorder = task.recorder
    is_idle = not (cases or recorder.unanswered[invariant])
    if shortfall and shortfall.status is not Status.PARTIAL and is_idle:
        return shortfall.status, {shortfall.reason: shortfall.remedy}
    if recorder.error:
        return Status.ERROR, {recorder.error: None}
    if recorder.doubt and (cases or task.job.is_whole):
        return Status.ERROR, {recorder.doubt: None}
    gaps: dict[str, str | None] = {
        f"{counted(count, 'case')} not judged: {each.reason}": each.remedy
        for each, count in recorder.unjudged.items()
        if each.invariant is invariant
    }
    gaps |= {
        why: remedy for (its, why), remedy in recorder.gaps.items() if its in (None, invariant)
    }
    if not cases and (recorder.why_idle or not gaps):
        return Status.NOT_CHECKED, {recorder.why_idle or _why_no_case(task): None}
    if not cases:
        return Status.NOT_CHECKED, gaps
    if shortfall and shortfall.status is not Status.NOT_APPLICABLE:
        gaps = {shortfall.reason: shortfall.remedy, **gaps}
    return Status.PARTIAL if gaps else Status.PASS, gaps


def _why_no_case(task: Task) -> str:
    if not task.job.share.is_whole:
        return "this shard has none of its cases"
    if task.job.config.only:
        return "--only selects none of its cases"
    if task.suite:
        return "the suite has no vector for it"
    if task.job.is_replay:
        return "the corpus has no case for it"
    return "there was no case that it could judge"


def _notes(task: Task) -> Iterator[str]:
    recorder = task.recorder
    if task.terms or recorder.cases:
        yield from task.contract.notes
    yield from recorder.notes
    yield from task.target.take_notes()
    for why, count in recorder.left_out.items():
        yield f"{counted(count, 'case')} left out: {why}"
    yield from task.job.share.notes


def unmet_requirements(
    required: tuple[Invariant, ...], results: list[Result], only: tuple[str, ...] = ()
) -> Iterator[str]:
    in_full = (Status.PASS, Status.FAIL)
    for invariant in required:
        enough = {"*", f"{invariant}:*"} if invariant in _BY_THEIR_OWN_CASES else {"*"}
        if only and enough.isdisjoint(only):
            yield f"--require {invariant} is not met: --only leaves out some of its cases"
            continue
        applicable = [
            result
            for result in results
            if result.invariant is invariant and result.status is not Status.NOT_APPLICABLE
        ]
        if not applicable:
            yield f"--require {invariant} is not met: it applies to nothing in this run"
        for result in applicable:
            if result.status not in in_full and (result.reason or not result.findings):
                name = result.contract + result.entry.removesuffix("#")
                where = f"on {name} by {result.target}"
                yield f"--require {invariant} is not met {where}: {result.reason}"
