"""The results of a run as a table of invariants by target."""

from msgspec import Struct

from conformance.case import Invariant
from conformance.reports.wording import contract_name
from conformance.results import JUDGED, Result, Run


class Split(Struct, frozen=True):
    """A mistake that was found in some targets, and not in others that were judged."""

    message: str
    found_in: tuple[str, ...]
    not_found_in: tuple[str, ...]


class Row(Struct, frozen=True):
    contract: str
    invariant: Invariant
    cells: tuple[Result, ...]  # one for each target

    @property
    def splits(self) -> list[Split]:
        judged = [cell for cell in self.cells if cell.status in JUDGED]
        found = {cell.target: [finding.message for finding in cell.findings] for cell in judged}
        splits = []
        for message in dict.fromkeys(m for messages in found.values() for m in messages):
            guilty = tuple(target for target in found if message in found[target])
            if others := tuple(target for target in found if target not in guilty):
                splits.append(Split(message, guilty, others))
        return splits


class Matrix(Struct, frozen=True):
    targets: tuple[str, ...]
    rows: tuple[Row, ...]


def matrices_of(run: Run) -> list[Matrix]:
    """One table for each set of targets that share contracts, so that none has an empty cell."""
    rows: dict[tuple[str, Invariant], list[Result]] = {}
    for result in run.results:
        rows.setdefault((contract_name(result), result.invariant), []).append(result)
    tables: dict[tuple[str, ...], list[Row]] = {}
    for (contract, invariant), cells in rows.items():
        targets = tuple(cell.target for cell in cells)
        tables.setdefault(targets, []).append(Row(contract, invariant, tuple(cells)))
    return [Matrix(targets, tuple(table)) for targets, table in tables.items()]
