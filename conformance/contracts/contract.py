"""One entry point of a contract, with all that is promised about it."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from msgspec import Struct, field

from conformance.case import Role
from conformance.contracts.rules import Rulebook
from conformance.document.pointer import Steps, at
from conformance.document.values import Json
from conformance.errors import InputError
from conformance.phrases import first_few
from conformance.schema.load import Schema
from conformance.schema.node import Node, conjuncts
from conformance.schema.oracle import Oracle

_LISTED_PLACES = 5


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

    @property
    def entry(self) -> str:
        return self.schema.entry

    @cached_property
    def _known_roles(self) -> dict[Node, Role | None]:
        return {}

    @cached_property
    def oracle(self) -> Oracle:
        return Oracle(self.schema)

    @property
    def reading_notes(self) -> tuple[str, ...]:
        """What was assumed in reading the schema, which bears on every verdict."""
        return (*self.schema.notes, *self.remarks)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """All that a report must say about how the contract was read."""
        on_versions = (f"version {each.name}: {each.note}" for each in self.versions if each.note)
        return (*self.reading_notes, *on_versions, *self._inference_notes())

    def _inference_notes(self) -> list[str]:
        if self.roles is not None:
            return []
        inferred: dict[Role, list[str]] = {}
        for node in self.schema.root.reachable():
            if node.pattern is not None and (role := self.role_of(node)):
                inferred.setdefault(role, []).append(node.location)
        return [_inference_note(*item) for item in inferred.items()]

    def role_of(self, node: Node) -> Role | None:
        """The role of a subschema, which it also takes from its `$ref` and its `allOf`."""
        if node not in self._known_roles:
            self._known_roles[node] = self._find_role(conjuncts([node]))
        return self._known_roles[node]

    def values_with(self, role: Role, document: Json) -> Iterator[tuple[Steps, Json]]:
        """The strings and numbers of a valid document that have a role, each place once."""
        if role not in self._roles_in_use:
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

    @cached_property
    def _roles_in_use(self) -> set[Role | None]:
        return set(map(self.role_of, self.schema.root.reachable()))

    def _find_role(self, nodes: list[Node]) -> Role | None:
        if self.roles is not None:
            return next((self.roles[n.location] for n in nodes if n.location in self.roles), None)
        patterns = tuple(node.pattern for node in nodes if node.pattern is not None)
        if not patterns:
            return None
        from conformance.contracts.inference import infer_role

        shortest = max(node.min_length or 0 for node in nodes)
        longest = min((n.max_length for n in nodes if n.max_length is not None), default=None)
        return infer_role(patterns, shortest, longest)


def _inference_note(role: Role, locations: list[str]) -> str:
    listed = first_few(locations, _LISTED_PLACES)
    return f"the role {role} was inferred from the pattern at {listed}"
