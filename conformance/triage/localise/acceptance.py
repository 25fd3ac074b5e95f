"""An accepted near miss with its fault, and the refused ones that it is set against."""

import re
from collections import Counter
from collections.abc import Callable, Hashable
from functools import cached_property

from msgspec.structs import replace

from conformance.case import Case
from conformance.clusters import by_key
from conformance.contracts.contract import Contract
from conformance.document.pointer import pointer
from conformance.document.values import Json
from conformance.document.write import write
from conformance.invariants.check import Failure
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.differences import place_of
from conformance.schema.node import Node, conjuncts
from conformance.schema.oracle import Oracle
from conformance.triage.evidence import Evidence
from conformance.triage.group import Group, grouped, root, without_branches
from conformance.triage.localise import mistyped
from conformance.triage.localise.faults import (
    UNIONS,
    Fault,
    Link,
    Path,
    common,
    content,
    faults_of,
)

_INDEX = re.compile(r"/[0-9]+(?=/|\Z)")


CLOSING = ("additionalProperties", "unevaluatedProperties")
# Lenient libraries let these in at every place, so they do not show that nothing is checked.
_HABITS = (mistyped.COERCED, mistyped.NULL_FOR_ABSENT, mistyped.FRACTION)


class Acceptance:
    def __init__(
        self, failure: Failure, document: Json, faults: list[Fault], oracle: Oracle
    ) -> None:
        self.fault = fault = faults[0]
        # A string that was aimed at one branch may be at fault in another.
        if isinstance(fault.value, str) and pointer(fault.steps) == failure.case.pointer:
            failure = replace(failure, case=replace(failure.case, keyword=fault.keyword))
        self.failure = failure
        self.document = document
        self.mistyping = mistyped.mistyping(failure, document, fault, oracle)
        # What it has in common with the same fault at another use of the subschema.
        self.edges: list[Hashable] = [(f.node, f.keyword, f.names, self.mistyping) for f in faults]
        # The way to the faulty value, whichever of its own checks it fails.
        self.position = tuple(link for link in fault.path if link.depth < len(fault.steps))

    @property
    def check(self) -> tuple[Hashable, ...]:
        """The check that it gets past. The members that one object does not require are one."""
        path = self.fault.path
        is_of_member = self.fault.keyword == "required"
        return self.failure.invariant, (*path[:-1], self.has_default) if is_of_member else path

    @property
    def has_default(self) -> bool:
        """Does it lack a required member that has a default or only one value?"""
        if self.fault.keyword != "required":
            return False
        members = (
            each.properties.get(self.fault.names[0]) for each in conjuncts([self.fault.node])
        )
        return any(
            node.const or len(node.enum or ()) == 1 or "default" in node.source
            for node in conjuncts(filter(None, members))
            if isinstance(node.source, dict)
        )

    @property
    def is_habitual(self) -> bool:
        return self.mistyping in _HABITS or self.fault.keyword in CLOSING or self.has_default


def as_group(found: list[Acceptance], diagnosis: Diagnosis) -> Group:
    roots = {key for each in found for key in _roots(each.fault)}
    return grouped((each.failure for each in found), diagnosis, sorted(roots))


def by_invariant(
    failures: list[Failure], diagnosis: Diagnosis, roots: list[str] | None = None
) -> list[Group]:
    parts = by_key(failures, lambda failure: failure.invariant)
    return [grouped(part, diagnosis, roots or ()) for part in parts]


def _roots(fault: Fault) -> list[str]:
    """The keyword with its value, and the subschema, where two keywords are one check."""
    source = fault.node.source if isinstance(fault.node.source, dict) else {}
    if fault.names:
        return [root(fault.keyword, fault.names)]
    roots = [root(fault.keyword, write(source.get(fault.keyword))), root(content([fault.node]))]
    if fault.keyword == "const":  # an unknown tag is one mistake, whichever branch it is tried on
        unions = (link for link in fault.path if link.keyword in UNIONS and link.node)
        roots += [root_of_link(link._replace(detail=None)) for link in unions][-1:]
    return roots


def root_of_link(link: Link) -> str:
    node = link.detail if isinstance(link.detail, Node) else link.node
    return root(content([node])) if node else root(link.depth, link.keyword)


def homes_of(
    groups: list[Group], found: list[Acceptance], keys: Callable[[Acceptance], list[Hashable]]
) -> dict[Hashable, Group]:
    """The group that a further failure belongs to, by each key of the failures in it."""
    known = {id(each.failure): each for each in found}
    homes: dict[Hashable, Group] = {}
    for group in groups:
        for each in filter(None, (known.get(id(failure)) for failure in group.failures)):
            for key in keys(each):
                homes.setdefault(key, group)
    return homes


def unindexed(pointer: str) -> str:
    return _INDEX.sub("/*", pointer)


class Guards:
    """Which checks the target is seen to make. A refusal's path is worked out only on demand."""

    def __init__(self, evidence: Evidence, contract: Contract) -> None:
        self._evidence = evidence
        self._root = contract.schema.root
        self._envelope = contract.envelope
        self._unread = {id(case): (unindexed(case.pointer), case) for case in evidence.refused}
        self._enforced: set[Path] = set()
        self._searched: set[Path] = set()

    @cached_property
    def at(self) -> dict[str, list[Case]]:
        """The near misses that were refused, for each place of which all have been kept."""
        kept: dict[str, list[Case]] = {}
        for case in self._evidence.refused:
            kept.setdefault(case.place, []).append(case)
        return {place: kept[place] for place in kept if not self._forgotten[place]}

    def knows(self, place: str) -> bool:
        return not self._forgotten[place]

    def skipped(self, fault: Fault) -> Path | None:
        """The path to the outermost check of which no near miss was refused, if there is one."""
        length = len(fault.path)
        while length >= 0 and not self._is_enforced(fault, fault.path[:length]):
            length -= 1
        return None if length == len(fault.path) else fault.path[: length + 1]

    @cached_property
    def _forgotten(self) -> Counter[str]:
        return self._evidence.guarded - Counter(case.place for case in self._evidence.refused)

    def _is_enforced(self, fault: Fault, path: Path) -> bool:
        # The subschema of a value is at that value's level.
        if (path[-1].depth + isinstance(path[-1].detail, Node) if path else 0) < self._envelope:
            return True
        if path in self._enforced or path in self._searched:
            return path in self._enforced
        self._searched.add(path)
        around = unindexed(place_of(fault.steps[: path[-1].depth] if path else ()))
        if any(unindexed(without_branches(each)).startswith(around) for each in self._forgotten):
            self._enforced.add(path)  # for all that we know
            return True
        # A keyword that judges one value is broken by a case about that value or its member.
        deepest = around.count("/") + 1 if len(path) >= len(fault.path) - 1 else None
        inner = unindexed(place_of(fault.steps))
        near = [
            (not where.startswith(inner), case.keyword != fault.keyword, key)
            for key, (where, case) in self._unread.items()
            if where.startswith(around) and (deepest is None or where.count("/") <= deepest)
        ]
        for *_, key in sorted(near, key=lambda each: each[:2]):
            self._read(self._unread.pop(key)[1])
            if path in self._enforced:
                return True
        return False

    def _read(self, case: Case) -> None:
        """Of a document with several faults, a refusal shows only what their paths share."""
        _, faults = faults_of(case, self._root)
        path = common(fault.path for fault in faults)
        self._enforced.update(path[:length] for length in range(len(path) + 1) if faults)
