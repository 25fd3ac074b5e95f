"""Where the cells of the page's tables lead."""

from functools import cached_property
from urllib.parse import urlencode

from conformance.case import Invariant
from conformance.reports.overview import Overview, grouped
from conformance.reports.requirements import failed_shoulds
from conformance.reports.text import brief
from conformance.results import Cause, Finding, Occurrence, Requirement, Result, Status


class Links:
    """A link to causes is a set of filters. Without scripts, it is the id of the first finding."""

    def __init__(self, overview: Overview) -> None:
        self._overview = overview
        self._requirements = overview.run.requirements
        self._gaps = {
            id(result): f"gap-{number}"
            for number, gap in enumerate(overview.gaps, 1)
            for result in gap.results
        }
        self._placed: set[str] = set()

    def to_gap(self, result: Result) -> str:
        return self._gaps.get(id(result), "")

    def to_causes(self, result: Result) -> str:
        return self._of_cell(result.target, result) if result.findings else ""

    def from_requirement(self, cell: Requirement) -> str:
        if cell in self._shoulds:
            return f"should-{self._shoulds.index(cell) + 1}"
        if cell.status in (Status.FAIL, Status.WAIVED):
            link = self._of_requirement(cell)
            return link if link in self._leading_somewhere else ""
        invariant = Invariant.RULES if cell.is_rule else cell.id
        results = self._results.get((cell.target, cell.contract, invariant), ())
        return next(filter(None, map(self.to_gap, results)), "") if cell.reason else ""

    def broken_by(self, target: str, at: Occurrence, finding: Finding) -> list[Requirement]:
        return [
            each
            for contract in (at.contract, "")
            for each in self._failed.get((target, contract), ())
            if (each.source == finding.source if each.is_rule else each.id == at.invariant)
        ]

    def name(self, requirement: Requirement) -> str:
        """In the filter. Contracts may share an id, and all have the same invariants."""
        has_several = len(self._overview.tables) > 1
        return brief(f"{requirement.contract} {requirement.id}" if has_several else requirement.id)

    def anchors(self, cause: Cause, at: Occurrence, finding: Finding) -> list[str]:
        """Those that no earlier finding has taken."""
        requirements = map(self._of_requirement, self.broken_by(cause.target, at, finding))
        links = dict.fromkeys((self._of_cell(cause.target, at), *requirements))
        new = [link for link in links if link not in self._placed]
        self._placed.update(new)
        return new

    def _of_cell(self, target: str, at: Result | Occurrence) -> str:
        label, contract = self._overview.labels[target], self._overview.name(at)
        return urlencode({"invariant": at.invariant, "contract": contract, "target": label})

    def _of_requirement(self, cell: Requirement) -> str:
        label = self._overview.labels[cell.target]
        return urlencode({"requirement": self.name(cell), "target": label})

    @cached_property
    def _leading_somewhere(self) -> set[str]:
        return {
            self._of_requirement(each)
            for cause in self._overview.causes
            for at, finding in zip(cause.where, cause.findings, strict=True)
            for each in self.broken_by(cause.target, at, finding)
        }

    @cached_property
    def _shoulds(self) -> list[Requirement]:
        return failed_shoulds(self._requirements)

    @cached_property
    def _failed(self) -> dict[tuple[str, str], list[Requirement]]:
        failed = (
            each for each in self._requirements if each.status in (Status.FAIL, Status.WAIVED)
        )
        return grouped(failed, lambda each: (each.target, each.contract))

    @cached_property
    def _results(self) -> dict[tuple[str, str, str], list[Result]]:
        results = self._overview.run.results
        return grouped(results, lambda each: (each.target, each.contract, each.invariant))
