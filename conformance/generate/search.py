"""Our generator as a Hypothesis strategy, and a seeded search that Hypothesis can shrink."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from random import Random

import hypothesis
from hypothesis import strategies as st

from conformance.case import Case
from conformance.choices import Choices
from conformance.generate.storage import hypothesis_storage
from conformance.schema.verdict import Expect

_SIZES = (0, 2, 5, 10, 20)  # Hypothesis gives up on an example that takes thousands of choices
_SHRINKS = 400  # examples that Hypothesis may try, of which many are one document


class _Drawn:
    def __init__(self, draw: st.DrawFn, offset: int) -> None:
        self._draw, self._offset = draw, offset

    def below(self, count: int) -> int:
        start = count * self._offset
        return self._draw(_integers(start, count)) - start if count > 1 else 0

    def octets(self, count: int) -> bytes:
        return self.below(256**count).to_bytes(count)


@lru_cache(maxsize=1024)
def _integers(start: int, count: int) -> st.SearchStrategy[int]:
    return st.integers(start, start + count - 1)


def strategy(
    make: Callable[[Choices, tuple[int, ...]], Case | None], expect: Expect, *, steady: bool = False
) -> st.SearchStrategy[Case]:
    """If `steady`, a seed gives the same cases in every program, and they shrink less well.

    Hypothesis mixes in those literals of the loaded modules that fall within a range of integers.
    A steady range lies far out, where no literal does.
    """

    @st.composite
    def cases(draw: st.DrawFn) -> Case:
        case = make(_Drawn(draw, 3**20 * steady), _SIZES)
        if case is None or case.expect is not expect:
            hypothesis.reject()
        return case

    return cases()


class _Stop(BaseException):
    """Leaves Hypothesis, which would take an `Exception` for one more failure to shrink."""


class Exploration:
    """Up to `count` cases that Hypothesis chooses, the same for the same seed."""

    def __init__(self, source: st.SearchStrategy[Case], seed: int, count: int) -> None:
        self._source, self._seed, self._count = source, seed, count
        self.cases: list[Case] = []
        self._find(self._keep)

    def _keep(self, case: Case) -> bool:
        self.cases.append(case)
        return False

    def shrunk(self, failing: Case, still_fails: Callable[[Case], bool]) -> Case:
        """Explore again as far as `failing`, and let Hypothesis simplify the choices behind it.

        That can take another branch of a union, or drop members that depend on each other, which
        no single edit of the document does.
        """
        best, verdicts, left = failing, {failing.text: True}, _SHRINKS
        is_reached = False

        def fails(case: Case) -> bool:
            nonlocal best, left, is_reached
            is_reached |= case.text == failing.text
            left -= is_reached
            if left < 0:
                raise _Stop
            if is_reached and case.text not in verdicts:
                is_alike = (case.expect, case.mistake) == (failing.expect, failing.mistake)
                is_smaller = is_alike and len(case.text) <= len(best.text)
                try:
                    verdicts[case.text] = is_smaller and still_fails(case)
                except Exception as error:
                    raise _Stop from error
                best = case if verdicts[case.text] else best
            return is_reached and verdicts[case.text]

        try:
            self._find(fails)
        except _Stop as stop:
            if stop.__cause__:
                raise stop.__cause__ from None
        return best

    def _find(self, condition: Callable[[Case], bool]) -> None:
        settings = hypothesis.settings(
            hypothesis.settings.get_profile("default"),  # not the profile of the host program
            max_examples=self._count,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
            verbosity=hypothesis.Verbosity.quiet,
        )
        none_met = suppress(hypothesis.errors.NoSuchExample, hypothesis.errors.Unsatisfiable)
        with hypothesis_storage(), _heap_set_aside(), none_met:
            hypothesis.find(self._source, condition, settings=settings, random=Random(self._seed))


@contextmanager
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
