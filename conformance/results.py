"""What a run finds, and the events through which reports learn of it."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Protocol, TypeAlias

from msgspec import Struct, field
from msgspec.structs import replace

from conformance.case import Invariant
from conformance.clusters import by_key, linked
from conformance.codes import CODES, UNCLASSIFIED, Harm, code_named
from conformance.contracts.roles import InferredRole
from conformance.document.values import Json
from conformance.errors import ExitStatus
from conformance.generate.coverage import CoverageSummary
from conformance.targets.base import Identity


class Status(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    WAIVED = "waived"
    NOT_APPLICABLE = "not-applicable"
    NOT_CHECKED = "not-checked"
    PARTIAL = "partial"
    ERROR = "error"


class Remedy(StrEnum):
    """What would get checked that which a result leaves open. Reports put each into words."""

    DECLARE_EMIT = "declare-emit"
    DECLARE_CANONICAL = "declare-canonical"
    DECLARE_RULES = "declare-rules"
    FIX_CRASH = "fix-crash"
    FIX_CAUSE = "fix-cause"
    ALLOW_RESTART = "allow-restart"
    RUN_TARGET = "run-target"
    EMIT_ALWAYS = "emit-always"
    WRITE_ADAPTER = "write-adapter"
    REPORT_SCHEMA = "report-schema"
    MERGE_SHARDS = "merge-shards"
    ADD_EXAMPLE = "add-example"
    ADD_VECTOR = "add-vector"
    RUN_WHOLE = "run-whole"
    RUN_STRICTLY = "run-strictly"
    RUN_TO_END = "run-to-end"
    ALLOW_TIME = "allow-time"


JUDGED = (Status.PASS, Status.PARTIAL, Status.FAIL, Status.WAIVED)
_BY_GRAVITY = (
    *(Status.FAIL, Status.ERROR, Status.WAIVED, Status.PARTIAL),
    *(Status.NOT_CHECKED, Status.PASS, Status.NOT_APPLICABLE),
)
# Each built-in invariant, as a requirement.
PROMISES: dict[str, str] = {
    "validation": "Valid documents are accepted, and invalid ones are refused.",
    "identifiers": "No prose gets in at an identifier, and each comes back unchanged.",
    "decimals": "A decimal is taken only as a string, and comes back as that very string.",
    "canonical": "Each value has one canonical text, which no other value has.",
    "versioning": "Documents of earlier versions are still accepted, and keep their bytes.",
    "rules": "The contract's promises that no schema keyword can express are kept.",
    "robustness": "No document crashes or hangs the target.",
    "transport": "A live service keeps to its protocol and to its description.",
    "state": "A live API serves what was written.",
    "isolation": "One user cannot read, list, change or delete what another has made.",
    "interop": "What one target writes, another reads as the same value.",
}


class Finding(Struct, frozen=True):
    """The failures of one cause on one entry point and invariant, shown by a small document."""

    id: str  # of the case shown
    text: str
    message: str  # "a trailing newline is accepted"
    pointer: str
    value: str | None  # the JSON text at `pointer`, where there is one
    expected: str
    got: str
    hint: str
    reproduce: str
    places: tuple[str, ...]
    cases: int
    context: Json = None
    source: str | None = None  # the sentence of the contract that is broken
    related: tuple[str, ...] = ()  # the other documents that it takes to show it
    curl: str | None = None  # the request as a shell command, for an HTTP target
    waiver: str | None = None  # why it does not fail the run
    failing: tuple[str, ...] = ()  # of a live server: the ids of its cases, but for random ones
    code: str = UNCLASSIFIED  # its kind of cause, from the catalogue in `codes`
    # What is to blame, as opaque keys. Findings with a local code are one cause if they share one.
    roots: tuple[str, ...] = ()


class Result(Struct, frozen=True):
    target: str
    contract: str
    entry: str
    invariant: Invariant
    status: Status
    cases: int
    findings: tuple[Finding, ...] = field(default=(), name="failures")  # as report.json has it
    reason: str = ""  # what was not checked, and why
    unanswered: int = 0
    remedies: tuple[str, ...] = ()  # each a `Remedy`, unless a later release wrote the report


class Occurrence(Struct, frozen=True):
    """Where a cause shows: one finding."""

    contract: str
    entry: str
    id: str
    invariant: Invariant


class Cause(Struct, frozen=True):
    """One mistake of one target, however many contracts, entry points and invariants show it."""

    code: str
    invariant: Invariant  # the gravest of those that it breaks
    target: str
    message: str
    where: tuple[Occurrence, ...]
    findings: tuple[Finding, ...]  # one for each of `where`; the first is the one to show

    @property
    def harm(self) -> Harm:
        return code_named(self.code).harm

    @property
    def cases(self) -> int:
        return sum(finding.cases for finding in self.findings)

    @property
    def waived(self) -> bool:
        return all(finding.waiver for finding in self.findings)


_Found: TypeAlias = tuple[Result, Finding]
# A mistake that breaks several invariants is listed under the first of these.
_GRAVEST = (Invariant.IDENTIFIERS, Invariant.DECIMALS, Invariant.VALIDATION)


def causes_of(results: Iterable[Result]) -> list[Cause]:
    """In the order of the catalogue, which is by harm. Those that are waived come last."""
    found = [(result, finding) for result in results for finding in result.findings]
    causes = map(_cause, linked(found, _roots))
    ranks = {code: rank for rank, code in enumerate(CODES)}
    return sorted(causes, key=lambda cause: (cause.waived, ranks.get(cause.code, len(ranks))))


def _roots(found: _Found) -> list[tuple[str, ...]]:
    result, finding = found
    roots = (finding.roots or (finding.id,)) if code_named(finding.code).is_local else ("",)
    return [(result.target, finding.code, root) for root in roots]


def _cause(alike: list[_Found]) -> Cause:
    def rank(found: _Found) -> tuple[int, ...]:
        result, finding = found
        gravity = (*_GRAVEST, result.invariant).index(result.invariant)
        return bool(finding.waiver), gravity, not finding.pointer, len(finding.text)

    alike.sort(key=rank)
    result, first = alike[0]
    # A finding's message may name a member or a keyword that the others do not share.
    messages = {each.message for r, each in alike if r.invariant is result.invariant}
    code = code_named(first.code)
    has_one_root = code.is_local and len({each.roots for _, each in alike}) == 1
    is_shared = len(messages) == 1 or has_one_root or code.harm is Harm.CRASH
    return Cause(
        code=first.code,
        invariant=result.invariant,
        target=result.target,
        message=first.message if is_shared else code.meaning or first.message,
        where=tuple(Occurrence(r.contract, r.entry, f.id, r.invariant) for r, f in alike),
        findings=tuple(finding for _, finding in alike),
    )


class Requirement(Struct, frozen=True):
    """How one target did on one rule or invariant of a contract."""

    id: str
    level: str  # "must", or "should", whose failure fails no run
    source: str
    url: str | None
    target: str
    contract: str  # empty for the operations of an API, taken together
    status: Status
    cases: int
    reason: str = ""  # what was not checked, and why
    is_rule: bool = False
    example: str | None = None  # of a rule: a document that breaks it, and was accepted


class Subject(Struct, frozen=True):
    """One target on one entry point of one contract."""

    target: str
    contract: str
    entry: str
    identity: Identity | None = None
    notes: tuple[str, ...] = ()  # inferred roles, stand-ins, warnings, dropped cases
    coverage: CoverageSummary | None = None
    rules: tuple[Requirement, ...] = ()  # on this entry point, and before any waiver
    suite: str | None = None  # the digest of the published suite that was run
    is_operation: bool = False
    is_part: bool = False  # of the cases were chosen: by `--only`, a shard or a corpus
    inferred: tuple[InferredRole, ...] = ()  # each is also among the notes


def requirements_of(subjects: Iterable[Subject], results: Iterable[Result]) -> list[Requirement]:
    """For each target and contract: its rules, then its invariants, over all its entry points."""
    own = {(s.target, s.contract, s.entry): s for s in subjects}
    found = []
    for result in results:
        subject = own.get((result.target, result.contract, result.entry))
        contract = "" if subject and subject.is_operation else result.contract
        is_open = result.unanswered and result.status is not Status.FAIL
        found.append(
            Requirement(
                str(result.invariant),
                "must",
                PROMISES.get(result.invariant, ""),
                None,
                result.target,
                contract,
                Status.ERROR if is_open else result.status,
                result.cases,
                result.reason,
            )
        )
        if subject and result.invariant is Invariant.RULES:
            found += (
                replace(_settled(each, result), target=result.target, contract=contract)
                for each in subject.rules
            )
    found.sort(key=lambda each: not each.is_rule)
    groups = by_key(found, lambda each: (each.target, each.contract))
    return [_joined(alike) for of in groups for alike in by_key(of, lambda r: (r.is_rule, r.id))]


def _settled(rule: Requirement, result: Result) -> Requirement:
    """A broken `must` stands or is waived as its findings do."""
    cited = [finding for finding in result.findings if finding.source == rule.source]
    is_broken = rule.status is Status.FAIL or (cited and not rule.cases)
    if rule.level != "must" or not is_broken:
        return rule
    if not (findings := cited or result.findings):
        return replace(rule, status=Status.PARTIAL, reason=result.reason)
    is_waived = all(finding.waiver for finding in findings)
    return replace(rule, status=Status.WAIVED if is_waived else Status.FAIL)


def _joined(alike: list[Requirement]) -> Requirement:
    applying = [each for each in alike if each.status is not Status.NOT_APPLICABLE] or alike
    gravest = min(applying, key=lambda each: _BY_GRAVITY.index(each.status))
    is_in_part = gravest.status is Status.NOT_CHECKED and any(each.cases for each in applying)
    status = Status.PARTIAL if is_in_part else gravest.status
    return replace(gravest, status=status, cases=sum(each.cases for each in alike))


class Side(Struct, frozen=True):
    answer: str  # "accepted", or a canonical text
    targets: tuple[str, ...]


class Witness(Struct, frozen=True):
    """A document that got several answers."""

    id: str
    text: str
    pointer: str
    sides: tuple[Side, ...]
    reproduce: str


class Disagreement(Struct, frozen=True):
    """One cause of differing answers. It fails nothing."""

    contract: str
    entry: str
    message: str
    hint: str
    cases: int
    witnesses: tuple[Witness, ...]


class StaleWaiver(Struct, frozen=True):
    """Its cases ran and passed, so it could only hide their failing again."""

    contract: str
    invariant: Invariant
    message: str


class Run(Struct):
    seed: int
    results: list[Result] = field(default_factory=list)
    subjects: list[Subject] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # each alone leaves the run with no verdict
    complete: bool = True
    disagreements: list[Disagreement] = field(default_factory=list)
    stale_waivers: list[StaleWaiver] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # about no entry point in particular
    tolerances: tuple[str, ...] = ()  # the names given to --tolerate
    changed: list[str] = field(default_factory=list)  # what wrote to something it had not made
    only: tuple[str, ...] = ()  # the globs given to --only
    checks_references: bool = False  # no target was given
    gathered: int = 0  # of a matrix: the separate runs that it was made from

    @property
    def requirements(self) -> list[Requirement]:
        return requirements_of(self.subjects, self.results)

    @property
    def causes(self) -> list[Cause]:
        return causes_of(self.results)

    @property
    def exit_status(self) -> ExitStatus:
        statuses = {result.status for result in self.results}
        if Status.FAIL in statuses or self.stale_waivers:
            return ExitStatus.VIOLATION
        checked = statuses & {Status.PASS, Status.PARTIAL, Status.WAIVED}
        unanswered = any(result.unanswered for result in self.results)
        if Status.ERROR in statuses or unanswered or self.problems:
            return ExitStatus.NO_VERDICT
        return ExitStatus.HOLDS if checked and self.complete else ExitStatus.NO_VERDICT


class Progress(Struct, frozen=True):
    target: str
    contract: str
    entry: str
    phase: str
    cases: int


class Checked(Struct, frozen=True):
    subject: Subject
    results: tuple[Result, ...]


class Finished(Struct, frozen=True):
    run: Run


class Written(Struct, frozen=True):
    """A file other than a report has been changed."""

    path: str
    change: str


Event: TypeAlias = Progress | Checked | Written | Finished


class Writer(Protocol):
    def __call__(self, event: Event) -> None: ...
