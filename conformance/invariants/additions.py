"""What a document uses that an older release of its contract does not have."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from conformance import limits
from conformance.document.pointer import Steps
from conformance.document.values import Json
from conformance.invariants.shapes import Shape, holds, shapes
from conformance.schema.node import Node, conjuncts


class Addition(NamedTuple):
    steps: Steps
    is_member: bool  # that the older release does not declare; or else a value that it forbids
    location: str  # of the newer subschema, which is the same wherever its definition is used
    older: tuple[Node, ...] = ()  # the subschemas that forbid the value


@limits.roomy
def additions(older: Node, newer: Node, document: Json) -> list[Addition]:
    """Of a document that is valid under `newer`.

    Empty if it is new by a value that `newer` says nothing of, which no writer would send.
    """
    found = list(_additions([older], [newer], document, ()))
    return found if all(each.location for each in found) else []


def _additions(older: list[Node], newer: list[Node], value: Json, at: Steps) -> Iterator[Addition]:
    if not (older or newer):
        return
    new = _fullest([each for each in shapes(newer, value) if holds(each.roots, value)], value)
    near = list(shapes(older, value))
    exact = [each for each in near if holds(each.roots, value)]
    old = _fullest(exact or near, value)
    inside: list[Addition] = []
    if new and old and isinstance(value, dict | list):
        for step in value if isinstance(value, dict) else range(len(value)):
            if isinstance(step, str) and new.lists(step) and not old.declares(step):
                inside.append(Addition((*at, step), True, new.inside(step)[0].location))
            else:
                inside += _additions(old.inside(step), new.inside(step), value[step], (*at, step))
    if new and any(_is_tag(each, new, at) for each in inside):
        inside = []  # it is another kind of object, whatever the two have in common
    yield from inside
    # A new member explains an invalid object only if the older release forbids others.
    is_explained = any(not each.is_member or _is_closed(old) for each in inside)
    if not (exact or is_explained):
        yield Addition(at, False, _home(new.roots if new else newer), tuple(older))


def _is_tag(added: Addition, shape: Shape, at: Steps) -> bool:
    is_own_value = added.steps[:-1] == at and not added.is_member
    return is_own_value and any(node.const for node in conjuncts(shape.inside(added.steps[-1])))


def _fullest(fitting: Sequence[Shape], value: Json) -> Shape | None:
    names = value if isinstance(value, dict) else ()
    return max(fitting, key=lambda shape: sum(map(shape.lists, names)), default=None)


def _is_closed(shape: Shape | None) -> bool:
    return shape is not None and any(node.never for node in shape.inside("\0"))


def _home(nodes: Sequence[Node]) -> str:
    """The innermost branch, or the definition that it refers to."""
    if not nodes:
        return ""
    node = nodes[-1]
    while node.refs:
        node = node.refs[0]
    return node.location
