"""`--interop`: what each target writes for a valid document is sent to every other.

An output that is valid is an ordinary case of its reader, so triage finds its cause, which is one
with the reader's own failures of that kind. An output that no reader need take, such as a `null`
where the schema has none, is the writer's to mend if a reader does refuse it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from conformance.case import Case, Invariant, Mistake, interop_id
from conformance.codes import Harm, code_named
from conformance.document.differences import Difference, differences, place_of
from conformance.document.parse import parse
from conformance.document.pointer import Steps, names_in, pointer, replaced, without
from conformance.document.values import ABSENT, Json
from conformance.document.write import excerpt, write
from conformance.engine.commands import Reproducer
from conformance.engine.task import Batch, Phase, Stage, Task
from conformance.generate.labels import relabelled
from conformance.invariants.answers import answer
from conformance.invariants.canonical import bytes_of_profile
from conformance.invariants.check import Failure, observed
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.exchange import Exchange
from conformance.invariants.form import canonical_difference
from conformance.results import Finding, Remedy
from conformance.scenario import Scenario
from conformance.schema.verdict import Expect

_KEPT_CHARACTERS = 8_000_000  # of one target's outputs for one entry point
_TRIED_CHANGES = 50
_NULL, _INVALID = "written-null-refused", "written-document-refused"
_OUTPUT = Mistake(
    "other-output",
    "what another target writes",
    "It is valid, though the document that it was written for is spelt otherwise.",
)


def add_interop(batch: Batch) -> None:
    """Make each target of one entry point a reader of the others."""
    peers = [_Peer(task) for task in batch.tasks]
    for peer in peers:
        others = [other for other in peers if other is not peer]
        task = peer.task
        task.invariants = [*task.invariants, Invariant.INTEROP]
        task.phases = [*task.phases, Phase("interop", partial(peer.cases, others), Stage.JOINT)]
        task.observers.append(peer.observe)
    batch.after = [*batch.after, *(peer.conclude for peer in peers)]


class _Relayed(Struct, frozen=True):
    """What a target wrote for a valid document."""

    writer: "_Peer"
    source: Exchange
    text: str

    @property
    def case(self) -> Case:
        return self.source.case


class _Peer:
    """One target on one entry point, as a writer and as a reader."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.name = task.target.name
        self.outputs: dict[str, _Relayed] = {}  # by their text
        self._room = _KEPT_CHARACTERS
        self._refused: set[int] = set()  # the hashes of valid documents
        self._read: dict[str, _Relayed] = {}  # by the id of the case that carries each
        self.faults: list[Failure] = []  # that it takes a second target to show

    def observe(self, exchange: Exchange) -> None:
        if exchange.first or not exchange.reply:
            return
        if exchange.case.invariant is Invariant.INTEROP:
            if output := self._read.get(exchange.case.id):
                self._judge(output, exchange)
        elif not exchange.accepted and exchange.case.expect is Expect.ACCEPT:
            self._refused.add(hash(exchange.case.text))
        elif exchange.expected is Expect.ACCEPT and exchange.emitted and not exchange.emitted.flaw:
            self._keep(_Relayed(self, exchange, exchange.emitted.shown))
        elif exchange.canonical and not exchange.terms.can("emit"):  # it signs what it was sent
            self._keep(_Relayed(self, exchange, exchange.case.text))

    def _keep(self, output: _Relayed) -> None:
        if output.text not in self.outputs:
            self._room -= len(output.text)
            if self._room >= 0:
                self.outputs[output.text] = output

    def cases(self, writers: Sequence["_Peer"], task: Task) -> Iterator[Case]:
        uses: Counter[str] = Counter()
        for writer in writers:
            if gap := writer.why_outputs_are_missing():
                is_mute = writer.task.terms and not writer.task.terms.can("emit")
                task.recorder.gap(gap, Invariant.INTEROP, Remedy.DECLARE_EMIT if is_mute else None)
            for output in writer.outputs.values():
                name = interop_id(output.case.id)
                if task.job.selects(name):
                    uses[name] += 1
                    case = self._case(output, name + f"~from-{uses[name]}" * (uses[name] > 1))
                    self._read[case.id] = output
                    yield case

    def why_outputs_are_missing(self) -> str:
        if self.task.terms is None:
            return f"{self.name} was not checked on this entry point, so it wrote nothing"
        if not self.task.terms.can("emit"):
            return f"{self.name} writes nothing, since it does not declare `emit`"
        if self._room < 0:
            return (
                f"only the first {_KEPT_CHARACTERS:,} characters that {self.name} wrote were sent"
            )
        return "" if self.outputs else f"{self.name} accepted no valid document to write back"

    def _case(self, output: _Relayed, name: str) -> Case:
        case = replace(output.case, id=name, invariant=Invariant.INTEROP, spellings=())
        if output.text == case.text:
            return case
        if hash(case.text) not in self._refused:  # a refusal would be for what the writer did
            case = replace(case, mistake=_OUTPUT, pointer="", keyword=None, location=None)
        return relabelled(self.task.contract, case, output.text)

    def _judge(self, output: _Relayed, read: Exchange) -> None:
        """What takes both sides to judge. The invariant judges the rest."""
        assert read.reply
        if read.accepted:
            self._compare_bytes(output, read)
        elif read.expected is not Expect.ACCEPT and hash(output.case.text) not in self._refused:
            difference = _culprit(output)
            diagnosis = _refusal(difference, output.writer.name, self.name)
            got = f"{self.name} {answer(read.reply)}"
            failure = _failure(output, self, diagnosis, "accepted", got, difference)
            output.writer.faults.append(failure)

    def _compare_bytes(self, output: _Relayed, read: Exchange) -> None:
        """A signature that the writer made on its canonical text must verify at the reader."""
        sides = ((output.writer, output.source), (self, read))
        texts = [_signed(exchange) for _, exchange in sides]
        if not (texts[0] and texts[1]):
            return
        if texts[0] == texts[1] or output.source.changes or read.changes:
            return  # a change that is not tolerated is a failure already
        blamed, diagnosis = self, _unlike_bytes(texts[0], texts[1])
        for peer, exchange in sides:
            for own in bytes_of_profile(exchange, Invariant.CANONICAL):
                blamed, diagnosis = peer, own.diagnosis
        diagnosis = replace(diagnosis, message=_named(diagnosis.message, output, self.name))
        other = output.writer if blamed is self else self
        blamed.faults.append(_failure(output, other, diagnosis, texts[0], texts[1]))

    def conclude(self) -> None:
        """Once triage is done, which knows nothing of a second target."""
        findings = self.task.recorder.findings
        own = [finding for invariant, finding in findings if invariant is not Invariant.INTEROP]
        for index, (invariant, finding) in enumerate(findings):
            if invariant is Invariant.INTEROP and finding.id in self._read:
                findings[index] = invariant, self._with_writer(finding, self._read[finding.id])
        for failure in sorted(self.faults, key=Failure.plainness):
            self.task.recorder.add(_with_its_cause(failure, own))
        self.faults.clear()
        self.outputs.clear()
        self._read.clear()

    def _with_writer(self, finding: Finding, output: _Relayed) -> Finding:
        job, spec = self.task.job, self.task.contract.spec
        command = Reproducer.of(job, spec, output.writer.name, self.name)
        return replace(
            finding,
            message=_named(finding.message, output, self.name),
            related=(*finding.related, output.text) if output.text != finding.text else (),
            reproduce=command(interop_id(output.case.id)),
        )


