"""The audition of a deployed endpoint, which may want real data and cannot be restarted."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import chain, islice

from msgspec.structs import replace

from conformance.case import Case
from conformance.clusters import by_key
from conformance.engine.audition import Audition
from conformance.engine.examiner import Examiner
from conformance.engine.statuses import unchecked
from conformance.errors import NoVerdictError
from conformance.generate.cases import Generator
from conformance.generate.labels import relabelled
from conformance.invariants.check import Failure, Symptom
from conformance.invariants.terms import Terms
from conformance.reports.text import counted
from conformance.results import Checked, Finding, Status
from conformance.schema.verdict import Expect
from conformance.targets.base import Session
from conformance.targets.http.target import HttpTarget
from conformance.triage.group import Group, grouped, with_its_like
from conformance.triage.retrial import Retrial

_MOST_CRASH_FINDINGS = 4  # for one status
_CONTROLS = 60
_PLACES_NAMED = 20
_MAY_WANT_DATA = " If the endpoint wants a real value there, give one with --set or --context."


class EndpointAudition(Audition):
    _target: HttpTarget

    def hold(self) -> Checked:
        try:
            checked = super().hold()
        except NoVerdictError as error:
            self.problems.append(str(error))
            reason = "no valid document was accepted"
            return unchecked(self._contract, self._target.name, Status.ERROR, reason)
        if self.interrupted:
            self._target.client.pace.stop("the run was cut short")  # workers may be waiting
        if self._tally.unanswered:
            self.problems.append(self._untested())
        return checked

    def _open(self, sessions: ExitStack) -> Session:
        self._session = self._target.open(self._hello, self._controls())
        return sessions.enter_context(closing(self._session))

    def _controls(self) -> Iterator[str]:
        """From a generator of their own, which leaves the coverage of the sweep alone."""
        generator = Generator(self._contract, self._settings.context)
        recorded = self._corpus.cases_for(self._contract)[0] if self._corpus else []
        cases = chain(
            [each for each in recorded if self._settings.replay and _is_valid(each)][:1],
            islice(filter(_is_valid, islice(generator.sweep(), _CONTROLS)), 1),
            generator.random(0, _CONTROLS, valid_only=True, hypothesis=False),
        )
        return (case.text for case in cases if _is_valid(case))

    def _selection(self, cases: Iterable[Case], examiner: Examiner) -> Iterator[Case]:
        for case in super()._selection(map(self._in_context, cases), examiner):
            if case.expect is Expect.REJECT and self._suits_another_entry(case):
                self._tally.left_out["another entry point allows them at the same URL"] += 1
            else:
                yield case

    def _suits_another_entry(self, case: Case) -> bool:
        """One URL may take every entry point of a contract, and then cannot tell which is meant."""
        contract = self._contract
        return any(
            entry.oracle.label(case.text).expect is not Expect.REJECT
            for entry in self._settings.entries
            if entry.name == contract.name and entry.entry != contract.entry
        )

    def _in_context(self, case: Case) -> Case:
        """A recorded case was fitted to a context that the deployment need not share."""
        context = self._settings.context
        if context is None or not (case.is_recorded and _is_valid(case)):
            return case
        return relabelled(self._contract, replace(case, context=context), case.text)

    def _groups(self, terms: Terms, retrial: Retrial | None) -> list[Group]:
        return [part for group in super()._groups(terms, retrial) for part in _apart(group)]

    def _finding(self, group: Group, terms: Terms, retrial: Retrial | None) -> Finding | None:
        finding = super()._finding(group, terms, retrial)
        if finding is None:
            return None
        advice = _MAY_WANT_DATA if group.failures[0].symptom is Symptom.REFUSED else ""
        curl = self._target.curl(self._contract.entry, finding.text)
        return replace(finding, curl=curl, hint=finding.hint + advice)

    def _untested(self) -> str:
        missed = self._tally.missed
        places = [f"{place or 'the document'} ({count:,})" for place, count in missed.items()]
        rest = len(places) - _PLACES_NAMED
        named = ", ".join(places[:_PLACES_NAMED]) + (f" and {rest:,} more places" * (rest > 0))
        name = self._contract.name + self._contract.entry.removesuffix("#")
        return f"not tested on {name}: {counted(missed.total(), 'case')}, at {named}"


def _is_valid(case: Case) -> bool:
    return case.expect is Expect.ACCEPT


def _apart(group: Group) -> list[Group]:
    """A bare 500 does not say what went wrong, so each kind of cause is shown."""
    if any(failure.symptom is not Symptom.CRASHED for failure in group.failures):
        return [group]
    swept = [failure for failure in group.failures if not failure.origin.is_random]
    kinds: list[list[Failure]] = by_key(swept, lambda failure: failure.case.mistake.name)
    if not 0 < len(kinds) <= _MOST_CRASH_FINDINGS:
        return [with_its_like(group)]
    kinds[0] += [failure for failure in group.failures if failure.origin.is_random]
    parts = [grouped(kind) for kind in kinds]
    for part in parts:
        subject = part.failures[0].case.mistake.subject
        part.cause = replace(part.cause, message=f"{part.cause.message}, on {subject}")
    return parts
