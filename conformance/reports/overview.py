"""A run of many targets and contracts, condensed so that a report says nothing twice."""

from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import NamedTuple, TypeVar

from conformance.generate.coverage import CoverageSummary
from conformance.phrases import first_few
from conformance.reports import wording
from conformance.reports.targets import ability_advice, labels
from conformance.reports.text import brief
from conformance.results import JUDGED, Cause, Result, Run, Status, Subject

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


class MatrixRow(NamedTuple):
    """One target on one entry point."""

    contract: str
    target: str
    cells: dict[str, Result]  # by invariant

    @property
    def cases(self) -> int:
        return wording.cases_sent(self.cells.values())


class ScopedText(NamedTuple):
    """A note, or a reason for not checking, with all that it is about."""

    text: str
    scope: str  # "decimals (verid on my-sdk)"; empty if it is about the whole run
    results: tuple[Result, ...] = ()

    def __str__(self) -> str:
        return f"{self.scope}: {self.text}" if self.scope else self.text


class Overview:
    """What the reports for people share. Its texts are inert."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.causes = run.causes
        self.labels = labels(run)
        self.compares = len(self.labels) > 1

    @cached_property
    def rows(self) -> list[MatrixRow]:
        """The targets of one entry point stand together."""
        return [
            MatrixRow(wording.contract_name(own[0]), target, {str(r.invariant): r for r in own})
            for results in grouped(self.run.results, lambda r: (r.contract, r.entry)).values()
            for target, own in grouped(results, lambda result: result.target).items()
        ]

    @cached_property
    def invariants(self) -> list[str]:
        """Those that apply somewhere. A target that was sent nothing says `not-checked` of all."""
        found = grouped(self.run.results, lambda result: str(result.invariant))
        return [
            name
            for name, results in found.items()
            if {each.status for each in results} - {Status.NOT_CHECKED} != {Status.NOT_APPLICABLE}
        ]

    @cached_property
    def gaps(self) -> list[ScopedText]:
        """What was not checked in full, once for each reason."""
        by_reason = grouped(wording.left_open(self.run), wording.shortfall)
        return [
            ScopedText(reason, self._scope_of_gap(results), tuple(results))
            for reason, results in by_reason.items()
        ]

    @cached_property
    def advice(self) -> list[str]:
        return ability_advice(wording.left_open(self.run))

    @cached_property
    def notes(self) -> list[ScopedText]:
        pairs = ((note, each) for each in self.run.subjects for note in wording.notes(each))
        return [
            ScopedText(note, self._scope([subject for _, subject in own]))
            for note, own in grouped(pairs, lambda pair: pair[0]).items()
        ]

    @cached_property
    def coverages(self) -> list[tuple[str, CoverageSummary]]:
        """Once for each entry point, unless its targets were given different sweeps."""
        pairs = ((wording.contract_name(each), each.coverage) for each in self.run.subjects)
        return [(name, coverage) for name, coverage in dict.fromkeys(pairs) if coverage]

    def description(self, target: str) -> str:
        """What the target says of itself."""
        own = (wording.self_description(s) for s in self.run.subjects if s.target == target)
        return first_few(list(dict.fromkeys(filter(None, own))), 4, " / ")

    def comparison(self, cause: Cause) -> list[tuple[str, str]]:
        """Labelled lines that say which other targets have this cause, and which have not."""
        same = dict.fromkeys(each.target for each in self.causes if each.code == cause.code)
        shown_at = {(at.contract, at.entry, str(at.invariant)) for at in cause.where}
        clear = dict.fromkeys(
            result.target
            for result in (self.run.results if self.compares else ())
            if (result.contract, result.entry, str(result.invariant)) in shown_at
            and result.status in JUDGED
            and result.target not in same
            and self._could_show(cause, result)
        )
        del same[cause.target]
        lines = (("also found in", same), ("not found in", clear))
        return [(words, ", ".join(map(self.labels.__getitem__, of))) for words, of in lines if of]

    def _could_show(self, cause: Cause, result: Result) -> bool:
        """A target that writes nothing back has not been cleared of writing wrongly."""
        can = self._abilities
        return not result.reason or can.get(cause.target, set()) <= can.get(result.target, set())

    @cached_property
    def _abilities(self) -> dict[str, set[str]]:
        return {each.target: set(each.identity.can) for each in self.run.subjects if each.identity}

    def _scope_of_gap(self, results: list[Result]) -> str:
        invariants = brief(", ".join(dict.fromkeys(str(each.invariant) for each in results)))
        scope = self._scope(results)
        return f"{invariants} ({scope})" if scope else invariants

    def _scope(self, parts: Iterable[Result | Subject]) -> str:
        """Names only what sets these apart from the rest of the run."""
        parts = list(parts)
        contracts = list(dict.fromkeys(map(wording.contract_name, parts)))
        targets = list(dict.fromkeys(self.labels[each.target] for each in parts))
        named = []
        if len(contracts) < len(self._contracts):
            named.append(first_few(contracts, 3))
        if len(targets) < len(self.labels):
            named.append(first_few(targets, 6))
        return " on ".join(named)

    @cached_property
    def _contracts(self) -> set[str]:
        return {row.contract for row in self.rows}
