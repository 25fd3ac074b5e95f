"""The tasks of `fuzz`: the entry points of a contract, or the operations of an API."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.contracts.contract import Contract
from conformance.contracts.pins import Pin
from conformance.engine.job import Job
from conformance.engine.task import Batch, Phase, Task
from conformance.errors import InputError
from conformance.generate.real_values import with_pins
from conformance.openapi.description import (
    REQUEST,
    Description,
    fetch_description,
    read_description,
)
from conformance.openapi.operations import Operation, operations_of, selected
from conformance.openapi.parameters import filled, given_values
from conformance.openapi.wrapping import wrapped
from conformance.phases.http.actions import plan_surface
from conformance.phases.http.campaign import Campaign
from conformance.phases.http.fuzz import FuzzReproducer, FuzzTarget
from conformance.phases.http.watch import ORIGIN, Watch
from conformance.schema.load import schema_from
from conformance.targets.http.address import Address, is_url
from conformance.targets.http.client import JSON, Client
from conformance.targets.http.secrets import VARIABLE
from conformance.targets.http.target import HttpTarget, connect
from conformance.targets.http.wire import Call

_UNSWEPT = (Invariant.VALIDATION, Invariant.ROBUSTNESS, Invariant.TRANSPORT)


def plan_service(job: Job) -> list[Batch]:
    config = job.config
    if config.surface_url or config.redeem:
        return [plan_surface(job)]
    assert config.url
    client = connect(config.url, "--url", job.options)
    if config.openapi:
        return [_plan_api(job, client, *_description(job, config.openapi, client))]
    return [_plan_entry(job, client, contract) for contract in job.contracts]


def _plan_entry(job: Job, client: Client, contract: Contract) -> Batch:
    path, refit = client.address.path, bool(job.pins) or job.context is not None
    description = Description(wrapped({path: [contract]}), contract.name, None, {})
    operations = list(operations_of(description))
    watch = Watch(client, operations[0], contract, job.context, refit=refit, described=False)
    campaign = Campaign(client, "", operations, [watch], job.seed, job.config.examples)
    target = FuzzTarget(Call("POST", path, headers=JSON), watch, campaign)
    command = FuzzReproducer(job, (contract.spec, "--url", client.address.shown))
    target.task = Task(job, contract, target, target.phases(job), command)
    target.task.recorder = watch.recorder
    return Batch([target.task], after=[target.conclude])


def _description(job: Job, where: str, client: Client) -> tuple[Description, str]:
    """With where it is, fit to be shown."""
    options, refs = job.options, job.config.ref
    if not (is_url(where) or VARIABLE.match(where)):
        return read_description(where, refs), where
    address = Address(where, "--openapi")
    if address.origin != client.address.origin:  # credentials are for the API alone
        bare = replace(options.http, header=(), token_command=None, cert=None, key=None)
        options = replace(options, http=bare)
    else:
        address.inherit(client.address)
    return fetch_description(Client(address, options), refs), address.shown


def _plan_api(job: Job, client: Client, description: Description, shown: str) -> Batch:
    config = job.config
    everything = list(operations_of(description))
    chosen = selected(everything, config.include, config.exclude)
    allowed = [each for each in chosen if config.allow_delete or each.method != "DELETE"]
    if not allowed:
        raise InputError("every operation to be checked is a DELETE, which needs --allow-delete")
    given = given_values(config.param, allowed)
    watches = _watches(client, allowed, job.pins)
    base = client.address.path.rstrip("/")
    campaign = Campaign(
        client=client,
        base=base,
        everything=everything,
        watches=list(watches.values()),
        seed=job.seed,
        examples=config.examples,
        given=given,
        share=0.5 if any(each.body for each in allowed) else 1.0,
    )
    filters = [word for name in config.include for word in ("--include", name)]
    filters += [word for name in config.exclude for word in ("--exclude", name)]
    words = ("--openapi", shown, "--url", client.address.shown)
    whole = FuzzReproducer(job, words, (*filters, *_params(given)))
    targets: list[FuzzTarget] = []

    def task_of(operation: Operation) -> Task:
        watch = watches.get(operation)
        contract = (watch and watch.body) or Contract(operation.label, "", schema_from(True))
        if watch is None:
            withheld = HttpTarget(client, Call(operation.method, operation.path))
            task = Task(job, contract, withheld, [], whole, _UNSWEPT)
            task.recorder.why_idle = "DELETE is called only with --allow-delete"
            return task
        own = {p["name"]: given[p["name"]] for _, p in operation.parameters if p["name"] in given}
        command = replace(whole, alone=("--include", operation.label, *_params(own)))
        targets.append(target := FuzzTarget(filled(operation, base, given), watch, campaign))
        if watch.body:
            target.task = Task(job, contract, target, target.phases(job), command)
        else:
            phases = [Phase(ORIGIN, target.check_reached)]
            target.task = Task(job, contract, target, phases, command, _UNSWEPT)
        target.task.recorder = watch.recorder
        return target.task

    def explore() -> None:
        """schemathesis comes first, as it may find or create what a path must name."""
        try:
            targets[0].explore(targets[0].task)
        finally:
            if not any(watch.success for watch in watches.values()):
                for watch in watches.values():  # it may not be this API at all
                    watch.recorder.scripted.clear()
                    watch.suspects.clear()

    tasks = list(map(task_of, chosen))
    return Batch(tasks, before=[explore], after=[target.conclude for target in targets])


def _params(values: dict[str, str]) -> Iterator[str]:
    for name, value in values.items():
        yield from ("--param", f"{name}={value}")


def _watches(
    client: Client, operations: Sequence[Operation], pins: Sequence[Pin]
) -> dict[Operation, Watch]:
    bodies: dict[Operation, Contract] = {}
    unreadable = {}
    for each in operations:
        try:
            if each.body:
                bodies[each] = each.description.contract(each.label, each.body[1], REQUEST)
        except InputError as error:
            unreadable[each] = f"its body is not swept: {error}"
    bodies = dict(zip(bodies, with_pins(list(bodies.values()), pins), strict=True))
    watches = {each: Watch(client, each, bodies.get(each), refit=bool(pins)) for each in operations}
    for each, why in unreadable.items():
        watches[each].recorder.gap(why, Invariant.VALIDATION)
    return watches
