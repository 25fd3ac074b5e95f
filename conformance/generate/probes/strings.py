"""Probes for strings: what `generate.strings` derives from the constraints at a site."""

from collections.abc import Iterator

from conformance.case import Role
from conformance.generate import mistakes
from conformance.generate.probes.probe import PROSE, Probe
from conformance.generate.site import Site
from conformance.generate.strings.place import StringPlace
from conformance.generate.strings.probes import string_probes
from conformance.generate.strings.texts import FORMS
from conformance.solve.atoms import Among, Formatted, Matches
from conformance.solve.conjunction import Conjunction


def probes(site: Site) -> Iterator[Probe]:
    if site.is_branch and "string" not in site.kinds_in_mind:
        return
    frame = site.sample("string")
    conjunction = Conjunction("string").extended(site.valid)
    if not frame or not conjunction:
        return
    low, high = conjunction.sizes()
    listed = (value for atom in conjunction.each(Among) for value in atom.values.listed)
    for probe in string_probes(
        frame.value,
        patterns=tuple(atom.pattern for atom in conjunction.each(Matches) if atom.wanted),
        min_length=low,
        max_length=high,
        formats=tuple(atom.name for atom in conjunction.each(Formatted)),
        role=site.role,
        words=tuple(dict.fromkeys(value for value in listed if isinstance(value, str))),
    ):
        yield Probe(probe.kind, probe.mistake, probe.text, frame=frame)
    if site.role is Role.VERSION and site.way and site.way.parent.rivals:
        yield Probe("prose-for-tag", mistakes.UNLISTED, PROSE, frame=frame, is_channel=True)


def place_of(site: Site) -> StringPlace | None:
    """What the site demands of a string. None where it takes only listed ones."""
    conjunction = Conjunction("string").extended(site.valid)
    if not conjunction or conjunction.each(Among):
        return None
    patterns = tuple(atom.pattern for atom in conjunction.each(Matches) if atom.wanted)
    formats = tuple(atom.name for atom in conjunction.each(Formatted) if atom.name in FORMS)
    return StringPlace(patterns, *conjunction.sizes(), formats)
