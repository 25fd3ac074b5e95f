"""A run: every task through its phases, within the time budget, told to the writers as it goes."""

import logging
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from conformance import limits
from conformance.engine.execution import NOT_STARTED, Execution
from conformance.engine.job import Job
from conformance.engine.names import with_names
from conformance.engine.replay import Effort
from conformance.engine.scenarios import findings_of_scenarios
from conformance.engine.statuses import conclude, unmet_requirements
from conformance.engine.task import Batch, Stage, Task
from conformance.engine.waivers.baseline import Baseline
from conformance.errors import ConformanceError, InputError, NoVerdictError
from conformance.invariants.roles import notes_on_roles
from conformance.phrases import first_few
from conformance.reports.text import counted
from conformance.results import Event, Finished, Remedy, Run, Writer

log = logging.getLogger(__name__)

CUT_SHORT = "the run was cut short"
_LACKING = (
    "{} has no type for some of the chosen entry points; "
    "--entry chooses others, and --allow-partial accepts that"
)
_TRIAGE_SHARE = 0.1  # of the time budget
_GRACE = 3.0  # seconds past the budget in which a failure is still tried again
_PLACES_NAMED = 20


def run(job: Job, batches: Sequence[Batch], writers: Sequence[Writer] = ()) -> Run:
    """Ctrl-C ends it with the results so far."""
    with limits.applied(job.config.limits):
        return _Scheduler(job, batches, writers).run()


def why_ended(error: Exception) -> str:
    is_ours = isinstance(error, ConformanceError)
    return str(error) if is_ours else f"the run ended in an internal {type(error).__name__}"


