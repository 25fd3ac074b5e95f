"""The tasks of `fuzz CONTRACT`: an endpoint's phases, joined by schemathesis."""

from conformance.contracts.contract import Contract
from conformance.engine.job import Job
from conformance.engine.task import REPEATS, Batch, Task
from conformance.openapi.description import Description
from conformance.openapi.wrapping import wrapped
from conformance.phases.documents import document_phases
from conformance.phases.http.actions import plan_surface
from conformance.phases.http.endpoint import for_an_endpoint
from conformance.phases.http.outside import FuzzReproducer, OutsideCases
from conformance.targets.http.target import HttpTarget, make


def plan_service(job: Job) -> list[Batch]:
    config = job.config
    if config.is_of_a_surface:
        return [plan_surface(job)]
    assert config.url
    target = make(config.url, job.options, "--url")
    return [Batch([_task(job, contract, target)]) for contract in job.contracts]


def _task(job: Job, contract: Contract, target: HttpTarget) -> Task:
    description = Description(wrapped({"/": [contract]}), contract.name, None, {})
    outside = OutsideCases(description).phases(job, description.operations[0], "application/json")
    phases = for_an_endpoint([*document_phases(job), *outside, REPEATS])
    command = FuzzReproducer(job, (contract.spec, "--url", target.name))
    return Task(job, contract, target, phases, command)
