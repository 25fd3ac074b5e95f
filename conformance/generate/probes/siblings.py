"""A near miss under each value of a sibling flag: a check that is skipped in one mode."""

from collections.abc import Iterator
from itertools import islice

from conformance.document.values import Json, type_of
from conformance.generate import mistakes
from conformance.generate.frame import Frame
from conformance.generate.probes.probe import PROSE, Probe
from conformance.generate.site import Site, Way
from conformance.solve.atoms import IS, equal_to, holding
from conformance.solve.formula import FALSE, TRUE, both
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
        if frame := _edited(way, site.base.value, {name: value}, bad) or _solved(
            way, name, value, bad
        ):
            yield Probe(
                f"invalid-in-mode-{number}", mistakes.IN_ONE_MODE, bad, frame=frame, beside=name
            )


def _edited(way: Way, good: Json, flag: dict[str, Json], bad: Json) -> Frame | None:
    """Most flags can simply be set. Solving for each would cost as much again as all the rest."""
    outer = way.parent.base
    if not (isinstance(outer, Frame) and isinstance(outer.value, dict) and way.step is not None):
        return None
    valid, spoilt = ({**outer.value, **flag, way.step: each} for each in (good, bad))
    is_valid = way.parent.valid.holds(valid, True) and outer.context.holds(valid)
    if not (is_valid and way.around.holds(spoilt) and outer.context.holds(spoilt)):
        return None
    verdict = TRUE if outer.verdict.holds(spoilt) else FALSE
    return Frame(outer.holding(valid).document, (*outer.steps, way.step), bad, TRUE, verdict)


def _solved(way: Way, name: str, value: Json, bad: Json) -> Frame | None:
    assert way.step is not None
    goal = both(way.parent.valid, holding(name, equal_to(value)), holding(way.step, TRUE))
    if not isinstance(outer := way.parent.reach(goal), Frame):
        return None
    frame = outer.enter(way.step, way.around)
    return frame if frame.context.holds(bad) else None  # or it would be moved away from the flag
