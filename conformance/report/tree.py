"""The places of a schema as a tree, each with the keywords that the sweep met there."""

from dataclasses import dataclass, field

from conformance.generate.coverage import CoverageSummary, KeywordPlace

_DEEPEST = 24  # steps beyond this are drawn as one


@dataclass
class Branch:
    name: str
    place: str
    keywords: list[KeywordPlace] = field(default_factory=list)
    children: dict[str, "Branch"] = field(default_factory=dict)
    total: int = 0  # keyword places here and below
    met: int = 0


def tree_of(coverage: CoverageSummary) -> Branch:
    root = Branch("", "")
    for keyword in coverage.places:
        path = [root]
        steps = keyword.place.removeprefix("/").split("/", _DEEPEST) if keyword.place else []
        for name in steps:
            parent = path[-1]
            path.append(parent.children.setdefault(name, Branch(name, f"{parent.place}/{name}")))
        path[-1].keywords.append(keyword)
        for branch in path:
            branch.total += 1
            branch.met += keyword.gap is None
    return root
