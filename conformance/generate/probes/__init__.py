"""What to try at each site. A family of probes is one file, and one line here."""

from collections.abc import Iterator

from conformance.generate.probes import (
    arrays,
    contents,
    logic,
    numbers,
    objects,
    siblings,
    strings,
    text,
    values,
)
from conformance.generate.probes.probe import Probe
from conformance.generate.site import Site

_FAMILIES = (values, numbers, strings, arrays, objects, contents, logic, siblings, text)


def probes(site: Site) -> Iterator[Probe]:
    for family in _FAMILIES:
        yield from family.probes(site)
