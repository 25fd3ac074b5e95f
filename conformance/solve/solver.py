"""The search: a value for a formula, a proof that there is none, or an honest "unknown".

It builds a value from the atoms alone, and splits a disjunction only if that value fails it.
Most disjunctions, such as "not the other branch of this `oneOf`", are thus never opened.
"""

import math
import time
from collections.abc import Callable, Iterator

from conformance import limits
from conformance.document.values import TYPES, Json
from conformance.solve.arrays import find_array
from conformance.solve.bulk import Scales
from conformance.solve.conjunction import Conjunction, Disjunction
from conformance.solve.formula import All, Formula
from conformance.solve.numbers import find_number
from conformance.solve.objects import find_object
from conformance.solve.search import Miss, Search, found
from conformance.solve.strings import find_string

_FINDERS: dict[str, Callable[[Search, Conjunction], Json | Miss]] = {
    "number": find_number,
    "string": find_string,
    "array": find_array,
    "object": find_object,
}
STEPS = 20_000
_REMEMBERED = 100_000
_WORK_OF_A_STEP, _MOST_WORK_PER_STEP = 10, 60
_WIDE = 30  # alternatives


class _OutOfBudgetError(Exception):
    def __init__(self, why: Miss = Miss.BEYOND_US) -> None:
        self.why = why


class Solver:
    """Values are shared between answers: treat them as frozen.

    `steps` bounds the work on each question, alike on every machine. `deadline`, a time of
    `time.monotonic`, bounds all questions together. `work` measures all that has been done so far.
    """

    def __init__(self, *, formats: bool, steps: int = STEPS, deadline: float = math.inf) -> None:
        self.formats = formats
        self._steps = self._steps_left = steps
        self.work = self._most_work = 0
        self._scales = Scales()
        self._deadline = deadline
        self._answers: dict[Formula, Json | Miss] = {}
        self._open: dict[Formula, bool] = {}  # goals in progress: has one been met again inside?
        self._provisional: list[Formula] = []
        self._doubt: Miss | None = None

    def solve(self, formula: Formula) -> Json | Miss:
        if formula in self._open:
            # The smallest value for a goal holds no other value for the same goal.
            self._open[formula] = True
            return Miss.EMPTY
        if formula not in self._answers:
            if not self._open:
                return self._question(formula)
            self._answer(formula)
        answer = self._answers[formula]
        if answer is Miss.TOO_LARGE or answer is Miss.BEYOND_US:
            self.doubt(answer)
        return answer

    def doubt(self, why: Miss) -> Miss:
        self._doubt = why
        return why

    def spend(self, steps: int = 1, effort: int = 0) -> None:
        self._steps_left -= steps
        self.work += steps * _WORK_OF_A_STEP + effort
        if self._steps_left < 0 or self.work > self._most_work or self.is_out_of_time():
            raise _OutOfBudgetError

    def is_out_of_time(self) -> bool:
        return time.monotonic() > self._deadline

    def _question(self, formula: Formula) -> Json | Miss:
        if len(self._answers) > _REMEMBERED:
            self._answers.clear()
            self._scales = Scales()
        self._steps_left = self._steps
        self._most_work = self.work + self._steps * _MOST_WORK_PER_STEP
        try:
            self._answer(formula)
        except (_OutOfBudgetError, RecursionError) as error:
            self._forget_since(0)
            self._open.clear()
            self._answers[formula] = getattr(error, "why", Miss.BEYOND_US)
        self._provisional.clear()
        return self._answers[formula]

    def _answer(self, formula: Formula) -> None:
        if len(self._open) > 2 * limits.current().max_depth:
            raise _OutOfBudgetError(Miss.TOO_LARGE)
        outer_doubt, self._doubt = self._doubt, None
        mark = len(self._provisional)
        self._open[formula] = False
        answer = self._search(formula)
        if not found(answer):
            answer = self._doubt or Miss.EMPTY
        assumed_empty = self._open.pop(formula)
        if assumed_empty and answer is not Miss.EMPTY:
            self._forget_since(mark)
        if not found(answer) and any(self._open.values()):
            self._provisional.append(formula)
        self._answers[formula] = answer
        self._doubt = outer_doubt

    def _forget_since(self, mark: int) -> None:
        for formula in self._provisional[mark:]:
            self._answers.pop(formula, None)
        del self._provisional[mark:]

    def _search(self, formula: Formula) -> Json | Miss:
        for kind in TYPES:
            if formula.by_type[kind] is False:
                continue
            stack = [self._branches(Conjunction(kind), [formula])]
            while stack:
                conjunction = next(stack[-1], None)
                if conjunction is None:
                    stack.pop()
                    continue
                answer, failed = self._attempt(conjunction)
                if failed:
                    alternatives = conjunction.alternatives(failed.formula)
                    stack.append(self._branches(conjunction, alternatives))
                elif found(answer):
                    return answer
        return Miss.EMPTY

    def _attempt(self, conjunction: Conjunction) -> tuple[Json | Miss, Disjunction | None]:
        """A value from the atoms, and the disjunction to split if that is not good enough."""
        self.spend(effort=len(conjunction.atoms) + len(conjunction.pending))
        if (listed := conjunction.listed()) is not None:
            fitting = (value for value in listed if conjunction.holds(value, self.formats))
            return next(fitting, Miss.EMPTY), None
        earlier_doubt, self._doubt = self._doubt, None
        value = _FINDERS[conjunction.kind](self, conjunction)
        if isinstance(value, list | dict) and self._scales.is_too_large(value):
            value = self.doubt(Miss.TOO_LARGE)
        doubt, self._doubt = self._doubt, earlier_doubt
        # The newest first: that keeps the search on the goal, and off the schema around it.
        undecided = conjunction.undecided()[::-1]
        if found(value):
            failed = (each for each in undecided if not each.formula.holds(value, self.formats))
            return value, next(failed, None)
        if doubt and undecided:
            return value, undecided[0]
        self._doubt = doubt or earlier_doubt
        return value, None

    def _branches(self, known: Conjunction, alternatives: list[Formula]) -> Iterator[Conjunction]:
        is_wide = len(alternatives) > _WIDE
        for each in alternatives:
            # A branch of a `oneOf` also denies all the others, which is dear where they are many.
            if is_wide and isinstance(each, All) and self._is_hopeless(known, each.parts[0]):
                continue
            if conjunction := known.extended(each):
                yield conjunction

    def _is_hopeless(self, known: Conjunction, formula: Formula) -> bool:
        conjunction = known.extended(formula)
        if conjunction is None:
            return True
        answer, failed = self._attempt(conjunction)
        return not found(answer) and failed is None
