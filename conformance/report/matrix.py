"""The results of a run as a table of invariants by target."""

from dataclasses import dataclass

from conformance.case import Invariant
from conformance.report.wording import contract_name
from conformance.results import Result, Run, Status

_JUDGED = (Status.PASS, Status.PARTIAL, Status.FAIL, Status.WAIVED)


@dataclass(frozen=True)
class Split:
    """A mistake that some targets make, and for which others were checked in vain."""

    message: str
    found_in: tuple[str, ...]
    not_found_in: tuple[str, ...]


@dataclass(frozen=True)
class Row:
    contract: str
    invariant: Invariant
    cells: tuple[Result | None, ...]  # one for each target

    @property
    def splits(self) -> list[Split]:
        judged = [cell for cell in self.cells if cell and cell.status in _JUDGED]
        found = {cell.target: [finding.message for finding in cell.findings] for cell in judged}
        splits = []
        for message in dict.fromkeys(m for messages in found.values() for m in messages):
            guilty = tuple(target for target in found if message in found[target])
            if others := tuple(target for target in found if target not in guilty):
                splits.append(Split(message, guilty, others))
        return splits

    @property
    def differs(self) -> bool:
        return len({cell.status for cell in self.cells if cell}) > 1 or bool(self.splits)


@dataclass(frozen=True)
class Matrix:
    targets: tuple[str, ...]
    rows: tuple[Row, ...]


def matrix_of(run: Run) -> Matrix:
    targets = tuple(dict.fromkeys(result.target for result in run.results))
    rows: dict[tuple[str, str, Invariant], dict[str, Result]] = {}
    for result in run.results:
        key = (result.contract, result.entry, result.invariant)
        rows.setdefault(key, {})[result.target] = result
    return Matrix(targets, tuple(_row(cells, targets) for cells in rows.values()))


def _row(cells: dict[str, Result], targets: tuple[str, ...]) -> Row:
    first = next(iter(cells.values()))
    return Row(contract_name(first), first.invariant, tuple(map(cells.get, targets)))


def matrices_of(run: Run) -> list[Matrix]:
    """One table for each set of targets that share contracts, so that none is mostly empty."""
    whole = matrix_of(run)
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row in whole.rows:
        cells = tuple(cell for cell in row.cells if cell)
        targets = tuple(cell.target for cell in cells)
        groups.setdefault(targets, []).append(Row(row.contract, row.invariant, cells))
    return [Matrix(targets, tuple(rows)) for targets, rows in groups.items()]
