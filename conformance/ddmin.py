"""Delta debugging: of the edits that make a target fail, the few that it takes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from typing import TypeVar

T = TypeVar("T")


class Trial(Enum):
    """What came of trying some of the edits."""

    FAILS = auto()  # in the same way as with all of them
    PASSES = auto()
    UNRESOLVED = auto()  # they give no valid case, or another failure


class SpentError(Exception):
    """The effort that may go into a search is spent."""


def ddmin(edits: Sequence[T], test: Callable[[list[T]], Trial]) -> list[T]:
    """Some of `edits`, in their order, that still fail, and of which none can be left out.

    All of them together must fail, and none at all must not: neither is tested, and no subset is
    tested twice. If `test` raises `SpentError`, the fewest that have failed so far are returned.
    """
    kept, parts = tuple(range(len(edits))), 2
    tried: set[tuple[int, ...]] = set()

    def fails(subset: tuple[int, ...]) -> bool:
        is_new = subset not in tried
        tried.add(subset)
        return is_new and test([edits[index] for index in subset]) is Trial.FAILS

    with suppress(SpentError):
        while len(kept) > 1:
            parts = min(parts, len(kept))
            smaller = next((each for each in _subsets(kept, parts) if fails(each[0])), None)
            if smaller:
                kept, parts = smaller
            elif parts == len(kept):
                break
            else:
                parts *= 2
    return [edits[index] for index in kept]


def _subsets(kept: tuple[int, ...], parts: int) -> Iterator[tuple[tuple[int, ...], int]]:
    """Each part, then all but each part; with the number of parts to go on with."""
    cuts = [(len(kept) * n // parts, len(kept) * (n + 1) // parts) for n in range(parts)]
    for start, end in cuts:
        yield kept[start:end], 2
    for start, end in cuts:
        yield kept[:start] + kept[end:], max(parts - 1, 2)
