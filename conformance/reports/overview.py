"""A run of many targets and contracts, condensed for the page so that nothing is said twice."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from conformance.case import Invariant
from conformance.reports import wording
from conformance.reports.matrix import Matrix, Row, Split
from conformance.results import Result, Run, Status, Subject

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def labels(run: Run) -> dict[str, str]:
    """What each target calls itself, where that tells it from all the others."""
    claims = {(s.target, s.identity.name) for s in run.subjects if s.identity and s.identity.name}
    targets = dict.fromkeys(result.target for result in run.results)
    uses = Counter([*targets, *(word for claim in claims for word in claim)])
    names = {target: name for target, name in claims if uses[target] == 2 and uses[name] == 1}
    return {target: names.get(target, target) for target in targets}


def rows_by_contract(matrix: Matrix) -> dict[str, list[Row]]:
    return grouped(matrix.rows, lambda row: row.contract)


def applies(row: Row) -> bool:
    """A target that was given no document says `not-checked` even where nothing is promised."""
    statuses = {cell.status for cell in row.cells}
    return statuses - {Status.NOT_CHECKED} != {Status.NOT_APPLICABLE}


def splits(matrices: Iterable[Matrix]) -> dict[Split, list[Row]]:
    pairs = ((split, row) for matrix in matrices for row in matrix.rows for split in row.splits)
    found = grouped(pairs, lambda pair: pair[0])
    return {split: [row for _, row in pairs] for split, pairs in found.items()}


def left_open(run: Run) -> list[list[Result]]:
    """The results that fall short for one reason, together."""
    results = wording.left_open(run)
    return list(grouped(results, lambda each: (each.status, wording.shortfall(each))).values())


def extent(results: list[Result]) -> dict[tuple[str, tuple[Invariant, ...]], list[str]]:
    """The targets, for each contract and set of invariants."""
    subjects = grouped(results, lambda each: (wording.contract_name(each), each.target))
    targets: dict[tuple[str, tuple[Invariant, ...]], list[str]] = {}
    for (contract, target), own in subjects.items():
        targets.setdefault((contract, tuple(each.invariant for each in own)), []).append(target)
    return targets


def shared_notes(subjects: list[Subject]) -> list[str]:
    notes = [wording.notes(subject) for subject in subjects if subject.identity]
    return [note for note in notes[0] if all(note in own for own in notes)] if notes else []
