"""One entry point of a contract, with all that is promised about it."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from msgspec import Struct, field

from conformance.case import Role
from conformance.contracts.canonical_form import CanonicalForm
from conformance.contracts.layout import Layout
from conformance.contracts.ordinary import Ordinary
from conformance.contracts.roles import InferredRole, Roles, Source
from conformance.contracts.rules import Rulebook
from conformance.document.pointer import Steps, at
from conformance.document.values import Json
from conformance.errors import InputError
from conformance.schema.load import Schema
from conformance.schema.node import Node
from conformance.schema.oracle import Oracle


class Version(Struct, frozen=True):
    """An earlier release of a contract, at the same entry point."""

    name: str
    schema: Schema
    note: str = ""


class Contract(Struct, eq=False, dict=True):
    name: str
    spec: str  # names just this entry on a command line
    schema: Schema
    roles: Mapping[str, Role] | None = None  # by the location of a subschema; None: infer them
    remarks: tuple[str, ...] = ()
    stand_ins: Mapping[str, str] = field(default_factory=dict)  # a remark, by its first location
    version: str | None = None  # the name of the release that `schema` is
    versions: tuple[Version, ...] = ()  # oldest first
    rulebook: Rulebook = field(default_factory=Rulebook)
    context_schema: Schema | None = None
    one_way_members: frozenset[str] = frozenset()  # names that an echo may add, or leave out
    envelope: int = 0  # outer levels of a document that only hold its parts, and are never sent
    is_definition: bool = False  # one of a file of definitions, whose sweeps share their work
    audit: Mapping[str, Json] = field(default_factory=dict)  # the manifest's table of that name
    reference: str | None = None  # the target to check when none is named
    phases: tuple[str, ...] = ()  # the modules that plan its own checks of live servers
    folder: Path = Path()  # of its manifest
    canonical: CanonicalForm = field(default_factory=CanonicalForm)
    real_texts: frozenset[str] = frozenset()  # from `--set`: they count as examples
    given_roles: Mapping[str, Role] = field(default_factory=dict)  # by `--role`, beside the rest

    @property
    def entry(self) -> str:
        return self.schema.entry

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.schema.root)

    @cached_property
    def role_map(self) -> Roles:
        declared = {**(self.roles or {}), **self.given_roles}
        return Roles(self.layout, declared, infers=self.roles is None)

    @cached_property
    def ordinary(self) -> Ordinary:
        return Ordinary(self.layout, self.role_map, self.oracle.is_valid)

    @cached_property
    def oracle(self) -> Oracle:
        return Oracle(self.schema, self._has_loose_decimal)

    def _has_loose_decimal(self, document: Json) -> bool:
        """Whether a valid document has a decimal that a target may refuse."""
        roles = self.role_map
        if not roles.loose_nodes:
            return False
        places = (steps for steps, _ in roles.loose_decimals(document))
        if not (suspects := [each for each in places if at(document, each) not in self.real_texts]):
            return False
        nodes = self.nodes_in(document)
        return any(roles.must_accept(nodes.get(steps, ())) is not None for steps in suspects)

    def nodes_in(self, document: Json) -> dict[Steps, list[Node]]:
        """The subschemas that apply at each place of a valid document."""
        nodes: dict[Steps, list[Node]] = {}
        for steps, node in self.oracle.applied(document):
            nodes.setdefault(steps, []).append(node)
        return nodes

    @property
    def reading_notes(self) -> tuple[str, ...]:
        """What was assumed in reading the schema, which bears on every verdict."""
        return (*self.schema.notes, *self.remarks)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """All that a report must say about how the contract was read."""
        on_versions = (f"version {each.name}: {each.note}" for each in self.versions if each.note)
        return (*self.reading_notes, *on_versions, *(each.note for each in self.inferred_roles))

    @cached_property
    def inferred_roles(self) -> tuple[InferredRole, ...]:
        inferred: dict[tuple[Role, Source], dict[str, None]] = {}
        for each in self.role_map.assigned.values():
            if each.source is not Source.DECLARED:
                inferred.setdefault((each.role, each.source), {})[each.location] = None
        return tuple(
            InferredRole(str(role), str(source), tuple(locations))
            for (role, source), locations in inferred.items()
        )

    def role_of(self, node: Node) -> Role | None:
        """The role of a subschema, which it also takes from its `$ref` and its `allOf`."""
        assigned = self.role_map.of(node)
        return assigned.role if assigned else None

    def defining_role_of(self, node: Node) -> Role | None:
        """Its role, if that names all the cases of its place."""
        assigned = self.role_map.of(node)
        return assigned.role if assigned and assigned.is_defining else None

    def values_with(self, role: Role, document: Json) -> Iterator[tuple[Steps, Json]]:
        """The strings and numbers of a valid document that have a role, each place once."""
        if role not in self.role_map.in_use:
            return
        applied = self.oracle.applied(document)
        for steps in dict.fromkeys(steps for steps, node in applied if self.role_of(node) is role):
            value = at(document, steps)
            if value is not None and not isinstance(value, dict | list):
                yield steps, value

    def check_context(self, context: Json, origin: str) -> None:
        """Raise `InputError` unless the rules can work with this context."""
        if context is None:
            raise InputError(f"{origin}: a context cannot be null")
        if self._context_oracle is None:
            return
        for violation in self._context_oracle.violations(context):
            place = f"{violation.pointer}: " if violation.pointer else ""
            raise InputError(f"{origin} is no context for {self.name}: {place}{violation.message}")

    @cached_property
    def _context_oracle(self) -> Oracle | None:
        return Oracle(self.context_schema) if self.context_schema else None
