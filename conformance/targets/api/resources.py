"""The resources that a run has made or found, and its attempts at requests about them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from conformance.document.pointer import Steps, at
from conformance.document.values import ABSENT, Json
from conformance.openapi.resources import Need, ResourceType, shape
from conformance.scenario import Step
from conformance.targets.api.endpoints import Endpoint
from conformance.targets.api.inputs import Body
from conformance.targets.api.values import value_at
from conformance.targets.base import Crash, Unanswered
from conformance.targets.http.wire import Call, Response

GONE = (404, 410)


@dataclass
class Taint:
    """Where the service has stored what it should have refused. That is reported once, as that."""

    ids: set[tuple[str, str]] = field(default_factory=set)  # a member's name, and its value
    paths: set[str] = field(default_factory=set)  # where it is not known which resource it was

    def covers(self, document: Json, steps: Steps) -> bool:
        around = (at(document, steps[:depth]) for depth in range(len(steps) + 1))
        objects = (each for each in around if isinstance(each, dict)) if self.ids else ()
        pairs = ((name, str(value)) for each in objects for name, value in each.items())
        return not self.ids.isdisjoint(pairs)


class Birth(NamedTuple):
    """Of the request that was answered with a resource."""

    status: int
    has_made_up_value: bool  # so no earlier row can have matched it


@dataclass(eq=False)
class Resource:
    kind: ResourceType
    values: dict[str, Json]  # of the parameters that lead to it, by their keys
    is_ours: bool = False
    parents: tuple["Resource", ...] = ()
    step: Step | None = None  # that made it
    call: Call | None = None
    birth: Birth | None = None
    id_member: str | None = None  # under which it shows its id
    is_sure: bool = False  # that `values` does name it
    is_claim: bool = False  # its id was vacant, and a write there was not refused
    is_deleted: bool = False
    is_spoilt: bool = False  # it holds what should have been refused
    damage: str = ""  # why a request about it may crash, whatever that holds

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
    def lineage(self) -> list["Resource"]:
        return [self, *(each for parent in self.parents for each in parent.lineage)]

    @property
    def calls(self) -> tuple[Call, ...]:
        """Those that made it, after those that made what it needs."""
        earlier = [call for parent in self.parents for call in parent.calls]
        return tuple(dict.fromkeys([*earlier, *([self.call] if self.call else [])]))


@dataclass(eq=False)
class Attempt:
    """A request, and later what came of it."""

    endpoint: Endpoint
    step: Step
    subject: Resource | None
    values: dict[str, Json] = field(default_factory=dict)  # real ones, by their keys
    parents: list[Resource] = field(default_factory=list)
    arguments: Json = None
    call: Call = Call("", "")  # noqa: RUF009 (frozen)
    body: Body | None = None
    document: Json = ABSENT  # of the body, as it is sent
    is_valid: bool = True  # under every reading
    is_real: bool = True  # each id in its parameters is that of a resource
    dangling: dict[str, Steps] = field(default_factory=dict)  # members that refer to nothing
    is_routed: bool = True  # it will reach the operation's own code
    is_case: bool = False  # the engine has asked for it, and judges whether it is accepted
    is_trial: bool = False  # of a reduction, so a crash on it is known already
    occasion: str = ""  # what is odd about it, should it crash
    prelude: tuple[Call, ...] = ()  # the writes that it takes to show what it shows
    answer: Response | Crash | Unanswered = Unanswered("not sent")  # noqa: RUF009 (frozen)
    accepted: bool | None = None
    made: Resource | None = None
    is_vacant: bool = False  # its id has just been shown to name nothing
    renewed: frozenset[str] = frozenset()  # the members whose values were another's id
    repeats: Sequence[Resource] = ()  # what it has made before, and may be answered with again
    is_repeat: bool = False  # it was answered with a resource that was there already

    def sent_for(self, needs: Iterable[Need]) -> dict[str, Json]:
        """What its parameters hold for each, by key, whether that is real or made up."""
        return {n.key: value_at(self.arguments, (n.location, n.name)) for n in needs}

    @property
    def about(self) -> object:
        """A resource, or a path that has no id in it."""
        return self.subject or shape(self.endpoint.operation.path)

    @property
    def status(self) -> int:
        return self.answer.status if isinstance(self.answer, Response) else 0
