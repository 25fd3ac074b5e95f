"""All that is kept of one server's examination."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from conformance.builtin.velox.live.causes import Cause
from conformance.builtin.velox.live.ledger import Fault
from conformance.builtin.velox.live.probes import Probe
from conformance.builtin.velox.wire import Answer

_PLACES = 200


@dataclass
class Group:
    """The probes that fail for one cause, and the fault to show."""

    fault: Fault
    shown_by: tuple[str, ...]  # the ids of the probes that it takes; empty for the whole run
    other_target: str | None = None  # that it takes to show it
    cases: int = 0
    places: dict[str, None] = field(default_factory=dict)
    failing: dict[str, None] = field(default_factory=dict)  # the ids that need no seed


@dataclass
class Record:
    groups: dict[str, Group] = field(default_factory=dict)  # by the message of their cause
    cases: int = 0
    replies: int = 0
    uncompared: int = 0  # replies that differ between transports, but also from call to call
    unjudged: Counter[str] = field(default_factory=Counter)  # by reason
    left_out: Counter[str] = field(default_factory=Counter)
    missing_methods: dict[str, None] = field(default_factory=dict)  # named as safe, but unknown
    answers: dict[str, tuple[Probe, Answer]] = field(default_factory=dict)  # only to compare
    _counted: set[tuple[str, str]] = field(default_factory=set)

    def knows(self, cause: Cause) -> bool:
        return cause.message in self.groups

    def add(self, fault: Fault, shown_by: Sequence[Probe], other_target: str | None = None) -> None:
        key, probe = fault.cause.message, fault.probe
        ids = tuple(each.id for each in shown_by)
        group = self.groups.setdefault(key, Group(fault, ids, other_target))
        self.answers.pop(probe.id, None)
        if (key, probe.id) not in self._counted:
            self._counted.add((key, probe.id))
            group.cases += 1
        if ":random:" in probe.id:  # its id and its place are others under another seed
            return
        group.failing[probe.id] = None
        if probe.place and len(group.places) < _PLACES:
            group.places[probe.place] = None
