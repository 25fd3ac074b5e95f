"""A circuit breaker: probes for one mistake tend to crash a target one after another."""

from collections import Counter

from conformance.case import Case
from conformance.targets.base import Crash, Outcome

_CRASHES_AT_A_PLACE = 2
_CRASHES = 8  # for one mistake; a hang counts as that many
_IN_FLIGHT = 16


class CircuitBreaker:
    def __init__(self) -> None:
        self._crashes: Counter[str] = Counter()
        self._crashes_at: Counter[tuple[str, str]] = Counter()
        self._in_flight: dict[str, int] = {}
        self._survived: set[str] = set()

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

    def admits(self, case: Case) -> bool:
        """May it go before its like are answered? If so, it counts as on its way."""
        name = case.mistake.name
        trusted = name in self._survived and not self._crashes
        in_flight = self._in_flight.get(name, 0)
        if in_flight >= (_IN_FLIGHT if trusted else 1):
            return False
        self._in_flight[name] = in_flight + 1
        return True

    def forget(self, case: Case) -> None:
        self._in_flight[case.mistake.name] -= 1

    def observe(self, case: Case, outcome: Outcome) -> None:
        name = case.mistake.name
        self.forget(case)
        if isinstance(outcome, Crash):
            self._crashes[name] += _CRASHES if outcome.hung else 1
            self._crashes_at[name, case.place] += 1
        else:
            self._survived.add(name)
