"""The checks of live Velox servers, as tasks for the engine. The manifest names this module."""

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from conformance.builtin.velox import wire
from conformance.builtin.velox.live.caller import Caller
from conformance.builtin.velox.live.check import ServerCheck
from conformance.builtin.velox.live.compare import compare
from conformance.builtin.velox.live.correlator import Anomaly
from conformance.builtin.velox.live.probes import Composer, LiveProbe
from conformance.builtin.velox.live.scripts import safe_methods, scripts
from conformance.case import Case, Invariant, Mistake
from conformance.contracts.contract import Contract
from conformance.corpus.entry import entry_of
from conformance.engine.commands import Reproducer
from conformance.engine.job import Job
from conformance.engine.task import Batch, Phase, Task
from conformance.errors import InputError
from conformance.phases.documents import recorded
from conformance.targets.channel import Server

_SOME_REPLIES = "only the replies that were seen are judged: no error code can be called forth"
_NO_METHOD = (
    "no method that exists was called, so no result was seen, and -32601 counts as the refusal of "
    "an invalid message; --safe-method NAME checks both"
)
_NOT_COMPARED = "no other transport was compared with this one; repeat --target for that"


def plan(job: Job, entries: Sequence[Contract], servers: Sequence[Server]) -> Batch:
    """All the servers in one batch, to compare them, and once for all the entry points."""
    first = entries[0]
    # Whichever entry point was named, what a server is sent is a Request.
    contract = Contract(
        first.name,
        first.spec.removesuffix(first.entry),
        first.schema.at(wire.REQUEST),
        remarks=tuple(dict.fromkeys(remark for entry in entries for remark in entry.remarks)),
    )
    judges = replace(wire.Judges.of(first), shows_all=job.config.show_responses)
    composer = Composer(judges, safe_methods(job.config.safe_method))
    checks = []
    for server in servers:
        task = Task(job, contract, server, [], Reproducer.of(job, contract.spec, server.name))
        task.invariants = [*task.invariants, Invariant.TRANSPORT]
        caller = Caller(server, judges, composer, job.options)
        check = ServerCheck(task, server, caller, compared=len(servers) > 1)
        is_compared = any(other.transport != server.transport for other in servers)
        task.phases = [Phase("live", partial(_converse, check, composer, is_compared))]
        checks.append(check)
    after = [partial(compare, checks), *(partial(_record, check) for check in checks)]
    return Batch([check.task for check in checks], after=after)


def _converse(check: ServerCheck, composer: Composer, is_compared: bool, task: Task) -> None:
    check.run(_selected(task, composer))
    if task.recorder.cases[Invariant.RULES]:
        task.recorder.gap(_SOME_REPLIES, Invariant.RULES)
    if not composer.safe:
        task.recorder.note(_NO_METHOD)
    if not is_compared:
        task.recorder.note(_NOT_COMPARED)


def _selected(task: Task, composer: Composer) -> Iterator[LiveProbe]:
    for probe in _probes(task, composer):
        if task.job.selects(probe.id):
            task.recorder.selected += 1
            yield probe


def _probes(task: Task, composer: Composer) -> Iterator[LiveProbe]:
    """The scripts come first: they find out which ways of sending the rest can rely on."""
    job = task.job
    if not job.is_replay:
        yield from scripts(composer)
    yield from _recorded(task, composer)
    if job.is_replay:
        return
    yield from composer.of_sweep(task.generator.sweep())
    if job.may_select_random:
        cases = task.generator.random(job.seed, job.config.examples, hypothesis=False)
        yield from composer.of_random(cases)


def _recorded(task: Task, composer: Composer) -> Iterator[LiveProbe]:
    if not (corpus := task.job.corpus):
        return

    def cannot_replay(why: str) -> None:
        warn = task.recorder.problem if task.job.is_replay else task.recorder.note
        warn(f"{why}: give the --safe-method that it was recorded with")

    named = {entry["id"]: entry.get("script") for entry in corpus.entries.values()}
    scripted = {probe.id: probe for probe in scripts(composer)}
    for case in recorded(task):
        probe = composer.of_case(case.id, case.text, case)
        if script := named[case.id]:
            if script not in scripted:
                cannot_replay(f"{case.id} needs the script {script}")
                continue
            probe = scripted[script]
        elif probe.messages[0].text != case.text and case.invariant is Invariant.TRANSPORT:
            cannot_replay(f"{case.id} calls a method that may exist")
        yield replace(probe, id=case.id, is_recorded=True)


def _record(check: ServerCheck) -> None:
    task = check.task
    if not (task.job.corpus and task.job.config.record):
        return
    for anomaly in check.firsts.values():
        if not anomaly.probe.is_recorded:
            entry = entry_of(_as_case(anomaly, task.contract), task.contract, Invariant.TRANSPORT)
            script = anomaly.probe.script
            try:
                task.job.corpus.add({**entry, "script": script} if script else entry)
            except InputError as error:
                task.recorder.problem(str(error))


def _as_case(anomaly: Anomaly, contract: Contract) -> Case:
    probe, defect = anomaly.probe, anomaly.defect
    text = probe.messages[0].text
    label = contract.oracle.label(text)
    return Case(
        id=probe.id,
        text=text,
        expect=label.expect,
        invariant=Invariant.TRANSPORT,
        mistake=Mistake(defect.name, "a message to a live server", defect.hint),
        pointer=probe.pointer,
        place=probe.place,
        latitude=label.latitude,
    )
