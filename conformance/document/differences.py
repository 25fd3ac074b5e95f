"""Where two JSON values differ."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from conformance.document.pointer import Steps, pointer
from conformance.document.values import ABSENT, Json, identity, is_number

# Most values are of these types and unchanged, and need no call of their own.
_SCALARS = frozenset((str, int, Decimal, bool))


class Difference(NamedTuple):
    steps: Steps
    sent: Json  # or ABSENT
    got: Json


def differences(sent: Json, got: Json, steps: Steps = ()) -> Iterator[Difference]:
    kind = type(sent)
    if kind is not type(got):
        if not (is_number(sent) and is_number(got) and sent == got):
            yield Difference(steps, sent, got)
    elif kind is dict:
        for name, member in sent.items():
            other = got.get(name, ABSENT)
            if type(member) not in _SCALARS or type(other) is not type(member) or member != other:
                yield from differences(member, other, (*steps, name))
        for name, member in got.items():
            if name not in sent:
                yield Difference((*steps, name), ABSENT, member)
    elif kind is list:
        yield from _in_items(sent, got, steps)
    elif sent != got:
        yield Difference(steps, sent, got)


def _in_items(sent: list[Json], got: list[Json], steps: Steps) -> list[Difference]:
    """Items that moved are one difference of the array, not one at each place inside them."""
    if len(sent) != len(got):
        return [Difference(steps, sent, got)]
    inside = [
        difference
        for index, (mine, theirs) in enumerate(zip(sent, got, strict=True))
        if type(mine) not in _SCALARS or type(theirs) is not type(mine) or mine != theirs
        for difference in differences(mine, theirs, (*steps, index))
    ]
    unlike = {int(difference.steps[len(steps)]) for difference in inside}
    moved = {identity(sent[i]) for i in unlike} & {identity(got[i]) for i in unlike}
    return [Difference(steps, sent, got)] if moved else inside


def place_of(steps: Steps) -> str:
    """A pointer that is the same for every item of an array."""
    return pointer(tuple("*" if isinstance(step, int) else step for step in steps))
