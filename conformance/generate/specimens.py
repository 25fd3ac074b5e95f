"""Valid values of a subschema to experiment with."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from itertools import islice, zip_longest
from typing import NamedTuple, TypeAlias

from conformance import limits
from conformance.case import Mistake
from conformance.contracts.contract import Contract
from conformance.document.pointer import Steps
from conformance.document.values import ABSENT, Json
from conformance.document.write import write
from conformance.generate.frame import Frame
from conformance.generate.mistakes import PLAIN
from conformance.generate.outline import Edit, Outline, edited
from conformance.generate.site import Logic, Site
from conformance.generate.sweep import Candidate, Sweep
from conformance.schema.evaluate import evaluate
from conformance.schema.node import Node, conjuncts
from conformance.solve.formula import all_of
from conformance.solve.search import found

_Source: TypeAlias = Callable[[tuple[Node, ...]], list[Json]]
_MOST = 80  # values of one subschema
_MEMBERS = 12  # that are left out, one at a time
_SHARE_OF_WORK = 40
# For a target that wants a form which the schema does not state, or states only loosely.
_USUAL_FORMS = (
    *("2024-01-02T03:04:05Z", "2024-01-02", "03:04:05", "https://example.com/a", "file:///a"),
    *("urn:example:a", "a@example.com", "123e4567-e89b-42d3-a456-426614174000", "1.0.0", "1.0"),
    *("application/json", "12345678", "YWJj", "USD", "US", "en"),
)
_CHOICES = ("anyOf", "oneOf", "if", "dependentSchemas")


class Specimen(NamedTuple):
    mistake: Mistake  # that the sweep tries this value for
    value: Json


class Specimens:
    """They depend on the subschema alone, not on what a run happened to send."""

    def __init__(self, contract: Contract) -> None:
        self._contract = contract
        self.of = cache(self._made)

    @cached_property
    def _logic(self) -> Logic:
        return Logic(self._contract.defining_role_of)

    def plainest(self, judges: tuple[Node, ...]) -> list[Json]:
        """One value, or none if there is none."""
        value = self._logic.solve(all_of(map(self._logic.formula, judges)))
        return [value] if found(value) else []

    def _made(self, judges: tuple[Node, ...]) -> list[Specimen]:
        """The schema's own examples, the sweep's values, and one of each branch."""
        logic, nodes = self._logic, conjuncts(judges or [Node("", True)])
        clauses = (clause for node in nodes for clause in logic.translator.clauses(node))
        decided = frozenset(clause for clause in clauses if clause.keyword in _CHOICES)
        start = Frame.root(all_of(map(logic.formula, nodes)))

        def admit(candidate: Candidate) -> tuple[Specimen | None, bool]:
            probe, is_valid = candidate.probe, candidate.valid
            specimen = Specimen(probe.mistake, candidate.frame.value)
            return specimen if is_valid and probe.raw is None else None, True

        budget = limits.current().max_sweep_steps // _SHARE_OF_WORK
        site = Site(logic, "", nodes, nodes, start, opened=decided)
        swept = list(Sweep(logic, nodes[0], admit, budget).at(site))
        pairs = [(node, branch) for node in nodes for branch in (*node.any_of, *node.one_of)]
        plain = [each for pair in pairs[:_MOST] for each in self.plainest(pair)]
        distinct = {write(each): Specimen(PLAIN, each) for each in self._examples(judges)}
        for each in (*swept[:_MOST], *(Specimen(PLAIN, value) for value in plain)):
            distinct.setdefault(write(each.value), each)
        return list(distinct.values())

    def _examples(self, judges: tuple[Node, ...]) -> list[Json]:
        nodes = conjuncts(judges)
        nodes += conjuncts(branch for node in nodes for branch in (*node.any_of, *node.one_of))
        return _valid(judges, self._contract.layout.examples(nodes))

    def alternatives(self, document: Json, within: Steps = ()) -> Iterator[Json]:
        """Documents that differ inside one place, the likeliest to be accepted first."""
        outline = Outline(document, self._contract)
        inside = [steps for steps in outline.nodes if steps[: len(within)] == within]
        scalars = [steps for steps in inside if not isinstance(outline.value(steps), dict | list)]
        absent = [steps for steps in outline.absent() if steps[: len(within)] == within]

        def with_all(start: Json, places: list[Steps], *sources: _Source) -> Json:
            for steps in places:
                values = (each for source in sources for each in source(outline.judges(steps)))
                for changed in (edited(start, (steps, each)) for each in islice(values, 1)):
                    start = changed if self._contract.oracle.is_valid(changed) else start
            return start

        def others(steps: Steps) -> Iterator[Edit]:
            swept = [each.value for each in self.of(outline.judges(steps))]
            for pair in zip_longest(swept, usual_forms(outline.judges(steps)), fillvalue=ABSENT):
                yield from ((steps, value) for value in pair if value is not ABSENT)

        yield with_all(document, scalars, self._examples)
        yield with_all(document, [within], self._examples)
        yield (likely := with_all(document, scalars, self._examples, _lifelike))
        yield with_all(likely, absent, self._examples, _lifelike, self.plainest)
        yield with_all(document, [within], self.plainest)
        members = (steps for steps in inside if steps != within and isinstance(steps[-1], str))
        yield from (edited(document, (steps, ABSENT)) for steps in islice(members, _MEMBERS))
        # Then one place at a time, taking turns, since any of them may be the one.
        turns = [others(steps) for steps in scalars[:_MOST]]
        turns += [islice(others(steps), 2) for steps in absent[:_MOST]]
        for edits in zip_longest(*turns):
            yield from (edited(likely, edit) for edit in edits if edit)


def usual_forms(judges: tuple[Node, ...]) -> list[Json]:
    return _valid(judges, _USUAL_FORMS)


def _lifelike(judges: tuple[Node, ...]) -> list[Json]:
    """A pattern may well stand for a version or a currency, and its plainest match is none."""
    return usual_forms(judges) if any(node.pattern for node in conjuncts(judges)) else []


def _valid(judges: tuple[Node, ...], values: Iterable[Json]) -> list[Json]:
    outcomes = ((value, [evaluate(node, value) for node in judges]) for value in values)
    return [value for value, each in outcomes if all(o.valid and not o.doubts for o in each)]
