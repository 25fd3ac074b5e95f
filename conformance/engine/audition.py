"""One target on one entry point: corpus, sweep and random cases, then the findings."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing

from conformance.case import Case
from conformance.contracts.contract import Contract
from conformance.corpus.store import Corpus
from conformance.engine.examiner import Anchors, Examiner
from conformance.engine.settings import Settings
from conformance.engine.shards.foresight import retry_the_plainest
from conformance.engine.statuses import Conclusion, unchecked
from conformance.engine.tally import Tally
from conformance.engine.waivers.subject import Waiving
from conformance.generate.cases import Generator
from conformance.generate.coverage import CoverageSummary
from conformance.invariants import CHECKS
from conformance.invariants.check import Failure
from conformance.invariants.exchange import Exchange
from conformance.invariants.terms import Terms
from conformance.reports.text import counted
from conformance.results import Checked, Finding, Progress, Status, Subject
from conformance.schema.verdict import Expect
from conformance.targets.base import Hello, Session, Target
from conformance.triage.group import Group
from conformance.triage.history import history_of
from conformance.triage.merge import merge
from conformance.triage.present import Reproducer, confirmed, present
from conformance.triage.retrial import Retrial

_PROGRESS_EVERY = 20
_ALL_EITHER = "every valid document that was made is one that a target may refuse"


class Audition:
    """Call `hold` once. `selected`, `problems` and `interrupted` then tell how it went."""

    def __init__(
        self,
        contract: Contract,
        target: Target,
        settings: Settings,
        corpus: Corpus | None,
        reproducer: Reproducer,
        progress: Callable[[Progress], None],
    ) -> None:
        self.selected = 0
        self.problems: list[str] = []
        self.interrupted = False
        self.observer: Callable[[Exchange], None] = lambda exchange: None
        self.waiving = Waiving()
        self._contract = contract
        self._target = target
        self._settings = settings
        self._corpus = corpus
        self._reproducer = reproducer
        self._progress = progress
        self._generator = Generator(contract, settings.context)
        self._hello = Hello(contract.name, contract.entry, contract.schema.bundled)
        self._tally = Tally(lambda failure: self.waiving.mark(failure))
        self._notes = list(contract.notes)
        self._coverage: CoverageSummary | None = None
        self._control: Case | None = None  # the first valid document, and the plainest

    def hold(self) -> Checked:
        """Raises `NoVerdictError` if the target does not start."""
        with ExitStack() as sessions:
            session = self._open(sessions)
            if session is None:
                reason = "the target does not support this contract"
                return unchecked(self._contract, self._target.name, Status.NOT_CHECKED, reason)
            examiner = Examiner(session, Terms(self._contract, session.identity))
            try:
                self._examine(examiner)
                retrial = Retrial(examiner, self._generator, lambda: self._open(sessions))
                checked = self._conclude(examiner.terms, retrial)
                if self._settings.share.is_merged_offline:
                    self._prepare_the_merge(retrial)
                return checked
            except KeyboardInterrupt:
                self.interrupted = True
                return self._conclude(examiner.terms, None)

    def _open(self, sessions: ExitStack) -> Session | None:
        session = self._target.open(self._hello)
        return session and sessions.enter_context(closing(session))

    def _prepare_the_merge(self, retrial: Retrial) -> None:
        curl = getattr(self._target, "curl", lambda *_: None)  # which the transcript keeps too
        for failure in retry_the_plainest(self._tally.failures(), retrial):
            curl(self._contract.entry, failure.case.text)

    def _examine(self, examiner: Examiner) -> None:
        anchors = Anchors(every=self._is_narrow())
        contract = self._contract
        deals = self._settings.share.dealer((self._target.name, contract.name, contract.entry))
        for phase, cases in self._phases():
            chosen = self._selection(cases, examiner)
            mine = (case for case in chosen if deals(case, anchors.choose(case)))
            self._watch(phase, examiner.ask(mine, self._tally, anchors))
        self._watch("repeats", examiner.follow_up(anchors, self._tally))
        if self._control and self.selected and not self._tally.accepted.cases:
            # A refusal proves nothing of a target that would refuse a valid document too.
            for exchange in examiner.ask([self._control], Tally(), Anchors()):
                if exchange.accepted:
                    self._tally.accepted.add(exchange.case)

    def _is_narrow(self) -> bool:
        only = self._settings.only
        return bool(only or self._settings.replay) and not any("*" in wanted for wanted in only)

    def _phases(self) -> Iterator[tuple[str, Iterable[Case]]]:
        settings = self._settings
        if self._corpus:
            cases, stale = self._corpus.cases_for(self._contract)
            warnings = [f"{entry} is stale and was left out: {why}" for entry, why in stale]
            (self.problems if settings.replay else self._notes).extend(warnings)
            yield "corpus", cases
        if settings.replay:
            return
        sweep: Iterable[Case] = self._generator.sweep()
        for check in CHECKS:
            sweep = check.extend(sweep, self._contract, settings.context)
        yield "sweep", sweep
        self._coverage = self._generator.coverage()
        if settings.examples and settings.may_select_random:
            yield "random", self._generator.random(settings.seed, settings.examples)
            self._coverage = self._generator.coverage()  # these may have been cut short too

    def _selection(self, cases: Iterable[Case], examiner: Examiner) -> Iterator[Case]:
        for case in cases:
            if case.expect is Expect.ACCEPT and (
                self._control is None or (self._control.is_recorded and not case.is_recorded)
            ):
                self._control = case
                examiner.spare_context = case.context
            self.waiving.offer(case)
            if self._settings.selects(case.id):
                self.selected += 1
                yield case

    def _watch(self, phase: str, exchanges: Iterable[Exchange]) -> None:
        contract = self._contract
        for count, exchange in enumerate(exchanges):
            self.observer(exchange)
            self.waiving.observe(exchange)
            if count % _PROGRESS_EVERY == 0:
                self._progress(
                    Progress(self._target.name, contract.name, contract.entry, phase, count)
                )

    def _conclude(self, terms: Terms, retrial: Retrial | None) -> Checked:
        tally = self._tally
        groups = self._groups(terms, retrial)
        conclusion = Conclusion(self._target.name, terms, tally, self._settings, self.interrupted)
        conclusion.control = self._control
        if self._coverage and self._control is None:
            conclusion.no_control = self._generator.why_none_is_valid() or _ALL_EITHER
        conclusion.cut_short = bool(self._coverage and self._coverage.cut_short)
        disputed = 0
        for part in self.waiving.parts(groups):
            group = part.group
            if not self._settings.share.is_whole and self.waiving.may_explain(part):
                conclusion.postpone(group)
            elif finding := self._finding(group, terms, retrial):
                conclusion.add(group, self.waiving.show(part, finding))
            else:
                disputed += group.cases
                conclusion.dispute(group)
        self.problems += tally.silences
        notes = [*self._notes]
        notes += [f"{counted(n, 'case')} left out: {why}" for why, n in tally.left_out.items()]
        lacks_context = self._control is not None and self._control.context is None
        if terms.can("rules") and terms.contract.rulebook.needs_context and lacks_context:
            notes.append("the rules need a context, and the contract makes none: give --context")
        if disputed:
            notes.append(
                f"{counted(disputed, 'failing case')} not reported: "
                "a second validator does not agree with the expected answer"
            )
        contract = self._contract
        subject = Subject(
            target=self._target.name,
            contract=contract.name,
            entry=contract.entry,
            identity=terms.identity,
            notes=tuple(notes),
            coverage=self._coverage,
        )
        return Checked(subject, conclusion.results())

    def _groups(self, terms: Terms, retrial: Retrial | None) -> list[Group]:
        return merge(self._tally, terms, retrial, whole=self._settings.is_whole)

    def _finding(self, group: Group, terms: Terms, retrial: Retrial | None) -> Finding | None:
        failure = confirmed(group.failures, terms.contract)
        if failure is None:
            return None
        alone = retrial.fails_alone(failure) if retrial else None
        if retrial and alone:
            failure = confirmed([retrial.shrunk(failure)], terms.contract) or failure
        is_new = not any(each.origin.is_recorded for each in group.failures)
        if self._corpus and self._settings.record and is_new:
            earlier = self._history(failure, retrial) if retrial and alone is False else []
            self._corpus.record(self._contract, group.invariant, failure, self._control, earlier)
        return present(group, failure, terms, self._reproducer, alone=alone is not False)

    def _history(self, failure: Failure, retrial: Retrial) -> list[Case]:
        earlier = history_of(failure, self._tally.accepted.cases, retrial)
        if not earlier:
            self._notes.append(
                f"the record of {failure.origin.id} may pass on replay: "
                "no few earlier documents make it fail again"
            )
        return earlier
