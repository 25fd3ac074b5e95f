"""An input of an operation as the target of a task."""

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property, partial
from itertools import count

from msgspec.structs import replace

from conformance.case import Case
from conformance.document.pointer import Steps
from conformance.document.values import ABSENT, Json
from conformance.document.write import write
from conformance.engine.task import Phase, Task
from conformance.errors import NoVerdictError
from conformance.generate import mistakes
from conformance.invariants.exchange import Exchange
from conformance.openapi.encoding import UnsendableError
from conformance.openapi.operation import (
    Operation,
)
from conformance.openapi.resources import ResourceGraph, shape
from conformance.phases.api.follow_ups import beside_others, overwrites
from conformance.phases.api.scripts import Scripts
from conformance.phases.api.thinning import ThinSweep
from conformance.phases.http.outside import EXPERIMENT
from conformance.targets.api.inputs import (
    Body,
    Input,
    call_of,
)
from conformance.targets.api.resources import Attempt
from conformance.targets.api.session import OperationSession
from conformance.targets.base import Crash, Hello, Session, Target
from conformance.targets.http.pacing import StoppedError
from conformance.targets.http.wire import Call


class OperationTarget(Target):
    """One input of one operation; or none, where only scripts call it."""

    is_deployed = True
    task: Task

    def __init__(self, scripts: Scripts, operation: Operation, chosen: Input | None) -> None:
        self.client = scripts.service.client
        self.name = self.client.address.shown
        self.scripts = scripts
        self.operation = operation
        self.input = chosen
        self._experiments = count()

    @cached_property
    def _session(self) -> OperationSession | None:
        scripts = self.scripts
        if self.input is None:
            return None
        return OperationSession(scripts.controls, self.input, self._send, self._triage_crash)

    def _send(self, attempt: Attempt) -> None:
        self.scripts.read_back.note(self.scripts.read_back.send(attempt))

    def _triage_crash(self, document: Json, crash: Crash) -> None:
        task, name = self.task, f"{EXPERIMENT}:random:{next(self._experiments)}"
        if task.terms:
            case = task.generator.case(name, document, mistakes.RANDOM)
            task.recorder.judge(Exchange(task.terms, replace(case, text=write(document)), crash))

    def open(self, hello: Hello) -> Session | None:
        return self._session

    def excuses(self, text: str, blamed: str | None = None) -> bool:
        return bool(self._session and self._session.excuses(text, blamed))

    def curl(self, entry: str, text: str) -> str | None:
        return self._session.curl(text) if self._session else None

    def sample_request(self) -> Call | None:
        """For a dry run: with no real id in it, as nothing has been made."""
        endpoint = self.scripts.service.of(self.operation)
        arguments = endpoint.parameters.guess(0) if endpoint.parameters else endpoint.arguments
        try:
            call = call_of(self.operation, self.scripts.service.base, arguments)
            if isinstance(self.input, Body) and self.input.plainest is not ABSENT:
                data, media_type = self.input.encoded(write(self.input.plainest))
                headers = (*call.headers, ("Content-Type", media_type))
                return replace(call, body=data, headers=headers)
        except UnsendableError:
            return None
        return call

    @property
    def is_allowed_to_write(self) -> bool:
        return self.operation in self.scripts.driver.guard.allowed

    def changes(self) -> list[str]:
        return list(self.scripts.driver.guard.changed)

    def interrupt(self) -> None:
        self.scripts.conclude(may_ask=False)

    def close(self) -> None:
        """Also a run that ends in an error takes away what it has made."""
        self.scripts.clean_up()

    def if_reached(self, phase: Phase, task: Task) -> Iterable[Case] | None:
        """Run a phase, provided that the service accepts some request with this input."""
        controls, endpoint = self.scripts.controls, self.scripts.service.of(self.operation)
        try:
            is_reached = controls.reach(self.operation)
            why_not = controls.prepare(endpoint, self.input) if self.input else ""
        except StoppedError as stop:
            raise NoVerdictError(str(stop)) from None
        if not (is_reached or endpoint.is_withheld):
            raise NoVerdictError(
                f"{self.operation.label}: {endpoint.why_not}\n{endpoint.said}".strip()
            )
        if not is_reached or why_not:
            task.recorder.why_idle = endpoint.why_not or why_not
            return None
        if self.input and not task.recorder.accepted.cases:
            control = task.generator.case(":control", self.input.control, mistakes.RANDOM)
            task.recorder.accepted.add(control)
        if self._session:
            self._session.is_in_order = False
        cases = phase.run(task)
        if cases is None or not task.job.is_whole:  # one that is asked for by its id is sent
            return cases
        if phase.name == "sweep":
            return self._thin.sweep(cases)
        return self._thin.random(cases) if phase.name == "random" else cases

    def closer_look(self, task: Task) -> Iterator[Case]:
        yield from self._thin.closer_look()
        if isinstance(self.input, Body) and self._thin.has_news:
            yield from beside_others(self.input, task)

    def overwrites(self, task: Task) -> Iterator[Case] | None:
        assert self._session
        self._session.is_in_order = True
        return overwrites(self.input, task) if isinstance(self.input, Body) else None

    @cached_property
    def _thin(self) -> ThinSweep:
        assert self.input
        owner = partial(_owner, self.scripts.driver.graph, self.input)
        return ThinSweep(self.scripts.thinning, self.input, owner, self.task)


def _owner(graph: ResourceGraph, chosen: Input, steps: Steps) -> Hashable:
    """The type of resource that a place is about, also in an update of a whole collection."""
    operation = chosen.operation
    if not isinstance(chosen, Body):
        named = (n.key for n in graph.needs[operation] if (n.location, n.name) == steps[:2])
        # An id that a write may not be sent with must still be tried in a read.
        return next(((graph.by_key[key], operation.method == "GET") for key in named), None)
    path = shape(operation.path)
    alike = (operation, *(each for each in graph.made_by if shape(each.path) == path))
    return next(filter(None, map(graph.written_by, alike)), path)
