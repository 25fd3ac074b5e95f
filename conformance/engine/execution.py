"""One task on its way through its phases. It can stop at a deadline, and go on later."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import chain, islice
from typing import Any, TypeVar, cast

from msgspec.structs import replace

from conformance.case import Case, Invariant
from conformance.document.parse import parse
from conformance.document.values import ABSENT, same
from conformance.document.write import write
from conformance.engine.control import Prober, based_on, candidates, find_control
from conformance.engine.executor import Anchors, Executor
from conformance.engine.findings import Findings
from conformance.engine.pool import Pool
from conformance.engine.recorder import Recorder
from conformance.engine.replay import Effort, Replayer
from conformance.engine.task import REPEATS, Phase, Stage, Task
from conformance.engine.waivers.subject import Waiving
from conformance.errors import NoVerdictError
from conformance.generate.cases import Generator
from conformance.generate.coverage import CUT_SHORT
from conformance.generate.labels import relabelled
from conformance.invariants.exchange import Exchange
from conformance.invariants.terms import Terms
from conformance.results import Progress, Remedy
from conformance.schema.verdict import Expect
from conformance.targets.base import Hello, Session

T = TypeVar("T")
log = logging.getLogger(__name__)

NOT_STARTED = "the target did not start"
_PROGRESS_EVERY = 20
_CONTROLS = 60
_LIKELY = 2  # of those, the ones that are made of examples
_SWEEP = "sweep"
_ALL_EITHER = "every valid document that was made is one that a target may refuse"


class Execution:
    def __init__(self, task: Task, waiving: Waiving, emit: Callable[[Progress], None]) -> None:
        self.task = task
        self.is_triaged = False
        self.tested: set[str | None] = set()  # the subschemas that a case was about
        task.recorder.mark = waiving.mark
        task.observers.append(waiving.observe)
        task.progress = lambda cases: emit(Progress(*task.key, self._phase_name, cases))
        task.waiving = waiving
        self._todo = deque(sorted(task.phases, key=lambda phase: phase.stage))
        self._phase_name = ""
        self._rest: Iterator[Any] | None = None  # of the present phase, once it has begun
        self._sessions = ExitStack()
        self._executor: Executor | None = None
        self._is_open = False
        self._is_at_the_plainest = False
        self._control: Case | None = None  # the first valid document, and the plainest
        job = task.job
        only = job.config.only
        is_narrow = bool(only or job.is_replay) and not any("*" in wanted for wanted in only)
        self._anchors = Anchors(every=is_narrow)
        self._deals = job.share.dealer(task.key)

    def has_work(self, stage: Stage = Stage.SPARE) -> bool:
        return bool(self._todo) and self._todo[0].stage <= stage

    def advance(self, stage: Stage, deadline: float | None) -> None:
        """Run the phases up to and including those of a stage, or until the deadline."""
        task = self.task
        task.deadline = deadline
        try:
            while self.has_work(stage) and self._run_phase():
                self._todo.popleft()
                self._rest = None
        except NoVerdictError as error:
            log.info("%s: no verdict on %s%s", *task.key)
            reason = "no valid document was accepted" if task.target.is_deployed else NOT_STARTED
            reason = reason if self._rest else "there is no verdict"  # a script has no cases
            self.abandon()
            task.recorder.problem(str(error), reason)

    def abandon(self) -> None:
        self._todo.clear()
        self.close()

    def close(self) -> None:
        """The next phase that has cases opens the target again."""
        self._is_open = False
        self._sessions.close()

    def triage(self, effort: Effort, *, may_ask: bool, seconds: float | None = None) -> None:
        """Turn the failures of cases into findings. `seconds` bounds the shrinking."""
        task, replay = self.task, None
        if self.is_triaged or task.terms is None:
            return
        if may_ask and self._executor and (self._lacks_control() or task.recorder.failures()):
            try:
                executor = self._ready()
            except NoVerdictError:
                executor = None
            if executor:
                self._try_control(executor)
                replay = Replayer(executor, self._open, effort)
        Findings(task, replay, effort, self._control, seconds).record(task.waiving)
        self.is_triaged = True
        self._weigh_the_evidence(task.terms, asked=may_ask)
        self.close()

    def _run_phase(self) -> bool:
        """Whether the first of the phases that are left has come to its end."""
        task, phase = self.task, self._todo[0]
        self._phase_name = phase.name
        if self._rest is None:
            log.info("%s: %s%s: %s", *task.key, phase.name)
            made = self._anchors.exchanges if phase is REPEATS else phase.run(task)
            if made is None:
                return True
            self._rest = iter(made)
            self._is_at_the_plainest = phase.name == _SWEEP
        executor = self._ready()
        if executor is None:
            task.recorder.why_idle = task.target.why_unsupported(task.contract.entry)
            self.abandon()
            return False
        if self._is_at_the_plainest:
            self._is_at_the_plainest = False
            self._rest = self._from_a_control(cast(Iterator[Case], self._rest), phase, executor)
        timely: Iterator[Any] = self._until_the_deadline(self._rest)
        if phase is REPEATS:
            self._observe(executor.follow_up(timely, task.recorder))
        else:
            chosen = self._chosen(timely, executor)
            self._observe(executor.ask(chosen, task.recorder, self._anchors))
        return self._rest is None

    def _from_a_control(
        self, sweep: Iterator[Case], phase: Phase, executor: Executor
    ) -> Iterator[Case]:
        """Ask about the plainest document. If that fails, the rest vary one that does not."""
        task, first = self.task, next(sweep, None)
        if first is None or not _is_valid(first):
            return chain([first] if first else [], sweep)
        chosen = list(self._chosen([first], executor))
        recorder, anchors = (task.recorder, self._anchors) if chosen else (Recorder(), Anchors())
        exchanges = list(executor.ask([first], recorder, anchors))
        self._observe(exchanges if chosen else ())
        if all(each.accepted or each.expected is not Expect.ACCEPT for each in exchanges):
            return sweep
        plainest, ask = parse(first.text), Prober(executor, first, lambda: task.is_out_of_time)
        control = find_control(task.contract, plainest, task.job.context, ask)
        if control is ABSENT or same(control, plainest):
            return sweep
        task.generator = task.generator.for_contract(based_on(task.contract, plainest, control))
        sweep = iter(phase.run(task) or ())
        self._control = replace(next(sweep), id=f"{first.id}-control")
        return chain([self._control], sweep)

    def _until_the_deadline(self, items: Iterator[T]) -> Iterator[T]:
        for item in items:
            yield item
            if self.task.is_out_of_time:
                return
        self._rest = None

    def _chosen(self, cases: Iterable[Case], executor: Executor) -> Iterator[Case]:
        task = self.task
        for case in cases:
            if case.expect is Expect.ACCEPT and (
                self._control is None or (self._control.is_recorded and not case.is_recorded)
            ):
                self._control = case
                executor.spare_context = case.context
            task.waiving.offer(case)
            if task.job.needs(case):
                task.recorder.selected += 1
                self.tested.add(case.location)
                if self._deals(case, self._anchors.choose(case)):
                    yield case

    def _observe(self, exchanges: Iterable[Exchange]) -> None:
        task = self.task
        for count, exchange in enumerate(exchanges):
            for observer in task.observers:
                observer(exchange)
            if count % _PROGRESS_EVERY == 0:
                task.progress(count)

    def _ready(self) -> Executor | None:
        """None if the target does not support the contract."""
        if not self._is_open:
            if (session := self._open()) is None:
                return None
            self._is_open = True
            if self._executor:
                self._executor.session = session
            else:
                self.task.terms = Terms(
                    self.task.contract, session.identity, self.task.job.tolerate
                )
                self._executor = Executor(session, self.task.terms)
        return self._executor

    def _open(self) -> Session | None:
        task, contract = self.task, self.task.contract
        hello = Hello(contract.name, contract.entry, contract.schema.bundled, self._controls)
        sessions = []
        for _ in range(task.job.config.workers if task.target.runs_in_copies else 1):
            if (session := task.target.open(hello)) is None:
                return None
            sessions.append(self._sessions.enter_context(closing(session)))
        return Pool(sessions) if sessions[1:] else sessions[0]

    def _controls(self) -> Iterator[str]:
        """From a generator of their own, which leaves the coverage of the sweep alone."""
        job, contract = self.task.job, self.task.contract
        if self.task.suite:  # only its vectors are known to keep the rules
            yield from islice(
                (case.text for case in self.task.sweep() if _is_valid(case)), _CONTROLS
            )
            return
        generator = Generator(contract, job.context)
        recorded = job.corpus.cases_for(contract)[0] if job.corpus and job.is_replay else []
        yield from (case.text for case in islice(filter(_is_valid, recorded), 1))
        for first in islice(filter(_is_valid, islice(generator.sweep(), _CONTROLS)), 1):
            likely = islice(candidates(contract, parse(first.text), job.context), _LIKELY)
            texts = dict.fromkeys([*map(write, likely), first.text])
            yield from (text for text in texts if _is_valid(relabelled(contract, first, text)))
        samples = generator.random(0, _CONTROLS, valid_only=True, hypothesis=False)
        yield from (case.text for case in samples if _is_valid(case))

    def _lacks_control(self) -> bool:
        recorder = self.task.recorder
        return bool(self._control and recorder.selected and not recorder.accepted.cases)

    def _try_control(self, executor: Executor) -> None:
        """A refusal proves nothing of a target that would refuse a valid document too."""
        if self._control and self._lacks_control():
            for exchange in executor.ask([self._control], Recorder(), Anchors()):
                if exchange.accepted:
                    self.task.recorder.accepted.add(exchange.case)

    def _weigh_the_evidence(self, terms: Terms, *, asked: bool) -> None:
        """Record what the cases, taken together, leave unproved."""
        task, recorder, control = self.task, self.task.recorder, self._control
        rulebook = task.contract.rulebook
        if terms.can("rules") and task.job.is_whole and not self.has_work(Stage.JOINT):
            names = (rule.name for rule in rulebook.rules)
            if untried := [name for name in names if name not in recorder.rules_broken]:
                reason = f"no case breaks {', '.join(untried)}"
                recorder.gap(reason, Invariant.RULES, Remedy.ADD_EXAMPLE)
        if terms.can("rules") and rulebook.needs_context and control and control.context is None:
            recorder.note("the rules need a context, and the contract makes none: give --context")
        if control and asked and recorder.cases and not recorder.accepted.cases:
            recorder.doubt = "no valid document was accepted, so a refusal proves nothing"
        if task.coverage and control is None:
            why = task.generator.why_none_is_valid() or _ALL_EITHER
            recorder.gap(why)
            recorder.doubt = "" if recorder.took_an_either else why
        if task.coverage and task.coverage.cut_short:
            recorder.gap(CUT_SHORT)


def _is_valid(case: Case) -> bool:
    return case.expect is Expect.ACCEPT
