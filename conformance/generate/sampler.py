"""Random valid values. A formula is compiled once into a function of choices and a size."""

from collections.abc import Callable
from functools import lru_cache

from conformance.choices import Choices, pick
from conformance.document.values import TYPES, Json
from conformance.generate.draws import BUILDERS, Draw, is_built_in
from conformance.generate.site import Logic
from conformance.solve.atoms import IS
from conformance.solve.conjunction import Conjunction
from conformance.solve.formula import Formula, Opened, both
from conformance.solve.search import Miss, found

_FREE_DECISIONS = 3  # among independent unions and conditions; the rest follow a known value
_TRIES = 3
_PROVED = 100  # open unions, past which testing each value costs less than proving it needless
_SMALLEST = -5  # the size at which a recursive schema is cut short
_IN_MIND = 12  # weight of a type that an untyped schema has keywords for


class Sampler:
    def __init__(self, logic: Logic) -> None:
        self.solver = logic.solver
        self._logic = logic
        self.compiled: Callable[[Formula], Draw | None] = lru_cache(20_000)(self._compile)
        self._of_kind = lru_cache(5_000)(self._compile_kind)

    def draw(self, formula: Formula, choices: Choices, size: int) -> Json | Miss:
        """About `size` values in all, or fewer."""
        draw = self.compiled(formula)
        return draw(choices, size) if draw else self._logic.solve(formula)

    def _compile(self, formula: Formula) -> Draw | None:
        draws = {kind: self._of_kind(formula, kind, _FREE_DECISIONS) for kind in TYPES}
        untyped = all(draws.values())
        weighted = []
        for kind, draw in draws.items():
            in_mind = formula.by_type[kind] is None
            weight = _IN_MIND if untyped and in_mind else 1 if kind == "null" else 2
            weighted += [draw] * weight if draw else []
        if len(set(weighted)) <= 1:
            return weighted[0] if weighted else None
        return lambda choices, size: weighted[choices.below(len(weighted))](choices, size)

    def _compile_kind(self, formula: Formula, kind: str, decisions: int) -> Draw | None:
        if formula.by_type[kind] is False:
            return None
        known = self.solver.solve(both(formula, IS[kind]))
        conjunction = Conjunction(kind).extended(formula)
        if not found(known) or conjunction is None:
            return None
        if (listed := conjunction.listed()) is not None:
            values = [value for value in listed if conjunction.holds(value, True)] or [known]
            return lambda choices, _: pick(choices, values) if len(values) > 1 else known
        unions = _alternatives(conjunction)
        if unions and decisions:
            goals = [both(formula, branch) for union in unions for branch in union]
            return self._branching(goals, kind, decisions - (len(unions) > 1), known)
        return self._checked(_settled(conjunction, known), known)

    def _branching(self, goals: list[Formula], kind: str, decisions: int, known: Json) -> Draw:
        def draw(choices: Choices, size: int) -> Json:
            if size > _SMALLEST:
                start = choices.below(len(goals))
                for offset in range(len(goals)):
                    goal = goals[(start + offset) % len(goals)]
                    if branch := self._of_kind(goal, kind, decisions):
                        return branch(choices, size)
            return known

        return draw

    def _checked(self, conjunction: Conjunction, known: Json) -> Draw:
        """Construct from the atoms, then test the little that construction does not ensure."""
        build = BUILDERS[conjunction.kind](self, conjunction, known)
        certain = both(IS[conjunction.kind], *conjunction.atoms)
        checks = [atom for atom in conjunction.atoms if not is_built_in(atom, conjunction)]
        undecided = conjunction.undecided()
        for each in undecided:
            breach = both(certain, each.formula.opposite)
            is_dear = len(undecided) > _PROVED or isinstance(each.formula.parts[0], Opened)
            if is_dear or self.solver.solve(breach) is not Miss.EMPTY:
                checks.append(each.formula)
        if not checks and conjunction.kind not in ("array", "object"):
            return build
        check = both(*checks).holds

        def draw(choices: Choices, size: int) -> Json:
            for attempt in range(_TRIES if size > _SMALLEST else 0):
                value = build(choices, size >> 2 * attempt if size > 0 else size)
                if not checks or check(value, True):
                    return value
            return known

        return draw


def _alternatives(conjunction: Conjunction) -> list[list[Formula]]:
    """The branches of each union or condition of the schema that is still open."""
    undecided = conjunction.undecided()
    return [conjunction.alternatives(each.formula) for each in undecided if not each.negated]


def _settled(conjunction: Conjunction, known: Json) -> Conjunction:
    while unions := _alternatives(conjunction):
        taken = (next((each for each in union if each.holds(known)), None) for union in unions)
        branches = [branch for branch in taken if branch]
        narrower = conjunction.extended(both(*branches)) if branches else None
        if narrower is None:
            break
        conjunction = narrower
    return conjunction
