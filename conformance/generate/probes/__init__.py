"""What to try at each site. A family of probes is one file, and one line here."""

from collections.abc import Iterator
from itertools import islice

from conformance.contracts.contract import Contract
from conformance.generate.probes import (
    arrays,
    contents,
    equality,
    free,
    logic,
    names,
    numbers,
    objects,
    roles,
    shortcuts,
    siblings,
    strings,
    syntax,
    text,
    values,
    widths,
    writers,
)
from conformance.generate.probes.probe import Probe
from conformance.generate.site import Site
from conformance.schema.keywords import BOUNDS

_SIZES = tuple(end + noun for end in ("min", "max") for noun in ("Length", "Items", "Properties"))
# Each family that the schema suggests, with the keywords that it is likely to break alone.
_OF_THE_SCHEMA = {
    values: ("type", "enum", "const", *_SIZES),
    numbers: ("type", "multipleOf", *BOUNDS),
    strings: ("enum", "const", "pattern"),
    arrays: ("uniqueItems", "contains", "minContains", "maxContains"),
    objects: ("required", "additionalProperties", "unevaluatedProperties", "propertyNames"),
    contents: (),
    logic: (),
    siblings: (),
    text: (),
}
_OF_RUNTIMES = (widths, names, equality, free, syntax)


def keyword_probes(site: Site) -> Iterator[tuple[tuple[str, ...], Iterator[Probe]]]:
    return ((keywords, family.probes(site)) for family, keywords in _OF_THE_SCHEMA.items())


def schema_probes(site: Site) -> Iterator[Probe]:
    for family in _OF_THE_SCHEMA:
        yield from family.probes(site)


def runtime_probes(site: Site) -> Iterator[Probe]:
    for family in _OF_RUNTIMES:
        yield from family.probes(site)


def promise_probes(site: Site, contract: Contract, *, in_full: bool) -> Iterator[Probe]:
    """Every place of a role gets a few, or its invariant would have no case."""
    yield from islice(roles.probes(site, contract.role_map), None if in_full else 2)
    if in_full:
        yield from writers.probes(site)
        yield from shortcuts.probes(site)
