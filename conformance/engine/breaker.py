"""A circuit breaker: probes for one mistake tend to crash a target one after another."""

from collections import Counter

from conformance.case import Case
from conformance.targets.base import Crash, Outcome

_CRASHES_AT_A_PLACE = 2
_CRASHES = 8  # for one mistake; a hang counts as that many


class CircuitBreaker:
    def __init__(self) -> None:
        self._crashes: Counter[str] = Counter()
        self._crashes_at: Counter[tuple[str, str]] = Counter()

    @property
    def has_crashed(self) -> bool:
        return bool(self._crashes)

    def forbids(self, case: Case) -> bool:
        """Would the case only show again what its like have shown?"""
        name = case.mistake.name
        return self.has_crashed and (
            self._crashes[name] >= _CRASHES
            or self._crashes_at[name, case.place] >= _CRASHES_AT_A_PLACE
        )

    def observe(self, case: Case, outcome: Outcome) -> None:
        if isinstance(outcome, Crash):
            self._crashes[case.mistake.name] += _CRASHES if outcome.hung else 1
            self._crashes_at[case.mistake.name, case.place] += 1
