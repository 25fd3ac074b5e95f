"""The subschemas under audit, and what the checks need to know about their surroundings."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from conformance.audit.budget import Budget
from conformance.contracts.contract import Contract
from conformance.diff.likeness import alike
from conformance.document.values import Json
from conformance.generate.site import UNEVALUATED
from conformance.schema.node import Node, conjuncts, reachable_from
from conformance.solve.formula import Formula, all_of
from conformance.solve.search import Miss
from conformance.solve.solver import Solver
from conformance.solve.translate import Clause, Translator

if TYPE_CHECKING:
    from conformance.audit.spot import Spot

_INDIRECT = ("$ref", "allOf", "anyOf", "oneOf", "if", "dependentSchemas", *UNEVALUATED)


class AuditScope:
    """`others` are subschemas that no entry point need lead to, such as unused definitions."""

    def __init__(
        self,
        contracts: Sequence[Contract],
        others: list[Node],
        budget: Budget,
        *,
        is_declared: bool = True,
    ) -> None:
        """`is_declared`: someone chose the entry points, which are not just all that a file has."""
        self.is_declared = is_declared
        self.contracts = contracts
        self.schema = contracts[0].schema
        self.budget = budget
        self.roots = list(dict.fromkeys((*(each.schema.root for each in contracts), *others)))
        self.by_root = {each.schema.root: each for each in reversed(contracts)}
        self.stand_ins = {at: why for each in contracts for at, why in each.stand_ins.items()}
        self.nodes = reachable_from(self.roots)
        self.spots: dict[Node, list[Spot]] = {}  # where each subschema judges a value
        self.translator = Translator(alike(self.roots))
        self.formula = self.translator.formula
        self._solver = Solver(formats=False, steps=budget.steps, deadline=budget.deadline)

    def solve(self, *formulas: Formula) -> Json | Miss:
        answer = self._solver.solve(all_of(formulas))
        if answer is Miss.BEYOND_US:
            self.budget.check()
        return answer

    def is_empty(self, *formulas: Formula) -> bool:
        return self.solve(*formulas) is Miss.EMPTY

    def around(self, node: Node) -> list[Node]:
        """The node, and all that judge the same value wherever it is used."""
        chain = [node]
        while holder := self._holders.get(chain[-1]):
            chain.append(holder)
        return conjuncts(chain)

    def direct_clauses(self, nodes: Iterable[Node]) -> list[Clause]:
        """What the nodes demand, whichever of their branches is taken."""
        clauses = (clause for node in nodes for clause in self.translator.clauses(node))
        return [clause for clause in clauses if clause.keyword not in _INDIRECT]

    def setting(self, node: Node) -> Formula:
        """What is sure to hold of any value that reaches the branches of a node."""
        return all_of(clause.formula for clause in self.direct_clauses(self.around(node)))

    def place_name(self, contract: Contract, name: str) -> str:
        """A place in a document, after the name of its entry point if there are several."""
        if contract.schema.sources.main.is_api and not self.is_declared:
            return f"{contract.name} {name}".rstrip()
        return contract.entry.rpartition("/")[2] + name if len(self.contracts) > 1 else name

    def node_at(self, pointer: str) -> Node | None:
        """The subschema that is at, or holds, a pointer."""
        while "/" in pointer and pointer not in self._by_location:
            pointer = pointer.rpartition("/")[0]
        return self._by_location.get(pointer)

    def places_of(self, pointer: str) -> tuple[str, ...]:
        """Where documents use that subschema."""
        node = self.node_at(pointer)
        return tuple(spot.name for spot in self.spots.get(node, ())) if node else ()

    @cached_property
    def _by_location(self) -> dict[str, Node]:
        return {node.location: node for node in self.nodes}

    @cached_property
    def incomplete(self) -> set[Node]:
        """Those that lead to a keyword that was left out, and may allow less than it seems."""
        return self.leading_to(node for node in self.nodes if node.gaps)

    @cached_property
    def unsure(self) -> set[Node]:
        """Those that may also allow more, since such a gap can count against a value."""
        return self.leading_to(node for node in self.incomplete if self._turns_on_a_gap(node))

    def _turns_on_a_gap(self, node: Node) -> bool:
        if node.unevaluated_properties or node.unevaluated_items:
            return True
        return not self.incomplete.isdisjoint((*node.one_of, node.not_, node.if_, node.contains))

    def leading_to(self, targets: Iterable[Node]) -> set[Node]:
        pending = list(targets)
        found = set(pending)
        while pending:
            users = set(self._users.get(pending.pop(), ())) - found
            found |= users
            pending += users
        return found

    @cached_property
    def _users(self) -> dict[Node, list[Node]]:
        users: dict[Node, list[Node]] = {}
        for node in self.nodes:
            for child in (*node.in_place(), *node.inside()):
                users.setdefault(child, []).append(node)
        return users

    @cached_property
    def _holders(self) -> dict[Node, Node]:
        """For a branch that is written in place and used only there, the node that holds it."""
        return {
            child: node
            for node in self.nodes
            for child in node.in_place()
            if child not in node.refs and child is not node.not_ and self._users[child] == [node]
        }
