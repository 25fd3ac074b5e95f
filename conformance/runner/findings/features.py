"""What a refused document has that no accepted one had: the suspects for its refusal."""

from collections.abc import Hashable
from functools import cached_property
from typing import NamedTuple

from conformance.case import Case, Invariant, Role
from conformance.document.parse import parse
from conformance.document.pointer import Steps, walk
from conformance.document.values import Json
from conformance.document.write import write
from conformance.invariants.differences import place_of
from conformance.invariants.terms import OWNERS, Terms


class Site(NamedTuple):
    """A place, apart for each branch of a union."""

    place: str
    locations: tuple[str, ...]
    role: Role | None

    @property
    def owner(self) -> Invariant | None:
        return OWNERS.get(self.role) if self.role else None


class Feature(NamedTuple):
    site: Site
    mark: Hashable  # a scalar's text, an array's length, an object's names; None: any value


class Suspects:
    def __init__(self, accepted: list[Case], terms: Terms) -> None:
        self._accepted = accepted
        self._contract = terms.contract

    def of(self, case: Case) -> dict[Feature, Steps]:
        found = self.features(case.text)
        return {feature: steps for feature, steps in found.items() if feature not in self._cleared}

    def features(self, text: str) -> dict[Feature, Steps]:
        document = parse(text)
        locations: dict[Steps, list[str]] = {}
        roles: dict[Steps, Role] = {}
        for steps, node in self._contract.oracle.applied(document):
            locations.setdefault(steps, []).append(node.location)
            if role := self._contract.role_of(node):
                roles[steps] = role
        found: dict[Feature, Steps] = {}
        for steps, value in walk(document):
            site = Site(place_of(steps), tuple(locations.get(steps, ())), roles.get(steps))
            found.setdefault(Feature(site, None), steps)
            found.setdefault(Feature(site, _mark(value)), steps)
        return found

    @cached_property
    def _cleared(self) -> set[Feature]:
        texts = dict.fromkeys(case.text for case in self._accepted)
        return {feature for text in texts for feature in self.features(text)}


def _mark(value: Json) -> Hashable:
    if isinstance(value, dict):
        return frozenset(value)
    return len(value) if isinstance(value, list) else write(value)
