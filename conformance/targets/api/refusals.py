"""Why a valid document was refused: for one value, or for a reason that no keyword states."""

from collections import Counter
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import islice

from conformance.document.differences import differences, place_of
from conformance.document.pointer import Steps, walk
from conformance.document.values import ABSENT, Json, identity, same
from conformance.schema.node import Node
from conformance.targets.api.filling import Uniques
from conformance.targets.api.inputs import Body, Input
from conformance.targets.api.values import holds, member_of, value_at, with_value

KNOWN = "they were refused for a reason that is known already, or by a usual guard"
UNDECLARED = "they were refused, and have members that the description does not declare"

_MOST_PLACES = 200
_BUDGET = 200  # further requests for one input
_TRIES_AT_A_PLACE = 3
_HOSTS = 6
_MOST_CHANGES = 12
_PLAIN_VALUES = ("a", "example", 1, 7)
_UNEXPLAINED = "some members"


class Refusals:
    """`accepts` sends a document. Each verdict is kept, so that a replay gets the same one."""

    def __init__(self, chosen: Input, accepts: Callable[[Json], bool], uniques: Uniques) -> None:
        self._input = chosen
        self._send = accepts
        self._uniques = uniques
        self._budget = _BUDGET
        self._unstated: dict[str, str] = {}  # what is said of each place
        self._tries: Counter[str] = Counter()
        self._blamed: set[tuple[str, object]] = set()
        self._takes_others: set[str] = set()

    def unstated_reason(self, document: Json) -> str:
        """What the refusal depends on. Empty if one value is refused whatever stands beside it."""
        control = self._input.control
        changes = [(each.steps, each.got) for each in differences(control, document)]
        changes = [inner for change in changes for inner in self._narrowed(*change)]
        if blamed := sum(_key(*each) in self._blamed for each in changes):
            return KNOWN if blamed > 1 else ""  # two causes in one document would be mixed up
        if not changes:
            return ""
        if any(map(_is_guarded_against, walk(document))):
            return KNOWN
        if any(self._is_undeclared(steps) for steps, _ in islice(walk(document), _MOST_PLACES)):
            return UNDECLARED
        if free := next(filter(None, (self._free_place(*each) for each in changes)), None):
            return f"the value at {place_of(free)}"
        if known := [self._unstated[p] for s, _ in changes if (p := place_of(s)) in self._unstated]:
            return known[0]
        if len(changes) == 1:
            return self._of_one(*changes[0], document)
        for steps, value in changes[:_MOST_CHANGES]:
            alone = with_value(control, steps, value)
            if self._accepts(alone) is False:
                return self._of_one(steps, value, alone)
        names = " and ".join(dict.fromkeys(place_of(steps) for steps, _ in changes))
        return f"{names if len(changes) == 2 else _UNEXPLAINED} taken together"

    def _is_undeclared(self, steps: Steps) -> bool:
        """Where a description lists members and says nothing of others, clients send only those."""
        if not (steps and isinstance(steps[-1], str)) or self._input.nodes_at(steps):
            return False
        holders = self._input.branches_at(steps[:-1])
        is_listed = any(node.properties for node in holders)
        return is_listed and not any(node.pattern_properties for node in holders)

    def _free_place(self, steps: Steps, value: Json) -> Steps:
        """Of a value whose form the schema leaves open: a filter or a template has its own.

        A plain entry is judged as any member is, since a map of strings can be described as one.
        """
        for end in range(1, len(steps) + 1):
            nodes = self._input.branches_at(steps[:end])
            is_inside = end < len(steps) - 1 or (isinstance(value, dict | list) and bool(value))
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
        if self._budget <= 0 or not self._input.is_acceptable(document):
            return None
        self._budget -= 1
        return self._send(document)

    def _of_one(self, steps: Steps, value: Json, document: Json) -> str:
        place = place_of(steps)
        self._tries[place] += 1
        reason = ""
        if self._tries[place] <= _TRIES_AT_A_PLACE or not isinstance(self._input, Body):
            reason = self._free_value(steps, value, document) or self._sibling(steps, document)
            reason = reason or self._other_members(steps, value)
        if reason:
            self._unstated[place] = reason
        else:
            self._blamed.add(_key(steps, value))
        return reason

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

    def _sibling(self, steps: Steps, document: Json) -> str:
        """Two members of one kind, such as `start` and `end`, may have to be in order."""
        holder, value = value_at(document, steps[:-1]), value_at(document, steps)
        control = self._input.control
        for name in list(holder)[:_MOST_CHANGES] if steps and isinstance(holder, dict) else ():
            other = (*steps[:-1], name)
            if other == steps or not self._are_alike(steps, other, value, holder[name]):
                continue
            mine, theirs = value_at(control, steps), value_at(control, other)
            swapped = with_value(with_value(control, steps, theirs), other, mine)
            are_apart = ABSENT not in (mine, theirs) and not same(mine, theirs)
            is_cured = not same(value, holder[name]) and self._accepts(
                with_value(document, other, value)
            )
            if is_cured or (are_apart and self._accepts(swapped) is False):
                reason = " and ".join(sorted(map(place_of, (steps, other)))) + " taken together"
                self._unstated[place_of(other)] = reason
                return reason
        return ""

    def _are_alike(self, one: Steps, other: Steps, value: Json, theirs: Json) -> bool:
        def kinds(steps: Steps) -> set[str | None]:
            nodes = self._input.branches_at(steps)
            return {each for node in nodes for each in (node.format, node.pattern)} - {None}

        if type(value) is str and type(theirs) is str:
            return bool(kinds(one) & kinds(other))
        return {type(value), type(theirs)} <= {int, Decimal}

    def _other_members(self, steps: Steps, value: Json) -> str:
        """The value may be accepted beside other members, as a `type` may be with its details."""
        hosts = sorted(self._input.accepted, key=lambda each: -len(str(each)))[:2]
        documents = (with_value(each, steps, value) for each in (*hosts, *self._input.samples(16)))
        holding = (
            each for each in documents if _key(steps, value_at(each, steps)) == _key(steps, value)
        )
        for document in islice(holding, _HOSTS) if steps else ():
            if len(list(differences(self._input.control, document))) > 1 and self._accepts(
                document
            ):
                return f"{place_of(steps)} and other members taken together"
        return ""


def _key(steps: Steps, value: Json) -> tuple[str, object]:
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
