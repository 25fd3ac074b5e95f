"""Our generator as a Hypothesis strategy, and seeded examples of any strategy."""

import contextlib
import gc
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TypeVar

import hypothesis
from hypothesis import strategies as st
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants

from conformance.case import Case
from conformance.choices import Choices
from conformance.generate.storage import hypothesis_storage
from conformance.schema.verdict import Expect

T = TypeVar("T")

_SIZES = (0, 2, 5, 10, 20)  # Hypothesis gives up on an example that takes thousands of choices


class _Drawn:
    def __init__(self, draw: st.DrawFn) -> None:
        self._draw = draw

    def below(self, count: int) -> int:
        return self._draw(_below(count)) if count > 1 else 0

    def octets(self, count: int) -> bytes:
        return self._draw(st.binary(min_size=count, max_size=count))


@lru_cache(maxsize=1024)
def _below(count: int) -> st.SearchStrategy[int]:
    return st.integers(0, count - 1)


def strategy(
    make: Callable[[Choices, tuple[int, ...]], Case | None], expect: Expect
) -> st.SearchStrategy[Case]:
    @st.composite
    def cases(draw: st.DrawFn) -> Case:
        case = make(_Drawn(draw), _SIZES)
        if case is None or case.expect is not expect:
            hypothesis.reject()
        return case

    return cases()


def examples(source: st.SearchStrategy[T], seed: int, count: int) -> list[T]:
    """Up to `count` examples, the same for the same seed."""
    drawn: list[T] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(source)
    def collect(example: T) -> None:
        drawn.append(example)

    unsatisfiable = contextlib.suppress(hypothesis.errors.Unsatisfiable)
    with hypothesis_storage(), _without_local_constants(), _heap_set_aside(), unsatisfiable:
        collect()
    return drawn


def read_local_constants() -> None:
    """Hypothesis reads the source of a checkout in its first draw, and then finds that too slow."""
    vars(providers).get("_get_local_constants", Constants)()


@contextlib.contextmanager
def _without_local_constants() -> Iterator[None]:
    """Hypothesis mixes in the literals of whatever modules are loaded, and has no switch for it."""
    names = vars(providers)
    usual, names["_get_local_constants"] = names.get("_get_local_constants", Constants), Constants
    providers.CONSTANTS_CACHE.cache.clear()
    try:
        yield
    finally:
        names["_get_local_constants"] = usual
        providers.CONSTANTS_CACHE.cache.clear()


@contextlib.contextmanager
def _heap_set_aside() -> Iterator[None]:
    """Hypothesis starts with two passes over every object that the collector knows of."""
    if gc.get_freeze_count():  # the host program has plans of its own
        yield
        return
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
