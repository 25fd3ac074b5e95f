"""An accepted near miss with its fault, and the refused ones that it is set against."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from conformance.case import Case
from conformance.document.values import Json
from conformance.invariants.check import Failure
from conformance.invariants.differences import place_of
from conformance.schema.node import Node
from conformance.triage.evidence import Evidence
from conformance.triage.group import without_branches
from conformance.triage.localise.faults import Fault, Path, common, faults_of

_INDEX = re.compile(r"/[0-9]+(?=/|\Z)")


@dataclass(eq=False)
class Acceptance:
    failure: Failure
    document: Json
    faults: list[Fault]  # at least one

    @property
    def fault(self) -> Fault:
        return self.faults[0]

    @property
    def position(self) -> Path:
        """The way to the faulty value, whichever of its own checks it fails."""
        return tuple(link for link in self.fault.path if link.depth < len(self.fault.steps))


def unindexed(pointer: str) -> str:
    return _INDEX.sub("/*", pointer)


class Guards:
    """Which checks the target is seen to make. A refusal's path is worked out only on demand."""

    def __init__(self, evidence: Evidence, root: Node) -> None:
        self._evidence = evidence
        self._root = root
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
