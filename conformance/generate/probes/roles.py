"""Probes that a role adds to those of the keywords at its place."""

from collections.abc import Iterator
from decimal import Decimal

from conformance.case import Invariant, Role
from conformance.contracts.roles import Roles
from conformance.generate import mistakes
from conformance.generate.probes.probe import Probe
from conformance.generate.probes.strings import place_of
from conformance.generate.site import Site
from conformance.generate.strings.decimals import decimal_probes, long_amounts
from conformance.generate.strings.identifiers import key_probes


def probes(site: Site, roles: Roles) -> Iterator[Probe]:
    assigned = roles.among(site.nodes)
    if not (assigned and (frame := site.sample("string")) and (place := place_of(site))):
        return
    if assigned.role is Role.IDENTIFIER and not assigned.is_defining:
        for each in key_probes(place, frame.value):
            invariant = Invariant.IDENTIFIERS
            yield Probe(each.kind, each.mistake, each.text, frame=frame, invariant=invariant)
    elif assigned.role is Role.DECIMAL:
        invariant, unit = Invariant.DECIMALS, assigned.unit
        examples = roles.must_accept(site.nodes) or ()
        if not (assigned.is_defining or site.valid.holds(number := Decimal("12.5"))):
            yield Probe("json-number", mistakes.COERCION, number, invariant=invariant)
        for index, text in enumerate(examples, 1):
            yield Probe(f"example-{index}", mistakes.PLAIN, text, frame=frame, invariant=invariant)
        place = place.in_unit(unit)
        more = () if assigned.is_defining and not any(unit) else decimal_probes(place, "1")
        for each in (*more, *long_amounts(place, examples)):
            text = each.text.join(unit)
            yield Probe(each.kind, each.mistake, text, frame=frame, invariant=invariant)
