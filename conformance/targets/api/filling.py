"""Real ids and unused values, put into a document as it is sent."""

import re
from collections.abc import Callable, Collection, Hashable, Iterator
from random import Random

from conformance.contracts.pins import SPOILERS
from conformance.document.pointer import Steps
from conformance.document.values import ABSENT, Json
from conformance.document.write import write
from conformance.openapi.encoding import UnsendableError
from conformance.schema.node import Node
from conformance.targets.api.inputs import Body
from conformance.targets.api.values import (
    fresh,
    holds,
    leaves,
    member_of,
    typed_like,
    value_at,
    with_value,
)

_MOST_USED = 20_000


def made_real(nodes: list[Node], value: Json, real: Json) -> Json:
    """The real id for a valid value, and a near miss of it for such a near miss. Else None."""

    def is_valid(each: Json) -> bool:
        return any(holds(node, each) for node in nodes)

    if is_valid(value):
        return typed_like(real, nodes, value)
    return near_miss_of(nodes, value, real)


def near_miss_of(nodes: list[Node], value: Json, real: Json) -> str | None:
    for spoiler in SPOILERS if isinstance(value, str) else ():
        if core := spoiler.original(value):
            number = [int(core)] if core.isascii() and core.isdigit() and len(core) < 40 else []
            spoilt = spoiler.spoilt(str(real))
            if any(holds(node, each) for node in nodes for each in (core, *number)):
                is_missed = spoilt != str(real) and not any(holds(node, spoilt) for node in nodes)
                return spoilt if is_missed else None
    return None


def is_request_key(name: str) -> bool:
    """A service may answer a key that it has seen with the reply that it gave then."""
    return bool(re.search("idempoten|request.?(id|key|token)|client.?token|nonce", name, re.I))


class Uniques:
    """The members of one type of resource that no two may share, and the values that are taken."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        self.made_up: set[Hashable] = set()
        self.stems: dict[str, str] = {}  # of those that go on with eight random letters
        self._anothers: set[tuple[str, str]] = set()
        self._taken: set[tuple[str, str]] = set()
        self._random = Random()  # not seeded: what an earlier run has stored may still be there

    def take(self, document: Json) -> None:
        if len(self._taken) < _MOST_USED:
            self._taken.update(_key(*each) for each in leaves(document) if len(str(each[1])) < 300)

    def avoid(self, steps: Steps, value: Json) -> None:
        """A row that was there before has it, and a store may take it to mean that row."""
        self._anothers.add(_key(steps, value))

    def is_used(self, steps: Steps, value: Json) -> bool:
        key = _key(steps, value)
        return key in self._anothers or (member_of(steps) in self.names and key in self._taken)

    def unused(self, nodes: list[Node], steps: Steps, old: Json) -> Json:
        """None if the schema leaves none that can be found."""
        for _ in range(10):
            value = fresh(nodes, old, self._random)
            if value is None or _key(steps, value) not in self._taken:
                self.made_up.add(value)
                if isinstance(old, str) and re.fullmatch(re.escape(old) + "[a-z]{8}", str(value)):
                    self.stems[value] = old
                return value
        return None


def _key(steps: Steps, value: Json) -> tuple[str, str]:
    return member_of(steps), str(value).strip().casefold()


def filled(
    body: Body,
    text: str,
    real_id: Callable[[Steps, Json], Json],
    uniques: Uniques,
    renew: Collection[str],
) -> str:
    """`renew` names members that get an unused value in any case. Raises `UnsendableError`."""
    label = body.label(text)
    document = body.control if label.value is None and text != "null" else label.value
    edits = list(_edits(body, document, real_id, uniques, renew))
    if not edits:
        return text
    if label.value is not None and write(document) == text:
        for steps, new in edits:
            changed = with_value(document, steps, new)
            if not label.valid or body.contract.oracle.is_valid(changed):
                document = changed
        return write(document)
    for steps, new in edits:  # the case is about how the text is spelt, so it is edited in place
        old = re.escape(write(value_at(document, steps)))
        member = rf"({re.escape(write(steps[-1]))}\s*:\s*){old}(?=\s*[,}}])"
        text, count = re.subn(member, rf"\g<1>{write(new).replace(chr(92), chr(92) * 2)}", text)
        if label.valid and not count:
            raise UnsendableError
    return text


def _edits(
    body: Body,
    document: Json,
    real_id: Callable[[Steps, Json], Json],
    uniques: Uniques,
    renew: Collection[str],
) -> Iterator[tuple[Steps, Json]]:
    for steps, value in leaves(document) if document is not ABSENT else ():
        name, new = member_of(steps), None
        if not steps or name in body.pinned:
            continue
        if (real := real_id(steps, value)) is not None:
            new = made_real(body.nodes_at(steps), value, real)
        elif name in renew or is_request_key(name) or uniques.is_used(steps, value):
            new = uniques.unused(nodes := body.nodes_at(steps), steps, value)
            if new is None and name in renew and body.control is not ABSENT:
                other = uniques.unused(nodes, steps, value_at(body.control, steps))
                new = None if other is None else near_miss_of(nodes, value, other)
        if new is not None and new != value:
            yield steps, new
