"""A parameter that many operations share is swept in full in the first few, and lightly after."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator

from conformance.case import Case, Invariant
from conformance.document.pointer import names_in
from conformance.document.values import identity
from conformance.engine.task import Task
from conformance.schema.verdict import Expect
from conformance.targets.api.inputs import Parameters

_IN_FULL = 3  # operations
_LIGHT = 15  # cases, which the sweep's order makes those at the edges of its keywords
_BY_ROLE = (Invariant.IDENTIFIERS, Invariant.DECIMALS)
_REASON = f"their parameter has the same name and schema in {_IN_FULL} operations that got them"


class SharedParameters:
    def __init__(self) -> None:
        self._users: dict[Hashable, list[Parameters]] = defaultdict(list)

    def thinned(self, cases: Iterable[Case], parameters: Parameters, task: Task) -> Iterator[Case]:
        """Every near miss of an identifier or a decimal is still sent."""
        light = {steps for steps in parameters.by_place if self._is_light(parameters, steps)}
        counts: Counter[tuple[str, ...]] = Counter()
        for case in cases:
            counts[steps := names_in(case.pointer)[:2]] += 1
            is_vital = case.expect is Expect.REJECT and case.invariant in _BY_ROLE
            if steps in light and counts[steps] > _LIGHT and not is_vital:
                task.recorder.left_out[_REASON] += 1
            else:
                yield case

    def _is_light(self, parameters: Parameters, steps: tuple[str | int, ...]) -> bool:
        nodes = parameters.branches_at(steps)
        schemas = tuple(identity(node.source) for node in nodes if not node.refs)
        users = self._users[steps, schemas]
        users += [parameters] * (parameters not in users)
        return steps[0] != "path" and users.index(parameters) >= _IN_FULL
