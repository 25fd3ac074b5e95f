"""What a refused document has that no accepted one had: the suspects for its refusal."""

from collections.abc import Hashable
from functools import cache, cached_property
from typing import NamedTuple

from conformance.case import Case, Invariant, Role
from conformance.document.parse import parse
from conformance.document.pointer import Steps, at, replaced, walk
from conformance.document.values import Json
from conformance.document.write import write
from conformance.invariants.differences import place_of
from conformance.invariants.terms import OWNERS, Terms
from conformance.runner.findings.retrial import Retrial

_TRIALS = 200


class Site(NamedTuple):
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


class Feature(NamedTuple):
    site: Site
    mark: Hashable  # a scalar's text, an array's length, an object's names; None: any value


class Suspects:
    def __init__(self, accepted: list[Case], terms: Terms, retrial: Retrial | None) -> None:
        self.verdicts: dict[Feature, bool | None] = {}  # was it refused when tried out?
        self._retrial = retrial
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

    def try_out(self, case: Case, feature: Feature) -> None:
        """Put a suspect of `case` into a document that was accepted, and ask the target."""
        anything = Feature(feature.site, None)
        if not self._retrial or feature in self.verdicts or len(self.verdicts) >= _TRIALS:
            return
        hosts = (
            self._holders.get((feature.site.place, None), ()) if feature.mark is not None else ()
        )
        host = next((text for text in hosts if anything in self._features(text)), None)
        if host is not None:
            value = at(parse(case.text), self._features(case.text)[feature])
            steps = self._features(host)[anything]
            document = replaced(parse(host), steps, value)
            self.verdicts[feature] = self._retrial.refuses(case, document, steps)

    def _was_accepted(self, feature: Feature) -> bool:
        holders = self._holders.get((feature.site.place, feature.mark), ())
        return any(feature in self._features(text) for text in holders)

    @cached_property
    def _holders(self) -> dict[tuple[str, Hashable], list[str]]:
        """The accepted texts that may have a feature. Which branch they take is slow to learn."""
        holders: dict[tuple[str, Hashable], list[str]] = {}
        for text in dict.fromkeys(case.text for case in self._accepted):
            marks = {(place_of(steps), _mark(value)) for steps, value in walk(parse(text))}
            for key in marks | {(place, None) for place, _ in marks}:
                holders.setdefault(key, []).append(text)
        return holders

    def _find_features(self, text: str) -> dict[Feature, Steps]:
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


def _mark(value: Json) -> Hashable:
    if isinstance(value, dict):
        return frozenset(value)
    return len(value) if isinstance(value, list) else write(value)
