"""Probes for unions and conditions. Each branch is also a site of its own."""

from collections.abc import Iterator

from conformance.generate import mistakes
from conformance.generate.probes.probe import Probe
from conformance.generate.site import Site
from conformance.solve.formula import Conditional, ExactlyOne, both

_PAIRED = 30  # branches; past that, proving that no two overlap costs more than it finds


def probes(site: Site) -> Iterator[Probe]:
    for clause in site.keyword("anyOf", "oneOf"):
        union = clause.node.any_of if clause.keyword == "anyOf" else clause.node.one_of
        if len(union) <= _PAIRED:
            several = ExactlyOne(tuple(map(site.logic.formula, union))).several()
            goal = both(site.without(clause), several)
            yield Probe("several-branches", mistakes.OVERLAP, goal=goal)
    for clause in site.keyword("if"):
        assert isinstance(clause.formula, Conditional)
        met = clause.formula.condition
        yield Probe("condition-met", mistakes.PLAIN, goal=both(site.valid, met))
        yield Probe("condition-unmet", mistakes.PLAIN, goal=both(site.valid, met.opposite))
