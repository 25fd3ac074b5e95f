"""The resources that a run has made or found."""

from dataclasses import dataclass

from conformance.document.values import Json
from conformance.openapi.resources import ResourceType
from conformance.phases.operations.service import Step
from conformance.targets.http.wire import Call


@dataclass(eq=False)
class Resource:
    kind: ResourceType
    values: dict[str, Json]  # of the parameters that lead to it, by their keys
    is_ours: bool = False
    parents: tuple["Resource", ...] = ()
    step: Step | None = None  # that made it
    call: Call | None = None
    id_member: str | None = None  # under which it shows its id
    is_sure: bool = False  # that `values` does name it
    is_deleted: bool = False
    is_spoilt: bool = False  # it holds what should have been refused

    @property
    def id(self) -> Json:
        return self.values[next(reversed(self.kind.names))]

    @property
    def is_alive(self) -> bool:
        return not self.is_deleted and all(each.is_alive for each in self.parents)

    @property
    def is_usable(self) -> bool:
        return self.is_alive and not self.is_spoilt

    @property
    def calls(self) -> tuple[Call, ...]:
        """Those that made it, after those that made what it needs."""
        earlier = [call for parent in self.parents for call in parent.calls]
        return tuple(dict.fromkeys([*earlier, *([self.call] if self.call else [])]))
