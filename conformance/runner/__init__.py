"""A run: each target on each contract, told to the writers as it goes."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace

from conformance.contracts.contract import Contract
from conformance.corpus.store import Corpus
from conformance.errors import ConformanceError, InputError, NoVerdictError
from conformance.reference import target_for
from conformance.results import Checked, Event, Finished, Run, Status, Writer
from conformance.runner.findings.present import Reproducer
from conformance.runner.settings import Settings
from conformance.runner.statuses import unchecked, unmet_requirements
from conformance.runner.subject import Audition
from conformance.targets import make_target
from conformance.targets.base import Target


def run(
    contracts: Sequence[Contract],
    targets: Sequence[Target],
    settings: Settings,
    writers: Sequence[Writer],
) -> Run:
    """With no targets, the reference implementations. Ctrl-C ends it with the results so far."""
    pairs = list(_pairs(contracts, targets, settings))
    return _Runner(settings, writers, named=bool(targets)).run(pairs)


def _pairs(
    contracts: Sequence[Contract], targets: Sequence[Target], settings: Settings
) -> Iterator[tuple[Contract, Target]]:
    for contract in contracts:
        for target in targets or [_reference(contract, settings)]:
            yield contract, target


def _reference(contract: Contract, settings: Settings) -> Target:
    spec = target_for(contract.name)
    if spec is None:
        raise InputError(f"{contract.spec} has no reference implementation: name one with --target")
    return make_target(spec, replace(settings.options, python=sys.executable))


class _Runner:
    def __init__(self, settings: Settings, writers: Sequence[Writer], *, named: bool) -> None:
        self._settings = settings
        self._writers = writers
        self._named = named
        self._corpus = Corpus(settings.corpus, create=settings.record) if settings.corpus else None
        self._run = Run(settings.seed)
        self._selected = 0
        self._started: set[str] = set()
        self._hopeless: set[str] = set()

    def run(self, pairs: list[tuple[Contract, Target]]) -> Run:
        run = self._run
        try:
            for contract, target in pairs:
                checked = self._check(contract, target)
                run.subjects.append(checked.subject)
                run.results.extend(checked.results)
                self._emit(checked)
        except KeyboardInterrupt:
            run.complete = False
        except ConformanceError:
            run.complete = False
            if run.results:
                self._emit(Finished(run))
            raise
        run.problems = list(dict.fromkeys([*run.problems, *self._last_problems()]))
        self._emit(Finished(run))
        return run

    def _check(self, contract: Contract, target: Target) -> Checked:
        if not self._run.complete:
            return unchecked(contract, target.name, Status.NOT_CHECKED, "the run was cut short")
        if target.name not in self._hopeless:
            try:
                return self._audition(contract, target)
            except KeyboardInterrupt:
                self._run.complete = False
                return self._check(contract, target)
            except NoVerdictError as error:
                self._run.problems.append(str(error))
                if target.name not in self._started:
                    self._hopeless.add(target.name)
        return unchecked(contract, target.name, Status.ERROR, "the target did not start")

    def _audition(self, contract: Contract, target: Target) -> Checked:
        reproducer = Reproducer(contract.spec, target.name if self._named else None, self._settings)
        audition = Audition(contract, target, self._settings, self._corpus, reproducer, self._emit)
        checked = audition.hold()
        if checked.subject.identity:
            self._started.add(target.name)
        self._selected += audition.selected
        self._run.problems += audition.problems
        self._run.complete = not audition.interrupted
        return checked

    def _last_problems(self) -> Iterator[str]:
        settings = self._settings
        if not self._run.complete:
            yield "the run was cut short"
            return
        if self._started and not self._selected:
            if settings.only:
                yield f"--only {' '.join(settings.only)} matches no case"
            elif settings.replay:
                yield f"the corpus {settings.corpus} holds no case to run"
        yield from unmet_requirements(settings.require, self._run.results)

    def _emit(self, event: Event) -> None:
        for writer in self._writers:
            writer(event)
