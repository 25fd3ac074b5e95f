"""What one target is held to on one contract."""

from collections.abc import Iterable
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from conformance.case import Case, Invariant, Role
from conformance.contracts.canonical_form import CanonicalForm
from conformance.contracts.contract import Contract
from conformance.generate.cases import Generator
from conformance.invariants.tolerance import Tolerator
from conformance.schema.node import Node
from conformance.schema.verdict import DUPLICATE_KEY, Expect
from conformance.targets.base import Identity

OWNERS = {
    Role.IDENTIFIER: Invariant.IDENTIFIERS,
    Role.DECIMAL: Invariant.DECIMALS,
    Role.VERSION: Invariant.VERSIONING,
}


class Terms(Struct, frozen=True, dict=True):
    contract: Contract
    identity: Identity
    tolerate: tuple[str, ...] = ()
    gives_verdicts: bool = True  # a live server replies to a document without judging it

    def can(self, ability: str) -> bool:
        return ability in self.identity.can

    @cached_property
    def tolerator(self) -> Tolerator:
        return Tolerator(self.contract, self.tolerate)

    @cached_property
    def canonical_form(self) -> CanonicalForm:
        form = self.contract.canonical
        return form if form.profile else replace(form, profile=self.identity.profile)

    @property
    def roles(self) -> frozenset[Role]:
        return self.contract.role_map.in_use

    @cached_property
    def judges_of_output(self) -> set[Invariant]:
        return {Invariant.VALIDATION, *(OWNERS[role] for role in self.roles if role in OWNERS)}

    @cached_property
    def why_fit_is_needed(self) -> str:
        """Empty unless small edits fail to make documents that keep the rules."""
        rulebook = self.contract.rulebook
        if not rulebook or rulebook.has_fit:
            return ""
        names = ", ".join(Generator(self.contract).rules_left_broken())
        advice = "give the module of rules a function `fit` that repairs a document"
        return names and f"few documents keep the rule {names}, so few must be accepted: {advice}"

    def expects(self, case: Case) -> Expect:
        if not self.gives_verdicts:
            return Expect.EITHER
        if not self.can("rules"):
            return case.expect
        if case.rule:
            is_a_must = self.contract.rulebook.named(case.rule).level == "must"
            return Expect.REJECT if is_a_must else Expect.EITHER
        lacks_context = case.context is None and self.contract.rulebook.needs_context
        return Expect.EITHER if case.expect is Expect.ACCEPT and lacks_context else case.expect

    def owner(self, case: Case) -> Invariant:
        """The invariant that a wrong answer to `case` breaks."""
        if case.rule and case.expect is Expect.EITHER:
            return Invariant.RULES
        if case.invariant is Invariant.RULES and not self.can("rules"):
            return Invariant.VALIDATION
        if case.invariant is Invariant.ROBUSTNESS and case.latitude == (DUPLICATE_KEY,):
            return Invariant.VALIDATION  # either answer is right, and what is emitted is judged
        # These have no documents of their own to accept or refuse.
        borrowed = case.invariant in (Invariant.CANONICAL, Invariant.TRANSPORT)
        return Invariant.VALIDATION if borrowed else case.invariant

    def owner_of(self, nodes: Iterable[Node]) -> Invariant | None:
        """The invariant that a place belongs to by its role."""
        assigned = self.contract.role_map.among(nodes)
        return OWNERS.get(assigned.role) if assigned else None
