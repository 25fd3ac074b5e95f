"""Requirements as tables: a row for each, a column for each target, and each target's total."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from conformance.clusters import by_key
from conformance.results import Requirement, Status

TITLE = "Requirements"
_LAST = ("invariants",)
_NOT_PASSED = {
    Status.FAIL: "failed",
    Status.ERROR: "with no verdict",
    Status.WAIVED: "waived",
    Status.PARTIAL: "in part",
    Status.NOT_CHECKED: "not checked",
}


class Row(NamedTuple):
    about: Requirement  # as the first target has it
    cells: dict[str, Requirement]  # by target

    def status(self, target: str) -> Status:
        """A report that leaves a requirement out has not passed it."""
        return self.cells[target].status if target in self.cells else Status.NOT_CHECKED


class Total(NamedTuple):
    counts: Counter[Status]
    fails_a_must: bool

    @property
    def short(self) -> str:
        return f"{self.counts[Status.PASS]} of {self.counts.total()} passed"

    def __str__(self) -> str:
        rest = (f"{self.counts[s]} {words}" for s, words in _NOT_PASSED.items() if self.counts[s])
        return ", ".join((self.short, *rest))

    @property
    def status(self) -> Status:
        """A failed `should` leaves a target short of a full pass, and no more."""
        if self.fails_a_must or self.counts[Status.ERROR]:
            return Status.FAIL if self.fails_a_must else Status.ERROR
        if self.counts.total() == self.counts[Status.NOT_CHECKED]:
            return Status.NOT_CHECKED
        return Status.PASS if self.counts.total() == self.counts[Status.PASS] else Status.PARTIAL


class Table(NamedTuple):
    contract: str
    targets: list[str]
    rows: list[Row]

    def total(self, target: str) -> Total:
        return total_of(target, [self])


def tables_of(requirements: Iterable[Requirement]) -> list[Table]:
    """One for each contract, without what applies to none of the targets that were sent cases."""
    tables = []
    for own in by_key(requirements, lambda each: each.contract):
        targets = list(dict.fromkeys(each.target for each in own))
        tried = {each.target for each in own if each.cases} or set(targets)
        rows = [
            Row(alike[0], {each.target: each for each in alike})
            for alike in by_key(own, lambda each: (each.is_rule, each.id))
            if any(r.target in tried and r.status is not Status.NOT_APPLICABLE for r in alike)
        ]
        rows.sort(key=lambda row: in_order(row.about.id) if row.about.is_rule else _LAST)
        tables += [Table(own[0].contract, targets, rows)] if rows else []
    return tables


def in_order(name: str) -> tuple[str, ...]:
    """A key by which LIC-9 comes before LIC-10."""
    return "", re.sub("[0-9]+", lambda digits: digits[0].zfill(12), name)


def total_of(target: str, tables: Iterable[Table]) -> Total:
    rows = [row for table in tables if target in table.targets for row in table.rows]
    counts = Counter(row.status(target) for row in rows)
    del counts[Status.NOT_APPLICABLE]
    failed = (row.cells[target] for row in rows if row.status(target) is Status.FAIL)
    return Total(counts, any(each.level == "must" for each in failed))


def failed_shoulds(requirements: Iterable[Requirement]) -> list[Requirement]:
    """They have no cause to stand under, as they fail no run."""
    return [r for r in requirements if r.level == "should" and r.status is Status.FAIL]
