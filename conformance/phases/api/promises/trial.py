"""One check of a promise: the resources that it makes, and what it records."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.document.values import Json
from conformance.document.write import write
from conformance.invariants.check import observed
from conformance.invariants.diagnoses import Diagnosis
from conformance.openapi.resources import ResourceType
from conformance.phases.api.hearing import Hearing
from conformance.phases.api.probes import PROBES
from conformance.scenario import Step
from conformance.schema.node import Node
from conformance.targets.api.driver import Driver
from conformance.targets.api.endpoints import Endpoint
from conformance.targets.api.inputs import PARAMETERS
from conformance.targets.api.resources import Attempt, Resource
from conformance.targets.api.values import with_value
from conformance.targets.http.wire import Call


class Trial:
    def __init__(self, driver: Driver, hearing: Hearing, endpoint: Endpoint) -> None:
        self.driver = driver
        self.endpoint = endpoint
        self.operation = endpoint.operation
        self.made: list[Resource] = []
        self._hearing = hearing

    @property
    def listed_kind(self) -> ResourceType | None:
        """What the operation lists, if the run can make such things."""
        kinds = self.driver.graph.made_by.values()
        return next((each for each in kinds if self.operation in each.lists), None)

    @property
    def query(self) -> dict[str, list[Node]]:
        """The schemas of the query parameters that the run may choose."""
        parameters = self.endpoint.parameters
        return {
            each.name: parameters.branches_at(steps)
            for steps, each in (parameters.by_place.items() if parameters else ())
            if parameters and each.location == "query" and each.name not in self.driver.given
        }

    def make(self, kind: ResourceType) -> Resource | None:
        return self.keep(self.driver.make(kind))

    def keep(self, resource: Resource | None) -> Resource | None:
        """None unless it is the run's own, and its id is known."""
        if not (resource and resource.is_ours and resource.is_sure):
            return None
        self.made.append(resource)
        return resource

    def ask(self, query: Mapping[str, Json], about: Resource | None, more: str = "") -> Attempt:
        """The control, with these query parameters. `more` has those that are not declared."""
        arguments = self.endpoint.arguments
        for name, value in query.items():
            arguments = with_value(arguments, ("query", name), value)
        label = self.operation.label
        step = Step(label, PARAMETERS, write(arguments)) if query else Step(label)
        attempt = self.driver.prepare(step, about)
        attempt.call = replace(attempt.call, query=f"{attempt.call.query}&{more}".strip("&"))
        return self.driver.send(attempt)

    def held(self) -> None:
        self._hearing.task(self.endpoint).recorder.cases[Invariant.STATE] += 1

    def gap(self, reason: str) -> None:
        self.held()
        self.endpoint.gap(reason, Invariant.STATE)

    def fail(
        self, diagnosis: Diagnosis, expected: str, got: str, calls: Iterable[Call], detail: str = ""
    ) -> None:
        """`calls` show it, in order."""
        self.held()
        *earlier, last = calls
        failure = observed(Invariant.STATE, diagnosis, expected, got, detail=detail)
        roots = (f"{self.operation.path} {detail}",) if detail else ()
        self._hearing.report(self.endpoint, replace(failure, roots=roots), last, PROBES, earlier)

    def clean_up(self) -> None:
        for resource in reversed(self.made):
            self.driver.discard_if_spare(resource)