class _Scheduler:
    def __init__(self, job: Job, batches: Sequence[Batch], writers: Sequence[Writer]) -> None:
        self._job = job
        self._writers = writers
        self._run = Run(
            job.seed,
            tolerances=tuple(map(str, job.tolerate)),
            only=job.config.only,
            checks_references=not job.names_targets,
        )
        self._unfinished = list(batches)
        tasks = [task for batch in batches for task in batch.tasks]
        if not job.config.suite:  # whose roles are its owner's to declare
            self._run.notes += notes_on_roles(job.contracts or [task.contract for task in tasks])
        self._targets = {id(task.target): task.target for task in tasks}.values()
        targets = Counter(task.key[1:] for task in tasks)
        specs = [each for each in job.config.contracts if isinstance(each, str)]
        self._baseline = Baseline(
            job.waivers,
            replay=job.is_replay and not job.config.suite,
            whole=job.is_whole,
            entries=Counter(contract for contract, _ in targets),
            many_targets=max(targets.values(), default=0) > 1,
            some_entries=bool(job.config.entry) or any("#/" in each for each in specs),
        )
        self._executions = {
            task: Execution(task, self._baseline.of(*task.key), self._emit) for task in tasks
        }
        self._current: Execution | None = None  # the one whose target may be open
        self._started: set[str] = set()
        self._hopeless: set[str] = set()
        self._selected = 0
        self._efforts: defaultdict[str, Effort] = defaultdict(Effort)
        budget = job.config.time_budget
        self._end = None if budget is None else time.monotonic() + budget

    def run(self) -> Run:
        try:
            self._execute()
        except KeyboardInterrupt:
            self._run.complete = False
            for target in self._targets:
                target.interrupt()
            while self._unfinished:
                self._publish(self._unfinished[0])
        except Exception as error:  # so that no earlier report passes for this run's
            self._run.complete = False
            if self._run.results or not isinstance(error, InputError):
                self._run.problems.append(why_ended(error))
                self._finish()
            raise
        finally:
            self._turn_to(None)
            for target in self._targets:
                target.close()
        run = self._run
        run.problems += self._last_problems()
        if written := self._baseline.close(run):
            self._emit(written)
        self._finish()
        return run

    def _finish(self) -> None:
        run, hidden = self._run, self._job.variables.hidden
        run.changed = list(dict.fromkeys(each for t in self._targets for each in t.changes()))
        run.problems = hidden(list(dict.fromkeys(run.problems)))
        run.notes = hidden(run.notes)
        run.disagreements = hidden(run.disagreements)
        self._emit(Finished(run))

    def _execute(self) -> None:
        """Under a time budget all the batches advance together, so that each gets its share."""
        batches = self._unfinished
        for group in [list(batches)] if self._end else [[batch] for batch in batches]:
            for batch in group:
                self._run_scripts(batch, batch.before)
            executions = [self._executions[task] for batch in group for task in batch.tasks]
            kept = _TRIAGE_SHARE + max((batch.reserve for batch in group), default=0)
            deadline = self._end and self._end - kept * (self._job.config.time_budget or 0)
            for stage in Stage:
                self._take_turns(executions, stage, deadline)
            for execution in executions:
                self._triage(execution)
            for batch in group:
                self._run_scripts(batch, batch.after)
                self._publish(batch)

    def _take_turns(self, executions: list[Execution], stage: Stage, end: float | None) -> None:
        """Each gets an equal share of the time left, and those that need more come again."""
        while waiting := [each for each in executions if each.has_work(stage)]:
            for done, execution in enumerate(waiting):
                now = time.monotonic()
                if end and now >= end:
                    return
                self._advance(execution, stage, end and now + (end - now) / (len(waiting) - done))

    def _advance(self, execution: Execution, stage: Stage, deadline: float | None) -> None:
        task, name = execution.task, execution.task.target.name
        if name in self._hopeless:
            execution.abandon()
            task.recorder.error = NOT_STARTED
            return
        self._turn_to(execution)
        execution.advance(stage, deadline)
        if task.terms:
            self._started.add(name)
        elif task.recorder.error == NOT_STARTED and name not in self._started:
            self._hopeless.add(name)
        if not execution.has_work():
            self._triage(execution)

    def _triage(self, execution: Execution) -> None:
        if not execution.is_triaged:
            self._turn_to(execution)
            left = self._end and self._end + _GRACE - time.monotonic()
            effort = self._efforts[execution.task.target.name]
            execution.triage(effort, may_ask=left is None or left > 0, seconds=left and left / 2)

    def _turn_to(self, execution: Execution | None) -> None:
        """Only one task at a time keeps its target open."""
        if self._current and self._current is not execution:
            self._current.close()
        self._current = execution

    def _run_scripts(self, batch: Batch, scripts: Sequence[Callable[[], None]]) -> None:
        for task in batch.tasks:
            task.deadline = self._end
        try:
            for script in scripts:
                self._turn_to(None)
                script()
        except NoVerdictError as error:
            for task in batch.tasks:
                self._executions[task].abandon()
                task.recorder.problem(str(error), "there is no verdict")

    def _publish(self, batch: Batch) -> None:
        published = []
        for task in batch.tasks:
            execution = self._executions[task]
            execution.triage(Effort(), may_ask=False)
            task.recorder.findings += findings_of_scenarios(task, self._baseline.of(*task.key))
            self._record_what_is_left(execution)
            published.append(conclude(task))
        self._unfinished.remove(batch)
        self._run.disagreements += batch.disagreements
        for task, checked in zip(batch.tasks, published, strict=True):
            checked = with_names(self._baseline.settle(checked), self._job.variables)
            self._selected += task.recorder.selected
            self._run.problems += task.recorder.problems
            self._run.notes += task.recorder.run_notes
            self._run.subjects.append(checked.subject)
            self._run.results += checked.results
            log.info("%s: %s%s: %d cases", *task.key, task.recorder.selected)
            self._emit(checked)
            # A run may have thousands of tasks, and each holds samples of its cases.
            del self._executions[task]
            task.release()

    def _record_what_is_left(self, execution: Execution) -> None:
        task, recorder, config = execution.task, execution.task.recorder, self._job.config
        is_unfinished = task.was_cut_short or execution.has_work(Stage.JOINT)
        is_chosen = bool(config.contracts or config.entry or config.suite)
        is_lacking = recorder.why_idle and not (task.terms or task.target.is_deployed)
        if is_lacking and is_chosen and not config.allow_partial:
            recorder.problem(_LACKING.format(task.target.name))
        if not self._run.complete:
            recorder.gap(CUT_SHORT, remedy=Remedy.RUN_TO_END)
        elif is_unfinished:
            spent = f"the time budget of {config.time_budget:g} s is spent (--time-budget)"
            share = f" with {_share_tested(task, execution.tested):.0%} of the places tested"
            reason = "the time ran out" + share * execution.has_work(Stage.JOINT)
            recorder.gap(reason, remedy=Remedy.ALLOW_TIME)
            if not config.allow_partial:
                recorder.problem(f"{spent} with cases unsent; --allow-partial accepts that")
        if task.target.is_deployed and recorder.missed:
            places = [f"{at or 'the document'} ({n:,})" for at, n in recorder.missed.items()]
            name = task.contract.name + task.contract.entry.removesuffix("#")
            cases = counted(recorder.missed.total(), "case")
            recorder.problem(
                f"not tested on {name}: {cases}, at {first_few(places, _PLACES_NAMED)}"
            )

    def _last_problems(self) -> Iterator[str]:
        job, only = self._job, self._job.config.only
        if not self._run.complete:
            yield CUT_SHORT
            return
        if self._started and not self._selected:
            if only:
                yield f"--only {' '.join(only)} matches no case"
            elif job.corpus and job.is_replay:
                yield f"the corpus {job.config.corpus} holds no case to run"
        yield from unmet_requirements(job.require, self._run.results, only)

    def _emit(self, event: Event) -> None:
        for writer in self._writers:
            writer(event)


def _share_tested(task: Task, tested: set[str | None]) -> float:
    if not tested:
        return 0.0
    places = {node.location for node in task.contract.schema.root.reachable()}
    return len(places & tested) / len(places)
