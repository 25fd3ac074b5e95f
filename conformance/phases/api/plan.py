"""The tasks of a whole API: one for each input of each operation."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.contracts.contract import Contract
from conformance.engine.commands import Reproducer
from conformance.engine.job import Job
from conformance.engine.task import REPEATS, Batch, Phase, Task
from conformance.errors import InputError
from conformance.invariants import all_checks
from conformance.openapi.operation import (
    Operation,
    named,
    selected,
)
from conformance.openapi.wrapping import ECHO
from conformance.phases.api.scripts import Scripts
from conformance.phases.api.target import OperationTarget
from conformance.phases.documents import document_phases
from conformance.phases.http.outside import FuzzReproducer, OutsideCases
from conformance.schema.load import schema_from
from conformance.targets.api.controls import Controls
from conformance.targets.api.endpoints import (
    Endpoint,
    add_rules_and_pins,
    endpoints_of,
    given_values,
)
from conformance.targets.api.inputs import (
    Body,
    Input,
)
from conformance.targets.api.loading import load_description
from conformance.targets.api.service import Service
from conformance.targets.http.target import connect

_UNSWEPT = (Invariant.VALIDATION, Invariant.ROBUSTNESS, Invariant.TRANSPORT)
_NOT_FOR_APIS = (Invariant.CANONICAL, Invariant.VERSIONING, Invariant.RULES, Invariant.INTEROP)
_BY_ROLE = (Invariant.IDENTIFIERS, Invariant.DECIMALS)
_SEQUENCE_SHARE = 0.15  # of the time budget
_CLEAN_UP_SECONDS = 20


def plan_api(job: Job) -> Batch:
    """Nothing is sent yet, but the description may be fetched."""
    config = job.config
    assert config.url and config.openapi
    # The engine keeps to the time budget. The client must outlast it, to clean up.
    http = replace(job.options.http, time_budget=job.options.http.time_budget + _CLEAN_UP_SECONDS)
    client = connect(config.url, "--url", replace(job.options, http=http))
    description, shown = load_description(config.openapi, client, job.options, config.ref)
    description.declare_roles(config.role)
    chosen = selected(description.operations, config.include, config.exclude)
    allowed = [each for each in chosen if config.allow_delete or each.method != "DELETE"]
    if not allowed:
        raise InputError("every operation to be checked is a DELETE, which needs --allow-delete")
    writable = set(named(description.operations, config.allow_write, "--allow-write"))
    given = given_values(config.param, allowed)
    endpoints = endpoints_of(client, description, allowed)
    add_rules_and_pins(endpoints, config.rules, job.pins)
    service = Service(config, client, description, endpoints)
    public = named(description.operations, config.public, "--public")
    scripts = Scripts(job, service, Controls(service, given, writable), public)
    outside = OutsideCases(description)
    words = ("--openapi", shown, "--url", client.address.shown)
    tasks = []
    # What creates is swept first, and so in full. Nothing is deleted before all else is done.
    makers = [each for each in scripts.driver.graph.made_by if each.method == "POST"]
    for operation in sorted(chosen, key=lambda each: (each.method == "DELETE", each not in makers)):
        command = _command(job, words, scripts, operation)
        if operation in allowed:
            tasks += _tasks_of(scripts, scripts.service.of(operation), command, outside)
        else:
            tasks.append(_task(scripts, operation, None, [], command))
            tasks[-1].recorder.why_idle = "DELETE is called only with --allow-delete"
    for endpoint in endpoints:  # now, so that a dry run shows them
        for invariant, reason in endpoint.gaps:
            scripts.hearing.task(endpoint).recorder.gap(reason, invariant)
    if job.is_replay:
        names = {each["contract"] for each in job.corpus.entries.values()} if job.corpus else ()
        tasks = [each for each in tasks if each.contract.name in names]
        if not tasks:
            raise InputError(f"the corpus {config.corpus} has no case for these operations")
        return Batch(tasks, after=[scripts.replay, scripts.conclude])
    after = [scripts.probe_unreached, scripts.search_sequences, scripts.conclude]
    return Batch(tasks, [scripts.greet, scripts.isolate], after, reserve=_SEQUENCE_SHARE)


def _tasks_of(
    scripts: Scripts, endpoint: Endpoint, command: Reproducer, outside: OutsideCases
) -> list[Task]:
    job, operation = scripts.job, endpoint.operation
    tasks = scripts.hearing.tasks[endpoint]
    inputs: list[Input | None] = [*endpoint.bodies] or [None]
    for chosen in (*inputs, *filter(None, [endpoint.parameters])):
        phases = document_phases(job) if chosen else []
        if job.is_replay and chosen and job.corpus:
            phases *= any(job.corpus.cases_for(chosen.contract))
        elif not (tasks or job.is_replay):
            phases.insert(0, Phase("probes", lambda _: scripts.probe(endpoint)))
        if chosen and not job.is_replay:
            media_type = chosen.content.media_type if isinstance(chosen, Body) else None
            phases += outside.phases(job, operation, media_type)
        tasks.append(_task(scripts, operation, chosen, phases, command))
    return tasks


def _task(
    scripts: Scripts,
    operation: Operation,
    chosen: Input | None,
    phases: list[Phase],
    command: Reproducer,
) -> Task:
    job, target = scripts.job, OperationTarget(scripts, operation, chosen)
    is_whole = job.is_whole or "*" in job.config.only
    if is_whole and (swept := [n for n, each in enumerate(phases) if each.name == "sweep"]):
        more = Phase("closer look", target.closer_look), Phase("overwrites", target.overwrites)
        phases[swept[0] + 1 : swept[0] + 1] = more
    phases = [replace(each, run=partial(target.if_reached, each)) for each in phases]
    if chosen is None:
        contract = Contract(operation.label, "", schema_from(True))
        target.task = Task(job, contract, target, phases, command, _UNSWEPT)
    else:
        is_echoed = ECHO in operation.source or job.options.http.echo_pointer is not None
        phases += [REPEATS] if is_echoed and phases and isinstance(chosen, Body) else []
        # Beside the first entry point, a role gets a result only where there are cases for it.
        idle = (*_NOT_FOR_APIS, *(() if chosen.entry == "#" else _BY_ROLE))
        invariants = [each.invariant for each in all_checks() if each.invariant not in idle]
        target.task = Task(job, chosen.contract, target, phases, command, invariants)
    return target.task


def _command(
    job: Job, words: tuple[str, ...], scripts: Scripts, operation: Operation
) -> Reproducer:
    """It names the operation, and those that make, show and delete what it is about."""
    graph = scripts.driver.graph
    endpoint = scripts.service.endpoints.get(operation.label)
    related = (
        graph.related(operation, lambda each: _member_names(scripts.service.of(each)))
        if endpoint
        else [operation]
    )
    names = {parameter.name for each in related for parameter in each.parameters}
    narrowing = [word for each in related for word in ("--include", each.label)]
    given = (each for each in job.config.param if each.partition("=")[0] in names)
    narrowing += [word for each in given for word in ("--param", each)]
    return FuzzReproducer(job, (*words, *narrowing))


def _member_names(endpoint: Endpoint) -> Iterator[str]:
    for body in endpoint.bodies[:1]:
        for node in body.contract.schema.root.reachable()[:200]:
            yield from node.properties
