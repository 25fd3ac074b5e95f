"""The phases that make documents from a contract: the corpus, the sweep, random cases, feedback."""

from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from conformance.case import Case
from conformance.engine.job import Job
from conformance.engine.task import REPEATS, Phase, Stage, Task
from conformance.invariants.exchange import Exchange


def document_phases(job: Job) -> list[Phase]:
    """`REPEATS` is left to the caller, who may have more cases to add before it."""
    phases = [Phase("corpus", recorded)] if job.corpus else []
    if not job.is_replay:
        phases.append(Phase("sweep", swept))
    if job.config.examples and job.may_select_random and not job.is_replay:
        # Under a time budget, every entry point's sweep comes first.
        phases.append(Phase("random", random, Stage.SPARE if job.config.time_budget else Stage.OWN))
    return phases


def usual_phases(job: Job) -> list[Phase]:
    return [*document_phases(job), REPEATS]


def with_feedback(phases: list[Phase], job: Job) -> list[Phase]:
    """What is left of a time budget goes to a search, which learns from the other phases too."""
    if not (job.config.time_budget and job.is_whole):
        return phases
    from conformance.generate.feedback import Feedback

    @cache
    def feedback_of(task: Task) -> Feedback:
        return Feedback(task.generator, job.seed)

    def listen(task: Task) -> None:
        def observe(exchange: Exchange) -> None:
            if reply := exchange.reply:
                # Only a Python target has this field, and only where it reached new code.
                constants = reply.fields.get("__constants__")
                feedback_of(task).learn(exchange.case, reply.reason, constants)

        task.observers.append(observe)

    def search(task: Task) -> Iterator[Case]:
        # They are numbered on from the random cases, and are like those to waivers and reports.
        for number, case in enumerate(feedback_of(task).cases(), job.config.examples):
            yield replace(task.generator.named(case, f"random:{number}"), is_traced=True)

    return [Phase("listening", listen), *phases, Phase("feedback", search, Stage.SPARE)]


def recorded(task: Task) -> list[Case]:
    assert task.job.corpus
    cases, stale = task.job.corpus.cases_for(task.contract)
    warn = task.recorder.problem if task.job.is_replay else task.recorder.note
    for path, why in stale:
        warn(f"{path} is stale and was left out: {why}")
    return cases


def swept(task: Task) -> Iterator[Case]:
    yield from task.sweep()
    task.coverage = task.generator.coverage()


def random(task: Task) -> Iterator[Case]:
    yield from task.generator.random(task.job.seed, task.job.config.examples)
    task.coverage = task.generator.coverage()  # these may have been cut short too
