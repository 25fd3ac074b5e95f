"""Random near misses: a rich valid document, with one of the sweep's faults at one place."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from conformance import limits
from conformance.choices import Choices, pick
from conformance.contracts.contract import Contract
from conformance.document.pointer import Steps, at, pointer
from conformance.document.values import Json
from conformance.generate.frame import Frame
from conformance.generate.site import Logic, Site
from conformance.generate.sweep import Candidate, Sweep
from conformance.schema.node import Node
from conformance.solve.formula import FALSE, TRUE, all_of

_SHARE_OF_A_PLACE = 40


class NearMisses:
    def __init__(self, contract: Contract, logic: Logic) -> None:
        self._contract = contract
        self._logic = logic
        self._faults = lru_cache(2_000)(self._faults_at)

    def spoilt(self, document: Json, choices: Choices, tries: int) -> Iterator[Candidate]:
        """A valid document with a fault, each time anew. A union may yet let the result through."""
        nodes_at: defaultdict[Steps, list[Node]] = defaultdict(list)
        for steps, node in self._contract.oracle.applied(document):
            nodes_at[steps].append(node)
        # By subschema first, or the items of one long array would get nearly every fault.
        places: defaultdict[tuple[Node, ...], list[Steps]] = defaultdict(list)
        for steps, nodes in nodes_at.items():
            places[tuple(dict.fromkeys(nodes))].append(steps)
        unused = list(places)
        for _ in range(min(tries, len(unused))):
            judges = unused.pop(choices.below(len(unused)))
            if faults := self._faults(judges):
                yield _moved(pick(choices, faults), document, pick(choices, places[judges]))

    def _faults_at(self, judges: tuple[Node, ...]) -> list[Candidate]:
        logic, nodes = self._logic, list(judges)
        # The branches that hold are among the judges, so their unions need not be counted again.
        decided = frozenset(
            clause
            for node in nodes
            for clause in logic.translator.clauses(node)
            if clause.keyword in ("anyOf", "oneOf", "if", "dependentSchemas")
        )
        start = Frame.root(all_of(map(logic.formula, nodes)))
        site = Site(logic, "", nodes, nodes, start, opened=decided)

        def admit(candidate: Candidate) -> tuple[Candidate | None, bool]:
            fault = candidate.probe.raw is None and candidate.isolates
            return candidate if fault else None, True

        budget = limits.current().max_sweep_steps // _SHARE_OF_A_PLACE
        return list(Sweep(logic, nodes[0], admit, budget).at(site))


def _moved(fault: Candidate, document: Json, steps: Steps) -> Candidate:
    value, name = fault.frame.value, fault.probe.step
    if isinstance(name, str) and isinstance(present := at(document, steps), dict):
        others = {other: member for other, member in present.items() if other != name}
        value = others | ({name: value[name]} if name in value else {})
    site = replace(fault.site, name=pointer(steps))
    return replace(fault, site=site, frame=Frame(document, steps, value, TRUE, FALSE))
