"""A run: each target on each contract, told to the writers as it goes."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from conformance.builtin.velox import wire
from conformance.contracts.contract import Contract
from conformance.corpus.store import Corpus
from conformance.engine.audition import Audition
from conformance.engine.comparison import Comparison
from conformance.engine.hearing import has_been_heard, hearing_for
from conformance.engine.settings import Settings
from conformance.engine.statuses import unchecked, unmet_requirements
from conformance.engine.waivers.book import Book
from conformance.errors import ConformanceError, InputError, NoVerdictError
from conformance.results import Checked, Event, Finished, Run, Status, Writer
from conformance.targets import make_target
from conformance.targets.base import Target
from conformance.targets.channel import Server
from conformance.triage.present import Reproducer

Pair = tuple[Contract, Target]


def run(
    contracts: Sequence[Contract],
    targets: Sequence[Target],
    settings: Settings,
    writers: Sequence[Writer],
) -> Run:
    """With no targets, the reference implementations. Ctrl-C ends it with the results so far."""
    pairs = list(pairs_of(contracts, targets, settings))
    return run_pairs(pairs, settings, writers, named=bool(targets))


def run_pairs(
    pairs: list[Pair],
    settings: Settings,
    writers: Sequence[Writer],
    *,
    named: bool = True,
) -> Run:
    """`named`: the targets are the user's own, and a command that repeats the run names them."""
    settings = replace(settings, entries=tuple(dict.fromkeys(pair[0] for pair in pairs)))
    targets = Counter(id(contract) for contract, _ in pairs)
    book = Book(settings, many_targets=max(targets.values(), default=0) > 1)
    return _Runner(settings, writers, book, named=named).run(pairs)


def pairs_of(
    contracts: Sequence[Contract], targets: Sequence[Target], settings: Settings
) -> Iterator[Pair]:
    for contract in contracts:
        for target in targets or [_reference(contract, settings)]:
            yield contract, target


def _reference(contract: Contract, settings: Settings) -> Target:
    spec = contract.reference
    if spec is None:
        raise InputError(f"{contract.spec} has no reference implementation: name one with --target")
    return make_target(spec, replace(settings.options, python=sys.executable))


def _is_live(contract: Contract, target: Target) -> bool:
    return isinstance(target, Server) and contract.name == wire.NAME


class _Runner:
    def __init__(
        self, settings: Settings, writers: Sequence[Writer], book: Book, *, named: bool
    ) -> None:
        self._book = book
        self._settings = settings
        self._writers = writers
        self._named = named
        self._corpus = Corpus(settings.corpus, create=settings.record) if settings.corpus else None
        self._run = Run(settings.seed)
        self._selected = 0
        self._started: set[str] = set()
        self._hopeless: set[str] = set()
        self._comparison: Comparison | None = None

    def run(self, pairs: list[Pair]) -> Run:
        run = self._run
        try:
            plain = (pair for pair in pairs if not _is_live(*pair))
            for _, group in groupby(plain, lambda pair: id(pair[0])):
                self._check_in_turn(list(group))
            self._check_servers([pair for pair in pairs if _is_live(*pair)])
        except KeyboardInterrupt:
            run.complete = False
        except ConformanceError:
            run.complete = False
            if run.results:
                self._emit(Finished(run))
            raise
        run.problems = list(dict.fromkeys([*run.problems, *self._last_problems()]))
        run.stale_waivers = self._book.close() if run.complete else []
        self._emit(Finished(run))
        return run

    def _check_in_turn(self, pairs: list[Pair]) -> None:
        """The targets of one entry point."""
        self._comparison = Comparison(pairs[0][0], self._settings) if pairs[1:] else None
        for contract, target in pairs:
            self._publish(self._check(contract, target))
        if self._comparison:
            self._run.disagreements += self._comparison.finish()

    def _publish(self, checked: Checked) -> None:
        notes = (*checked.subject.notes, *self._settings.share.notes)
        checked = self._book.settle(replace(checked, subject=replace(checked.subject, notes=notes)))
        self._run.subjects.append(checked.subject)
        self._run.results.extend(checked.results)
        self._emit(checked)

    def _check_servers(self, pairs: list[Pair]) -> None:
        """All at once, to compare them, and once for all of the contract's entry points."""
        if not (pairs and self._run.complete):
            return
        from conformance.engine.velox.trial import ServerTrial

        servers = {target.name: target for _, target in pairs if isinstance(target, Server)}
        notes = dict.fromkeys(note for contract, _ in pairs for note in contract.notes)
        trial = ServerTrial(pairs[0][0], self._settings, self._corpus, self._emit)
        for checked in trial.hold(list(servers.values()), notes):
            self._publish(checked)
        self._started.update(trial.reached)
        self._selected += trial.selected
        self._run.problems += trial.problems
        self._run.complete = not trial.interrupted

    def _check(self, contract: Contract, target: Target) -> Checked:
        if not (self._run.complete or has_been_heard(target)):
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
        hearing = hearing_for(target)
        audition = hearing(contract, target, self._settings, self._corpus, reproducer, self._emit)
        if isinstance(audition, Audition):
            audition.waiving = self._book.of(target.name, contract.name, contract.entry)
            if self._comparison:
                audition.observer = self._comparison.observer(target.name)
        audition.interrupted = not self._run.complete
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
        yield from unmet_requirements(settings.require, self._run.results, settings.only)

    def _emit(self, event: Event) -> None:
        for writer in self._writers:
            writer(event)
