"""Valid values of a subschema to experiment with."""

import re
from functools import cache, cached_property
from typing import NamedTuple

from conformance import limits
from conformance.case import Mistake
from conformance.contracts.contract import Contract
from conformance.document.values import Json
from conformance.document.write import write
from conformance.generate.frame import Frame
from conformance.generate.mistakes import PLAIN
from conformance.generate.site import Logic, Site
from conformance.generate.sweep import Candidate, Sweep
from conformance.schema.node import Node, conjuncts
from conformance.solve.formula import all_of
from conformance.solve.search import found

_MOST = 80  # values of one subschema
_SHARE_OF_WORK = 40
_USUAL_FORMS = (
    "https://example.com/a",
    "file:///a",
    "a@example.com",
    "123e4567-e89b-42d3-a456-426614174000",
    "2024-01-02T03:04:05Z",
    "2024-01-02",
    "1.2.3",
    "12345678",
    "YWJj",
)
_QUOTED = re.compile(r"""["']([^"'\s]{1,40})["']""")
_MOST_QUOTED = 3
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
        return Logic(self._contract.role_of)

    def _made(self, judges: tuple[Node, ...]) -> list[Specimen]:
        """The sweep's values for the branches among `judges`, and one of each other branch."""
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
        own = list(Sweep(logic, nodes[0], admit, budget).at(site))
        branches = (branch for node in nodes for branch in (*node.any_of, *node.one_of))
        solved = (logic.solve(logic.formula(branch)) for branch in branches)
        others = [Specimen(PLAIN, value) for value in solved if found(value)]
        distinct: dict[str, Specimen] = {}
        for each in (*own[:_MOST], *others[:_MOST]):
            distinct.setdefault(write(each.value), each)
        return list(distinct.values())


def guesses(reason: str) -> list[Specimen]:
    """Strings for a target that wants a form: the usual ones, and what its reason quotes."""
    quoted = _QUOTED.findall(reason)[:_MOST_QUOTED]
    texts = (
        *_USUAL_FORMS,
        *(form.format(each) for each in quoted for form in ("{}", "{}/a", "a{}")),
    )
    return [Specimen(PLAIN, text) for text in texts]
