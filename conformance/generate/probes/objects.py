"""Probes for objects: members present, absent, undeclared and misnamed."""

from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from conformance.document.values import Json
from conformance.generate import mistakes
from conformance.generate.descent import subschemas_at
from conformance.generate.frame import Frame
from conformance.generate.probes.probe import PROSE, TO_BE_FOUND, Probe
from conformance.generate.probes.strings import probes as probes_of_strings
from conformance.generate.probes.values import probes as value_probes
from conformance.generate.site import Site
from conformance.generate.strings.probes import string_probes
from conformance.schema.node import conjuncts
from conformance.solve.atoms import IS, Has, Matches, Members, lacking, none_of
from conformance.solve.formula import FALSE, Formula, all_of, both
from conformance.solve.search import Miss, found

_FEW = 12  # optional members, up to which each is also left out of the full object
_UNDECLARED: dict[str, tuple[str, Json]] = {
    "extra-member": ("extra", 1),
    "extra-null-member": ("extra", None),
    "extra-empty-name": ("", "a member with no name"),
    "extra-extension": ("x-extra", "a"),
    "extra-underscore": ("_extra", "a"),
    "extra-comment": ("$comment", "a"),
    "extra-schema": ("$schema", "a"),
    "extra-proto": ("__proto__", {"extra": 1}),
    "extra-constructor": ("constructor", "a"),
}


def probes(site: Site) -> Iterator[Probe]:
    if "object" not in site.kinds_in_mind and (site.is_branch or not site.keyword("type")):
        return
    if frame := site.sample("object"):
        for family in (_missing, _optional, _undeclared, _foreign, _dependencies, _names):
            for probe in family(site, frame):
                is_channel = probe.mistake in mistakes.UNDECLARED
                yield replace(probe, frame=frame, is_channel=is_channel)


def _omitting(members: dict[str, Json], name: str) -> dict[str, Json]:
    return {other: member for other, member in members.items() if other != name}


def member_formula(site: Site, name: str) -> Formula:
    return all_of(map(site.logic.formula, subschemas_at(site.nodes, name)))


def _missing(site: Site, frame: Frame) -> Iterator[Probe]:
    required = [clause.detail[0] for clause in site.keyword("required")]
    for name in dict.fromkeys(required):
        yield Probe("missing", mistakes.MISSING, _omitting(frame.value, name), step=name)
    for name in islice((name for name in required if name.swapcase() != name), 1):
        renamed = {**_omitting(frame.value, name), name.swapcase(): frame.value[name]}
        yield Probe("name-case", mistakes.NAME_CASE, renamed, step=name.swapcase())
    # The plainest object may have an optional member, for `minProperties` or for a union.
    for name in frame.value:
        if name not in required:
            goal = both(site.valid, IS["object"], lacking(name))
            yield Probe("absent", mistakes.MISSING, goal=goal, step=name)


def _optional(site: Site, frame: Frame) -> Iterator[Probe]:
    declared = dict.fromkeys(name for node in site.focus for name in node.properties)
    solved = ((name, site.logic.solve(member_formula(site, name))) for name in declared)
    optional = {name: value for name, value in solved if found(value) and name not in frame.value}
    full = frame.value | optional
    if optional and site.valid.holds(full):
        yield Probe("all-members", mistakes.OPTIONAL, full)
        for name in optional if len(optional) <= _FEW else ():
            yield Probe("alone-absent", mistakes.OPTIONAL, _omitting(full, name), step=name)
    yield Probe("members-reversed", mistakes.ORDER, dict(reversed(frame.value.items())))
    for name in islice((name for name in optional if name.swapcase() not in declared), 1):
        renamed = {**frame.value, name.swapcase(): optional[name]}
        yield Probe("name-case", mistakes.NAME_CASE, renamed, step=name.swapcase())


def _undeclared(site: Site, frame: Frame) -> Iterator[Probe]:
    closing = site.keyword("additionalProperties", "unevaluatedProperties")
    extras = list(_UNDECLARED.items())
    for kind, (name, value) in extras if closing else extras[:2]:
        if name not in frame.value:
            yield Probe(kind, mistakes.EXTRA, {**frame.value, name: value}, step=name)
    noted = {**frame.value, "note": PROSE}
    yield Probe("extra-prose", mistakes.EXTRA, noted, step="note")


def _foreign(site: Site, frame: Frame) -> Iterator[Probe]:
    """A member of another branch: one class for a whole union lets those in."""
    own = {name for node in site.nodes for name in node.properties}
    rivals = conjuncts(site.rivals[:_FEW])
    foreign = {name: child for node in rivals for name, child in node.properties.items()}
    for name in islice((name for name in foreign if name not in own), _FEW):
        if found(value := site.logic.solve(site.logic.formula(foreign[name]))):
            members = {**frame.value, name: value}
            yield Probe("of-another-branch", mistakes.OTHER_BRANCH, members, step=name)


def _dependencies(site: Site, frame: Frame) -> Iterator[Probe]:
    valid = both(site.valid, IS["object"])
    for clause in site.keyword("dependentRequired"):
        name, needed = clause.detail
        yield Probe("with-dependants", mistakes.DEPENDENCY, goal=both(valid, Has(name)), step=name)
        alone = both(valid, Has(needed), lacking(name))
        yield Probe("dependant-alone", mistakes.DEPENDENCY, goal=alone, step=needed)
    for clause in site.keyword("dependentSchemas"):
        (name,) = clause.detail
        unbound = site.logic.formula(clause.node.dependent_schemas[name]).opposite
        yield Probe("unbound", mistakes.DEPENDENCY, goal=both(valid, unbound), step=name)


def _names(site: Site, frame: Frame) -> Iterator[Probe]:
    """Names at the edges of `propertyNames` and of each pattern of `patternProperties`."""
    for clause in site.keyword("propertyNames"):
        assert clause.node.property_names
        names = Site.root(site.logic, clause.node.property_names)
        rest = both(site.without(clause), IS["object"])
        for kind, name in _edge_names(names):
            others_valid = Members(both(names.valid.opposite, none_of([name])), FALSE)
            goal = both(rest, Has(name), others_valid)
            yield Probe(f"name-{kind}", mistakes.NAME, goal=goal, step=name)
    for clause in site.keyword("patternProperties"):
        (pattern,) = clause.detail
        wanted = site.logic.formula(clause.node.pattern_properties[pattern])
        others = site.logic.formula(clause.node.additional_properties)
        # A value on which a matching name and any other get different verdicts.
        telling = (both(wanted, others.opposite), both(wanted.opposite, others))
        sample = site.logic.solve(both(IS["string"], Matches(pattern, True)))
        value = next(filter(found, map(site.logic.solve, telling)), Miss.EMPTY)
        if isinstance(sample, str) and found(value):
            for probe in string_probes(
                sample, patterns=(pattern,), min_length=0, max_length=None, formats=(), role=None
            ):
                members = {**frame.value, probe.text: value}
                yield Probe(f"name-{probe.kind}", mistakes.NAME, members, step=probe.text)


def _edge_names(names: Site) -> Iterator[tuple[str, str]]:
    for probe in (*value_probes(names), *probes_of_strings(names)):
        value = probe.value
        if value is TO_BE_FOUND and probe.goal:
            value = names.logic.solve(probe.goal)
        if isinstance(value, str):
            yield probe.kind, value
