"""The strings of a state, length by length.

Layer `n` is the set of states that `n` characters can lead to. Layers are built only as far as a
question needs, and once one recurs they all do, so great lengths cost little.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count, islice

from conformance import limits
from conformance.regex import charset
from conformance.regex.derivatives import accepts, moves
from conformance.regex.terms import Term

States = frozenset[Term]

_LAYERS_PER_STATE = 40  # on average, before the work counts as past the limit on states


class Automaton:
    def __init__(self, start: Term) -> None:
        self.start = start
        self._layers: list[States] = [frozenset((start,))]
        self._depths = {self._layers[0]: 0}
        self._loop: int | None = None  # the depth of the layer that follows the last
        self._seen = {start}
        self._final = {start} if accepts(start) else set()
        self._entries = 1
        self._sizes = [1]  # by depth, what the layers so far count for against the limit

    def lengths(self, least: int, most: int | None) -> Iterator[int]:
        """The lengths that some string has, from the least up."""
        barren = 0
        for length in count(least):
            if most is not None and length > most:
                return
            if not self._final.isdisjoint(self._layer(length)):
                barren = 0
                yield length
            elif self._loop is not None and length >= self._loop:
                barren += 1
                if barren >= len(self._layers) - self._loop:
                    return

    def greatest_length(self, most: int) -> int | None:
        self._layer(most)
        depth = len(self._layers)
        period = 0 if self._loop is None else depth - self._loop
        candidates = (*range(most, max(most - period, -1), -1), *range(min(most, depth), -1, -1))
        return next((n for n in candidates if not self._final.isdisjoint(self._layer(n))), None)

    def depth_within(self, states: int, most: int) -> int:
        """How deep, up to `most`, the automaton can be built with about this many states."""
        states = min(states, limits.current().max_automaton_states // 2)
        for depth in range(most):
            self._layer(depth)
            if depth >= len(self._sizes):
                break
            if self._sizes[depth] > states:
                return depth
        return most

    def goes_past(self, depth: int) -> bool:
        return any(map(moves, self._layer(depth)))

    def route(self, length: int) -> list[States]:
        """For each character of a string of this length, the states that may follow it."""
        viable = self._layer(length) & self._final
        route = []
        earlier: dict[tuple[States, States], States] = {}
        for depth in range(length - 1, -1, -1):
            route.append(viable)
            key = (self._layers[self._index(depth)], viable)
            if key not in earlier:
                leading = (state for state in key[0] if not viable.isdisjoint(moves(state)))
                earlier[key] = frozenset(leading)
            viable = earlier[key]
        return route[::-1]

    def strings(self, length: int) -> Iterator[str]:
        """Every string of a length that `lengths` gave, plainest first."""
        route = self.route(length)
        text: list[str] = []
        reached = [self._layers[0]]
        others: dict[int, Iterator[tuple[str, States]]] = {}
        while True:
            for viable in route[len(text) :]:
                character, states = _plainest_step(reached[-1], viable)
                text.append(character)
                reached.append(states)
            yield "".join(text)
            while text:  # change the last character that has a successor
                del text[-1], reached[-1]
                at = len(text)
                if at not in others:
                    others[at] = islice(_steps(reached[-1], route[at]), 1, None)
                if following := next(others[at], None):
                    text.append(following[0])
                    reached.append(following[1])
                    break
                del others[at]
            else:
                return

    def _layer(self, depth: int) -> States:
        limit = limits.current().max_automaton_states
        while self._loop is None and depth >= len(self._layers):
            self._grow(limit)
        # The answer must not depend on what was built earlier, under a higher limit.
        if depth and self._sizes[min(depth, len(self._sizes)) - 1] > limit:
            raise limits.exceeded("max_automaton_states", "a pattern")
        return self._layers[self._index(depth)]

    def _index(self, depth: int) -> int:
        if self._loop is None or depth < self._loop:
            return depth
        return self._loop + (depth - self._loop) % (len(self._layers) - self._loop)

    def _grow(self, limit: int) -> None:
        following: set[Term] = set()
        for state in self._layers[-1]:
            following.update(moves(state))
            if max(self._sizes[-1], len(following)) > limit:
                raise limits.exceeded("max_automaton_states", "a pattern")
        fresh = following - self._seen
        self._final.update(filter(accepts, fresh))
        self._seen |= fresh
        # With every state met and none of them final, there is nothing more to find.
        layer = frozenset(following if fresh or self._final else ())
        if layer in self._depths:
            self._loop = self._depths[layer]
            return
        self._depths[layer] = len(self._layers)
        self._layers.append(layer)
        self._entries += len(layer)
        self._sizes.append(max(len(self._seen), self._entries // _LAYERS_PER_STATE))


@lru_cache(maxsize=512)
def automaton(start: Term) -> Automaton:
    return Automaton(start)


def _steps(states: States, viable: States) -> Iterator[tuple[str, States]]:
    """Each character that leads to a viable state, plainest first, with where it leads."""
    usable = [move for state in states for move in moves(state).items() if move[0] in viable]
    for each in charset.plainest_first(charset.union({chars for _, chars in usable})):
        yield each, frozenset(to for to, chars in usable if charset.contains(chars, ord(each)))


@lru_cache(maxsize=4096)
def _plainest_step(states: States, viable: States) -> tuple[str, States]:
    return next(_steps(states, viable))
