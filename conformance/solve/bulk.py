"""How large a value would be as text. Values share their parts, so a small one can be vast."""

from conformance import limits
from conformance.document.values import Json

_VALUES_IN_A_DOCUMENT = 10  # of the greatest size


class Scales:
    def __init__(self) -> None:
        # By identity. The value is kept so that no other takes its address.
        self._known: dict[int, tuple[Json, int, int]] = {}

    def is_too_large(self, container: Json) -> bool:
        characters, depth = self._total(container)
        return characters > most_characters() or depth > limits.current().max_depth

    def _measure(self, value: Json) -> tuple[int, int]:
        if not isinstance(value, list | dict):
            return (len(value) + 2 if isinstance(value, str) else 1), 0
        if id(value) not in self._known:
            self._known[id(value)] = value, *self._total(value)
        return self._known[id(value)][1:]

    def _total(self, container: Json) -> tuple[int, int]:
        parts = [*container, *container.values()] if isinstance(container, dict) else container
        characters, deepest = 2, 0
        for size, depth in map(self._measure, parts):
            characters += size + 1
            deepest = max(deepest, depth)
        return characters, deepest + 1


def most_characters() -> int:
    """In a whole document."""
    return _VALUES_IN_A_DOCUMENT * limits.current().max_document_size
