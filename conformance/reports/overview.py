"""A run of many targets and contracts, condensed so that a report says nothing twice."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from conformance.document.pointer import names_in
from conformance.generate.coverage import CoverageSummary
from conformance.phrases import first_few
from conformance.reports import wording
from conformance.reports.remedies import remedies
from conformance.reports.requirements import Table, Total, failed_shoulds, tables_of, total_of
from conformance.reports.targets import ability_advice, labels
from conformance.reports.text import brief, counted
from conformance.results import (
    JUDGED,
    Cause,
    Disagreement,
    Occurrence,
    Result,
    Run,
    Status,
    Subject,
)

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
    places: tuple[str, ...] = ()  # of the schema, where the text only counts them

    def __str__(self) -> str:
        return f"{self.scope}: {self.text}" if self.scope else self.text


class Overview:
    """What the reports for people share. Its texts are inert."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.causes = run.causes
        self.labels = labels(run)
        self.compares = len(self.labels) > 1
        self._names = _entry_names(run)

    def name(self, of: Result | Subject | Occurrence | Disagreement) -> str:
        return self._names.get((of.contract, of.entry)) or wording.contract_name(of)

    def explanation(self, cause: Cause, limit: int = 400) -> list[str]:
        """A cause as lines of plain text, less its headline."""
        more = (*self._reach(cause), *self.comparison(cause))
        first, *rest = wording.explanation(cause.findings[0], limit, more)
        return [f"{self.name(cause.where[0])}  {first}", *rest]

    def _reach(self, cause: Cause) -> Iterator[tuple[str, str]]:
        _, *entries = dict.fromkeys(map(self.name, cause.where))
        if entries:
            yield "also in", first_few(entries, wording.FEW)
        else:
            yield from wording.places_line(cause.findings)
        broken = dict.fromkeys(str(at.invariant) for at in cause.where)
        if others := [name for name in broken if name != cause.invariant]:
            yield "also breaks", ", ".join(others)

    @cached_property
    def rows(self) -> list[MatrixRow]:
        """The targets of one entry point stand together."""
        return [
            MatrixRow(self.name(own[0]), target, {str(r.invariant): r for r in own})
            for results in grouped(self.run.results, lambda r: (r.contract, r.entry)).values()
            for target, own in grouped(results, lambda result: result.target).items()
        ]

    @cached_property
    def invariants(self) -> list[str]:
        """Those that apply somewhere. A target that was sent nothing says `not-checked` of all."""
        skipped, rest = wording.split_skipped(self.run.results)
        apply = {each.invariant for each in rest or skipped if each.status != Status.NOT_APPLICABLE}
        return list(
            dict.fromkeys(str(r.invariant) for r in self.run.results if r.invariant in apply)
        )

    @cached_property
    def gaps(self) -> list[ScopedText]:
        """What was not checked in full, once for each reason."""
        skipped, rest = map(wording.left_open, wording.split_skipped(self.run.results))
        gaps = []
        for alike in grouped(skipped, _general_reason).values():
            reasons = set(map(wording.shortfall, alike))
            reason = reasons.pop() if len(reasons) == 1 else _general_reason(alike[0])
            gaps.append(ScopedText(reason, self._scope(alike, self._everywhere), tuple(alike)))
        for reason, alike in grouped(rest, wording.shortfall).items():
            invariants = ", ".join(dict.fromkeys(str(each.invariant) for each in alike))
            scope = self._scope(alike, self._checked)
            about = f"{invariants} ({scope})" if scope else invariants
            gaps.append(ScopedText(reason, about, tuple(alike)))
        return gaps

    def remedies(self, gap: ScopedText) -> list[str]:
        first = gap.results[0]
        subject = self._subjects.get((first.target, first.contract, first.entry))
        has_greeted = not subject or subject.identity or subject.is_operation
        is_sent_nothing = id(first) in self._skipped
        return remedies(gap.results, is_unsupported=is_sent_nothing and not has_greeted)

    @cached_property
    def _skipped(self) -> set[int]:
        return set(map(id, wording.split_skipped(self.run.results)[0]))

    @cached_property
    def _subjects(self) -> dict[tuple[str, str, str], Subject]:
        return {(each.target, each.contract, each.entry): each for each in self.run.subjects}

    @cached_property
    def tables(self) -> list[Table]:
        return tables_of(self.run.requirements)

    def total(self, target: str) -> Total:
        """Over all the contracts that it was run on."""
        return total_of(target, self.tables)

    @cached_property
    def unmet(self) -> list[ScopedText]:
        """Each `should` that a target fails."""
        return [
            ScopedText(wording.unmet(each), self.labels[each.target] if self.compares else "")
            for each in failed_shoulds(self.run.requirements)
        ]

    @cached_property
    def advice(self) -> list[str]:
        return ability_advice(wording.left_open(self.run.results))

    @cached_property
    def notes(self) -> list[ScopedText]:
        """Those about the whole run come first. Those on one inferred role are one."""
        notes = [ScopedText(brief(note, 1_000), "") for note in dict.fromkeys(self.run.notes)]
        inferred = {brief(role.note, 1_000): role for s in self.run.subjects for role in s.inferred}

        def kind(pair: tuple[str, Subject]) -> Hashable:
            role = inferred.get(pair[0])
            return (role.role, role.source) if role else pair[0]

        pairs = [(note, each) for each in self.run.subjects for note in wording.notes(each)]
        for alike in grouped(pairs, kind).values():
            texts = dict.fromkeys(note for note, _ in alike)
            if len(texts) > 2:
                roles = [inferred[text] for text in texts]
                places = dict.fromkeys(brief(place) for role in roles for place in role.places)
                text = brief(roles[0].said_of(counted(len(places), "place")))
                notes.append(ScopedText(text, "", places=tuple(places)))
                continue
            for text in texts:
                subjects = [subject for note, subject in alike if note == text]
                notes.append(ScopedText(text, self._scope(subjects, self._checked)))
        return notes

    @cached_property
    def coverages(self) -> list[tuple[str, CoverageSummary]]:
        """Once for each entry point, unless its targets were given different sweeps."""
        pairs = ((self.name(each), each.coverage) for each in self.run.subjects)
        return [(name, coverage) for name, coverage in dict.fromkeys(pairs) if coverage]

    def description(self, target: str) -> str:
        """What the target says of itself."""
        subjects = [each for each in self.run.subjects if each.target == target and each.identity]
        has_one_name = len({each.identity.name for each in subjects if each.identity}) == 1
        own = (wording.self_description(each, with_name=has_one_name) for each in subjects)
        return first_few(list(dict.fromkeys(own)), 4, " / ")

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

    def _scope(self, parts: Sequence[Result | Subject], usual: set[str]) -> str:
        """Names only what sets these apart from the rest of the run."""
        entries = list(dict.fromkeys(map(self.name, parts)))
        targets = list(dict.fromkeys(self.labels[each.target] for each in parts))
        named = []
        if set(entries) != usual and set(entries) != self._everywhere:
            named.append(first_few(entries, wording.FEW))
        if len(targets) < len(self.labels):
            named.append(first_few(targets, wording.FEW))
        return " on ".join(named)

    @cached_property
    def _everywhere(self) -> set[str]:
        return set(self._names.values())

    @cached_property
    def _checked(self) -> set[str]:
        return set(map(self.name, wording.split_skipped(self.run.results)[1]))


def _entry_names(run: Run) -> dict[tuple[str, str], str]:
    """`velox Request`; or `Request` in a run on the definitions of one file."""
    entries = {(each.contract, each.entry): each for each in run.results}
    is_one_file = len({contract for contract, _ in entries}) == 1 and len(entries) > 1
    is_one_file &= all(entry != "#" for _, entry in entries)
    short = {
        (contract, entry): brief(" ".join([contract] * (not is_one_file) + _last_step(entry)))
        for contract, entry in entries
    }
    uses = Counter(short.values())
    return {
        key: name if uses[name] == 1 else wording.contract_name(entries[key])
        for key, name in short.items()
    }


def _last_step(entry: str) -> list[str]:
    return list(names_in(entry)[-1:])


def _general_reason(result: Result) -> str:
    """Alike for "the module has no Tool" and "the module has no Task"."""
    reason = wording.shortfall(result)
    for name in filter(None, _last_step(result.entry)):
        reason = re.sub(rf"\b{re.escape(name)}\b", "{entry}", reason)
    return reason
