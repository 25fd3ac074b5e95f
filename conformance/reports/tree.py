"""The places of a schema as a tree, each with the keywords that the sweep met there."""

from collections.abc import Collection
from dataclasses import dataclass, field

from conformance.generate.coverage import CoverageSummary, KeywordPlace

_DEEPEST = 24  # steps beyond this are drawn as one


@dataclass
class Branch:
    name: str | None  # None at the root
    keywords: list[KeywordPlace] = field(default_factory=list)
    children: dict[str, "Branch"] = field(default_factory=dict)
    has_finding: bool = False
    leads_to_finding: bool = False
    total: int = 0  # keyword places here and below
    met: int = 0


def tree_of(coverage: CoverageSummary, faulted: Collection[str]) -> Branch:
    root = Branch(None)
    for keyword in coverage.places:
        path = [root]
        for name in keyword.place.removeprefix("/").split("/", _DEEPEST) if keyword.place else ():
            path.append(path[-1].children.setdefault(name, Branch(name)))
        path[-1].keywords.append(keyword)
        path[-1].has_finding = keyword.place in faulted
        for branch in path:
            branch.total += 1
            branch.met += keyword.gap is None
            branch.leads_to_finding |= path[-1].has_finding
    return root
