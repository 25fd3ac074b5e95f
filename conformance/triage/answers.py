"""The evidence as hypotheses look at it: each case with its faults or its outline, by place."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import islice
from typing import TypeAlias

from conformance.case import Case
from conformance.contracts.contract import Contract
from conformance.document.parse import parse
from conformance.document.pointer import Steps, names_in, walk
from conformance.document.values import ABSENT, Json, identity
from conformance.errors import InputError
from conformance.generate.outline import Outline
from conformance.invariants.check import Failure
from conformance.triage.evidence import Evidence
from conformance.triage.faults import Fault, faults_of
from conformance.triage.group import unbranched

Place: TypeAlias = tuple[str, ...]  # with `*` for every item of an array and every entry of a map

_MOST = 200  # accepted documents that are outlined, for one place
_HOSTS = 3  # documents that are kept for one value at one place


class Answer:
    """A case that was answered. What is slow to learn of it is worked out on demand."""

    def __init__(self, case: Case, contract: Contract) -> None:
        self.case = case
        self.contract = contract

    @cached_property
    def document(self) -> Json:
        """ABSENT if the text is no JSON."""
        try:
            return parse(self.case.text)
        except InputError:
            return ABSENT

    @cached_property
    def faults(self) -> list[Fault]:
        document, schema = self.document, self.contract.schema.root
        if document is ABSENT or self.case.rule:
            return []
        # A target cannot tell a part of the envelope that is missing from one that is empty.
        is_partial = isinstance(document, dict) and {*document} < {*schema.required}
        if self.contract.envelope and is_partial:
            document = {name: document.get(name, {}) for name in schema.required}
        return faults_of(document, schema, self.case)

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.document, self.contract)


class Wrong(Answer):
    def __init__(self, failure: Failure, contract: Contract) -> None:
        super().__init__(failure.case, contract)
        self.failure = failure


class RightAnswers:
    """They refute hypotheses. Only those near a place are read, and only until one does."""

    def __init__(self, evidence: Evidence, contract: Contract) -> None:
        self.contract = contract
        self.accepted = [Answer(case, contract) for case in evidence.accepted]
        self.texts = {case.text for case in evidence.accepted}
        self.refused = [Answer(case, contract) for case in evidence.refused]
        # A long run keeps only some of its near misses. These places hold one of the others.
        lost = evidence.guarded - Counter(case.place for case in evidence.refused)
        places = {self.place(names_in(unbranched(each))) for each in lost}
        self.forgotten = {each[:end] for each in places for end in range(len(each) + 1)}

    def place(self, steps: Steps) -> Place:
        return tuple(str(step) if step in self._names else "*" for step in steps)

    def _aim(self, case: Case) -> Place:
        return self.place(names_in(case.pointer))

    def refused_at(self, place: Place) -> list[Answer]:
        return self._near_misses.get(("at", place), [])

    def refused_under(self, place: Place) -> list[Answer]:
        return self._near_misses.get(("under", place), [])

    def refused_by(self, location: str, place: Place = ()) -> list[Answer]:
        """The near misses of the keywords of one subschema, at or under a place."""
        near = self._near_misses.get(location, [])
        return [each for each in near if self._aim(each.case)[: len(place)] == place]

    def accepted_near(self, case: Case) -> Iterator[Answer]:
        """A few that are about the place of a case, or about a part that holds it."""
        aim = self._aim(case)
        for length in range(len(aim), -1, -1):
            alike = self._valid_cases.get(aim[:length], [])
            yield from [each for each in alike if case.place.startswith(each.case.place)][:2]
        yield from self.accepted[:1]

    def accepted_values(self, place: Place) -> Iterator[tuple[Answer, Steps, Json]]:
        """Each value that accepted documents have at a place, ABSENT included."""
        for hosts in self._values.get(place, {}).values():
            yield from hosts
        for hosts in self._values.get(place[:-1], {}).values() if place else ():
            for answer, steps, holder in hosts:
                if isinstance(holder, dict) and place[-1] not in (*holder, "*"):
                    yield answer, (*steps, place[-1]), ABSENT

    def accepted_like(
        self, outline: Outline, steps: Steps
    ) -> Iterator[tuple[Outline, Steps, Json]]:
        """The same for a place of a document, without those that another branch may have let in."""
        route = outline.route(steps)
        for answer, where, value in islice(self.accepted_values(self.place(steps)), _MOST):
            if answer.outline.route(where) <= route:
                yield answer.outline, where, value

    @cached_property
    def _names(self) -> set[str | int]:
        nodes = self.contract.schema.root.reachable()
        return {name for node in nodes for name in (*node.properties, *node.required)}

    @cached_property
    def _near_misses(self) -> dict[Hashable, list[Answer]]:
        found = defaultdict[Hashable, list[Answer]](list)
        for each in self.refused:
            aim = self._aim(each.case)
            found[each.case.location].append(each)
            found["at", aim].append(each)
            for length in range(len(aim) + 1):
                found["under", aim[:length]].append(each)
        return found

    @cached_property
    def _valid_cases(self) -> dict[Place, list[Answer]]:
        found = defaultdict(list)
        for each in self.accepted:
            found[self._aim(each.case)].append(each)
        return found

    @cached_property
    def _values(self) -> dict[Place, dict[Hashable, list[tuple[Answer, Steps, Json]]]]:
        found: dict[Place, dict[Hashable, list[tuple[Answer, Steps, Json]]]] = {}
        for each in self.accepted:
            for steps, value in walk(each.document):
                hosts = found.setdefault(self.place(steps), {}).setdefault(_shape(value), [])
                if len(hosts) < _HOSTS:
                    hosts.append((each, steps, value))
        return found


def _shape(value: Json) -> Hashable:
    if isinstance(value, dict):
        return frozenset(value)
    return ("items", len(value)) if isinstance(value, list) else identity(value)
