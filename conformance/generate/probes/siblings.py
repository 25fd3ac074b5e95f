"""A near miss under each value of a sibling flag: a check that is skipped in one mode."""

from collections.abc import Iterator
from itertools import islice

from conformance.document.values import type_of
from conformance.generate import mistakes
from conformance.generate.frame import Frame
from conformance.generate.probes.probe import PROSE, Probe
from conformance.generate.site import Site
from conformance.solve.atoms import IS, equal_to, holding
from conformance.solve.formula import TRUE, both
from conformance.solve.search import found

_MODES = 8  # for each member; a settings file may have hundreds of flags


def probes(site: Site) -> Iterator[Probe]:
    way = site.way
    if not (way and isinstance(way.step, str) and isinstance(site.base, Frame)):
        return
    kind = type_of(site.base.value)
    if kind not in ("string", "number"):
        return
    bad = site.logic.solve(both(site.valid.opposite, IS[kind]))
    if not found(bad):
        return
    if kind == "string" and not site.valid.holds(PROSE):
        bad = PROSE
    modes = (mode for mode in way.parent.modes if mode[0] != way.step)
    for number, (name, value) in enumerate(islice(modes, _MODES)):
        goal = both(way.parent.valid, holding(name, equal_to(value)), holding(way.step, TRUE))
        if isinstance(outer := way.parent.reach(goal), Frame):
            frame = outer.enter(way.step, way.around)
            if not frame.context.holds(bad):  # it would be moved to a document without the flag
                continue
            yield Probe(
                f"invalid-in-mode-{number}", mistakes.IN_ONE_MODE, bad, frame=frame, beside=name
            )
