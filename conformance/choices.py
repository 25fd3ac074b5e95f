"""Where a generator's choices come from: a seeded stream for volume, Hypothesis for search."""

import random
from collections.abc import Sequence
from functools import cached_property
from typing import Protocol, TypeVar

T = TypeVar("T")


class Choices(Protocol):
    def below(self, count: int) -> int:
        """One of `range(count)`. Callers make 0 the simplest outcome, so that shrinking works."""

    def octets(self, count: int) -> bytes:
        """That many choices below 256, at the cost of one."""


class SeededChoices:
    """The same choices for the same seed, in every process."""

    def __init__(self, *seed: object) -> None:
        self._seed = seed

    @cached_property
    def _stream(self) -> random.Random:  # seeding costs more than most cases' choices do
        return random.Random(":".join(map(str, self._seed)))

    def below(self, count: int) -> int:
        if count < 1 << 32:  # several times faster than randrange, and even enough
            return int(self._stream.random() * count)
        return self._stream.randrange(count)

    def octets(self, count: int) -> bytes:
        return self._stream.randbytes(count)


def pick(choices: Choices, options: Sequence[T]) -> T:
    return options[choices.below(len(options))]
