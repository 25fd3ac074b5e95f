"""What a refused document has that no accepted one had: the suspects for its refusal."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cache, cached_property
from typing import NamedTuple

from msgspec import Struct

from conformance.case import Case, Invariant, Role
from conformance.document.parse import parse
from conformance.document.pointer import Steps, at, pointer, replaced, walk
from conformance.document.values import Json, type_of
from conformance.document.write import write
from conformance.invariants.terms import OWNERS, Terms
from conformance.triage.experiments import Experiments

_TRIALS = 200


class Position(NamedTuple):
    """A place, apart for each branch of a union."""

    place: str
    locations: tuple[str, ...]
    role: Role | None

    @property
    def owner(self) -> Invariant | None:
        return OWNERS.get(self.role) if self.role else None

    @property
    def kin(self) -> Hashable:
        """The same for the uses of one definition with a role, which share their check."""
        return self.locations[-1] if self.owner else self


class OfType(Struct, frozen=True):
    kind: str


class Lacking(Struct, frozen=True):
    name: str  # of a declared member


class Feature(NamedTuple):
    position: Position
    mark: Hashable  # a scalar's text, an array's length, an object's names; None: any value

    @property
    def is_place(self) -> bool:
        """Is it any value at a place that has no role?"""
        return self.mark is None and not self.position.owner

    @property
    def is_trait(self) -> bool:
        """Is its mark one that many values have?"""
        return isinstance(self.mark, OfType | Lacking)


class Suspects:
    def __init__(self, accepted: list[Case], terms: Terms, experiments: Experiments | None) -> None:
        self.verdicts: dict[Feature, bool | None] = {}  # was it refused when tried out?
        self._experiments = experiments
        self._accepted = accepted
        self._contract = terms.contract
        self._features = cache(self._find_features)
        self._is_cleared = cache(self._was_accepted)

    def of(self, case: Case) -> dict[Feature, Steps]:
        found = self._features(case.text)
        return {
            feature: steps
            for feature, steps in found.items()
            if not self._is_cleared(feature) and self.verdicts.get(feature) is not False
        }

    def place_of(self, steps: Steps) -> str:
        """The same for every item of an array, and for every entry of a map."""
        return pointer(tuple(step if step in self._declared else "*" for step in steps))

    def traits(self, case: Case) -> set[Feature]:
        """Those of its suspects that a smaller document could come to have."""
        return {feature for feature in self.of(case) if feature.is_trait}

    def try_out(self, case: Case, feature: Feature) -> None:
        """Put a suspect of `case` into a document that was accepted, and ask the target."""
        anything = Feature(feature.position, None)
        if not self._experiments or feature in self.verdicts or len(self.verdicts) >= _TRIALS:
            return
        hosts = (
            self._holders.get((feature.position.place, None), ())
            if feature.mark is not None
            else ()
        )
        host = next((text for text in hosts if anything in self._features(text)), None)
        if host is not None:
            value = at(parse(case.text), self._features(case.text)[feature])
            steps = self._features(host)[anything]
            document = replaced(parse(host), steps, value)
            self.verdicts[feature] = self._experiments.refuses(case, document, steps)

    def _was_accepted(self, feature: Feature) -> bool:
        if feature.is_trait and not self._is_cleared(Feature(feature.position, None)):
            return True  # it adds nothing where no value at all was accepted
        place, mark = feature.position.place, feature.mark
        holders: Iterable[str] = self._holders.get((place, mark), ())
        if isinstance(mark, Lacking):
            without = (names for names in self._name_sets[place] if mark.name not in names)
            holders = (text for names in without for text in self._holders[place, names])
        return any(feature in self._features(text) for text in holders)

    @cached_property
    def _declared(self) -> set[str | int]:
        return {name for node in self._contract.schema.root.reachable() for name in node.properties}

    @cached_property
    def _holders(self) -> dict[tuple[str, Hashable], list[str]]:
        """The accepted texts that may have a feature. Which branch they take is slow to learn."""
        holders: dict[tuple[str, Hashable], list[str]] = {}
        for text in dict.fromkeys(case.text for case in self._accepted):
            values = [(self.place_of(steps), value) for steps, value in walk(parse(text))]
            for key in {(place, mark) for place, value in values for mark in _marks(value)}:
                holders.setdefault(key, []).append(text)
        return holders

    @cached_property
    def _name_sets(self) -> defaultdict[str, list[frozenset[str]]]:
        """Those of the accepted objects at each place."""
        found = defaultdict(list)
        for place, mark in self._holders:
            if isinstance(mark, frozenset):
                found[place].append(mark)
        return found

    def _find_features(self, text: str) -> dict[Feature, Steps]:
        document = parse(text)
        locations: dict[Steps, list[str]] = {}
        roles: dict[Steps, Role] = {}
        declared: dict[Steps, list[str]] = {}
        for steps, node in self._contract.oracle.applied(document):
            locations.setdefault(steps, []).append(node.location)
            declared.setdefault(steps, []).extend(node.properties)
            if role := self._contract.role_of(node):
                roles[steps] = role
        found: dict[Feature, Steps] = {}
        for steps, value in walk(document):
            position = Position(
                self.place_of(steps), tuple(locations.get(steps, ())), roles.get(steps)
            )
            names = declared.get(steps, ()) if isinstance(value, dict) else ()
            for mark in (*_marks(value), *(Lacking(name) for name in names if name not in value)):
                found.setdefault(Feature(position, mark), steps)
        return found


def _marks(value: Json) -> tuple[Hashable, ...]:
    if isinstance(value, dict):
        return None, frozenset(value), OfType("object")
    return None, len(value) if isinstance(value, list) else write(value), OfType(type_of(value))
