"""The refusals of valid documents that a service may mean, though no keyword states its reason.

Which edit of the control gets a document refused is for triage to find.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from itertools import islice

from conformance.document.differences import differences, place_of
from conformance.document.pointer import Steps, names_in, walk
from conformance.document.values import ABSENT, Json, identity
from conformance.schema.node import Node
from conformance.targets.api.filling import Uniques
from conformance.targets.api.inputs import Body, Input
from conformance.targets.api.values import holds, member_of, value_at, with_value

KNOWN = "they were refused for a value that was in use, or by a usual guard"
UNDECLARED = "they were refused, and have members that the description does not declare"

_MOST_PLACES = 200
_TRIES_AT_A_PLACE = 3
_PLAIN_VALUES = ("a", "example", 1, 7)
_TOGETHER = "some members taken together"


class Excuses:
    """`accepts` sends a document. Each verdict is kept, so that a replay gets the same one."""

    def __init__(self, chosen: Input, accepts: Callable[[Json], bool], uniques: Uniques) -> None:
        self._input = chosen
        self._send = accepts
        self._uniques = uniques
        self._unstated: dict[str, str] = {}  # what is said of each place
        self._tries: Counter[str] = Counter()
        self._inexcusable: set[Hashable] = set()  # values, with their places
        self._takes_others: set[str] = set()

    def known(self, document: Json) -> str:
        """What the refusal depends on, as far as that takes no request. Empty if there is none."""
        changes = self._changes(document)
        if self._inexcusable.issuperset(map(_key, changes)):
            return ""
        if any(map(_is_guarded_against, walk(document))):
            return KNOWN
        if any(self._is_undeclared(steps) for steps, _ in islice(walk(document), _MOST_PLACES)):
            return UNDECLARED
        if free := next(filter(None, (self._free_place(*each) for each in changes)), None):
            return f"the value at {place_of(free)}"
        places = (place_of(steps) for steps, _ in changes)
        return next(filter(None, map(self._unstated.get, places)), "")

    def of(self, document: Json, blamed: str | None = None) -> str:
        """The same, after a few experiments. `blamed` is where triage has found the fault."""
        changes = self._changes(document)
        if (reason := self.known(document)) or not changes or (changes[1:] and blamed is None):
            return reason
        if changes[1:]:
            names = names_in(blamed or "")
            there = (c for c in changes if names[: len(c[0])] == tuple(map(str, c[0])))
            changes = list(islice(there, 1))
            document = with_value(self._input.control, *changes[0]) if changes else ABSENT
            if document is ABSENT or self._accepts(document) is not False:
                return _TOGETHER
        steps, value = changes[0]
        self._tries[place := place_of(steps)] += 1
        is_open = self._tries[place] <= _TRIES_AT_A_PLACE or not isinstance(self._input, Body)
        if is_open and _key(changes[0]) not in self._inexcusable:
            reason = self._free_value(steps, value, document)
        if reason:
            self._unstated[place] = reason
        else:
            self._inexcusable.add(_key(changes[0]))
        return reason

    def _changes(self, document: Json) -> list[tuple[Steps, Json]]:
        changes = differences(self._input.control, document)
        return [inner for each in changes for inner in self._narrowed(each.steps, each.got)]

    def _is_undeclared(self, steps: Steps) -> bool:
        """Where a description lists members and says nothing of others, clients send only those."""
        if not (steps and isinstance(steps[-1], str)) or self._input.nodes_at(steps):
            return False
        holders = self._input.branches_at(steps[:-1])
        is_listed = any(node.properties for node in holders)
        return is_listed and not any(node.pattern_properties for node in holders)

    def _free_place(self, steps: Steps, value: Json) -> Steps:
        """Of a value whose form the schema leaves open: a filter or a template has its own.

        A plain entry of a body is judged as any member is, since a map of strings can be described
        as one.
        """
        depth = 2 if isinstance(self._input, Body) else 1
        for end in range(1, len(steps) + 1):
            nodes = self._input.branches_at(steps[:end])
            is_inside = len(steps) - end >= depth or (
                isinstance(value, dict | list) and bool(value)
            )
            if nodes and is_inside and not any(map(_describes_parts, nodes)):
                return steps[:end]
        return ()

    def _narrowed(self, steps: Steps, value: Json) -> Iterator[tuple[Steps, Json]]:
        """An object that is new, or an array that has grown, is taken member by member."""
        usual = value_at(self._input.control, steps)
        if isinstance(value, dict) and usual is ABSENT and len(value) == 1:
            for name, member in value.items():
                yield from self._narrowed((*steps, name), member)
        else:
            yield steps, value

    def _accepts(self, document: Json) -> bool | None:
        """None if it is not sent."""
        return self._send(document) if self._input.is_acceptable(document) else None

    def _free_value(self, steps: Steps, value: Json, document: Json) -> str:
        """A value may have to name something, or have a form that the schema leaves unsaid."""
        place, nodes = place_of(steps), self._input.branches_at(steps)
        reason = f"the value at {place or 'the root'}"
        is_listed = any(node.enum is not None or node.const for node in nodes)
        if not isinstance(self._input, Body) and self._input.operation.placeholders:
            is_listed = False  # what may be asked of a resource depends on the resource
        if value is ABSENT or value is None or type(value) is bool or is_listed or not nodes:
            return ""
        is_bounded = (
            any(bound == value for node in nodes for bound in (node.minimum, node.maximum))
            and type(value) is not str
        )
        parts = self._accepted_parts(steps, value) if any(n.pattern for n in nodes) else []
        if not (isinstance(self._input, Body) or is_bounded or parts):
            return reason
        if isinstance(value, dict | list):
            is_known = any(value_at(each, steps) for each in self._known_values(steps))
            return "" if (is_known and not _has_objects(value)) or not value else reason
        if place in self._takes_others:
            return ""
        own = self._input.nodes_at(steps)
        likes = [*parts[:1], value_at(self._input.control, steps), *_PLAIN_VALUES, value]
        likes = [each for each in likes if each is not ABSENT and any(holds(n, each) for n in own)]
        for like in likes[:2]:
            other = self._uniques.unused(own, steps, like) if type(like) in (str, int) else like
            if self._accepts(changed := with_value(document, steps, other)):
                if self._input.operation.method == "POST" and self._accepts(changed) is False:
                    self._uniques.names.add(member_of(steps))
                    return KNOWN
                self._takes_others.add(place)
                return ""
        return "" if is_bounded and self._known_values(steps)[1:] else reason

    def _accepted_parts(self, steps: Steps, value: Json) -> list[str]:
        """With such a part, it may be the text around a pattern's match that is refused."""
        known = (value_at(each, steps) for each in self._known_values(steps))
        return [each for each in known if type(each) is type(value) is str and each in value]

    def _known_values(self, steps: Steps) -> list[Json]:
        documents = (self._input.control, *self._input.accepted)
        found = {identity(v): d for d in documents if (v := value_at(d, steps)) is not ABSENT}
        return list(found.values())


def _key(change: tuple[Steps, Json]) -> Hashable:
    steps, value = change
    return place_of(steps), value if value is ABSENT else identity(value)


def _is_guarded_against(place: tuple[Steps, Json]) -> bool:
    """Frameworks refuse what pollutes a prototype, and the NUL that databases cannot hold."""
    steps, value = place
    is_nul = "\0" in member_of(steps) or (isinstance(value, str) and "\0" in value)
    return is_nul or member_of(steps) in ("__proto__", "constructor")


def _describes_parts(node: Node) -> bool:
    parts = (node.items, node.additional_properties, node.contains, node.property_names)
    named = (node.properties, node.pattern_properties, node.prefix_items, node.enum, node.const)
    return any(named) or any(each and each.source not in (True, {}) for each in parts)


def _has_objects(value: Json) -> bool:
    inside = value.values() if isinstance(value, dict) else value
    return isinstance(value, dict) or any(isinstance(each, dict) for each in inside)