def _with_its_cause(failure: Failure, own: list[Finding]) -> Failure:
    """It joins the cause of the target's own finding, if that is the change that is refused."""
    if failure.diagnosis.code not in (_NULL, _INVALID):
        return failure
    for each in own:
        is_there = failure.place in (*each.places, each.pointer)
        if is_there and code_named(each.code).harm is Harm.DATA_CHANGED:
            diagnosis = replace(failure.diagnosis, code=each.code)
            return replace(failure, diagnosis=diagnosis, roots=each.roots)
    return replace(failure, roots=names_in(failure.place)[-1:])


def _named(message: str, output: _Relayed, reader: str) -> str:
    return f"{message}, where {output.writer.name} writes and {reader} reads"


def _signed(exchange: Exchange) -> str | None:
    """Also of a document that is only tolerated, whose canonical text no invariant judges."""
    can_sign = exchange.reply and exchange.terms.can("canonical")
    return exchange.reply.canonical if exchange.reply and can_sign else None


def _culprit(output: _Relayed) -> Difference | None:
    """The change by which a valid document became one that need not be accepted."""
    sent, got = output.source.document, parse(output.text)
    oracle = output.source.terms.contract.oracle
    changes = list(differences(sent, got))
    for change in changes[:_TRIED_CHANGES]:
        if oracle.label_value(_applied(change, sent)).expect is not Expect.ACCEPT:
            return change
    return next(iter(changes), None)


def _applied(change: Difference, document: Json) -> Json:
    if change.got is not ABSENT:
        return replaced(document, change.steps, change.got)
    return without(document, change.steps)


def _refusal(change: Difference | None, writer: str, reader: str) -> Diagnosis:
    if change and change.got is None:
        return Diagnosis(
            _NULL,
            f"{writer} writes a null that {reader} refuses",
            "The schema allows no null there. Leave an absent member out.",
        )
    what = "a document"
    if change and change.got is ABSENT:
        what = f"a document without {excerpt(change.steps[-1])}"
    return Diagnosis(
        _INVALID,
        f"{writer} writes {what}, which {reader} refuses",
        "The input was valid, and the output is not one that every reader must accept. "
        "Write back the value that was read.",
    )


def _unlike_bytes(signed: str, verified: str) -> Diagnosis:
    respect = canonical_difference(signed, verified)
    return Diagnosis(
        "interop-canonical-differs",
        f"the canonical texts differ in {respect}",
        "A signature or digest made by the writer will not verify at the reader. "
        "Both must keep the same members, and spell them alike.",
    )


def _failure(
    output: _Relayed,
    other: _Peer,
    diagnosis: Diagnosis,
    expected: str,
    got: str,
    change: Difference | None = None,
) -> Failure:
    name = interop_id(output.case.id)
    steps: Steps = change.steps if change else ()
    value = write(change.got) if change and change.got is not ABSENT else None
    scenario = Scenario(
        related=(output.case.text,), only=(name,), other_target=other.name, value=value
    )
    return observed(
        Invariant.INTEROP,
        diagnosis,
        expected,
        got,
        case_id=name,
        text=output.text,
        pointer=pointer(steps),
        place=place_of(steps),
        scenario=scenario,
    )
