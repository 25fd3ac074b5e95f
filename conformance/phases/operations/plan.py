"""The tasks of a whole API: one for each input of each operation."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from urllib.parse import parse_qsl

from msgspec.structs import replace

from conformance.case import Case, Invariant
from conformance.contracts.contract import Contract
from conformance.contracts.modules import import_rules
from conformance.contracts.rules import Rulebook
from conformance.document.write import write
from conformance.engine.commands import Reproducer
from conformance.engine.job import Job
from conformance.engine.task import REPEATS, Batch, Phase, Task
from conformance.errors import InputError, NoVerdictError
from conformance.generate import mistakes
from conformance.generate.real_values import with_pins
from conformance.invariants import all_checks
from conformance.invariants.diagnoses import ABSENT
from conformance.openapi.description import Description
from conformance.openapi.encoding import UnsendableError
from conformance.openapi.operation import (
    FORM,
    MULTIPART,
    Content,
    Operation,
    Parameter,
    essence,
    is_json,
    selected,
)
from conformance.openapi.wrapping import ECHO
from conformance.phases.documents import document_phases
from conformance.phases.http.outside import FuzzReproducer, OutsideCases
from conformance.phases.operations.inputs import (
    ANYTHING,
    Body,
    Input,
    Parameters,
    call_of,
    compose_parameters,
    entry_for,
    sent_as,
)
from conformance.phases.operations.loading import load_description
from conformance.phases.operations.scripts import Scripts
from conformance.phases.operations.service import Endpoint, Service
from conformance.phases.operations.session import OperationSession
from conformance.schema.load import schema_from
from conformance.targets.base import Hello, Session, Target
from conformance.targets.http.client import Client
from conformance.targets.http.pacing import StoppedError
from conformance.targets.http.target import connect
from conformance.targets.http.wire import Call

_UNSWEPT = (Invariant.VALIDATION, Invariant.ROBUSTNESS, Invariant.TRANSPORT)
_NOT_FOR_APIS = (Invariant.CANONICAL, Invariant.VERSIONING, Invariant.RULES, Invariant.INTEROP)
_BY_ROLE = (Invariant.IDENTIFIERS, Invariant.DECIMALS)
_SEQUENCE_SHARE = 0.15  # of the time budget
_CLEAN_UP_SECONDS = 20
_SET_BY_HTTP = ("host", "content-length", "transfer-encoding", "connection", "accept-encoding")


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

    @cached_property
    def _session(self) -> OperationSession | None:
        scripts = self.scripts
        if self.input is None:
            return None
        return OperationSession(scripts.driver, scripts.read_back, self.task, self.input)

    def open(self, hello: Hello) -> Session | None:
        return self._session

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

    def interrupt(self) -> None:
        self.scripts.conclude(may_ask=False)

    def if_reached(self, phase: Phase, task: Task) -> Iterable[Case] | None:
        """Run a phase, provided that the service accepts some request with this input."""
        controls, endpoint = self.scripts.controls, self.scripts.service.of(self.operation)
        try:
            is_reached = controls.reach(self.operation)
            why_not = controls.prepare(endpoint, self.input) if self.input else ""
        except StoppedError as stop:
            raise NoVerdictError(str(stop)) from None
        if not (is_reached or endpoint.is_withheld):
            raise NoVerdictError(f"{self.operation.label}: {endpoint.why_not}")
        if not is_reached or why_not:
            task.recorder.why_idle = (endpoint.why_not or why_not).partition("\n")[0]
            return None
        if self.input and not task.recorder.accepted.cases:
            control = task.generator.case(":control", self.input.control, mistakes.RANDOM)
            task.recorder.accepted.add(control)
        return phase.run(task)


def plan_api(job: Job) -> Batch:
    """Nothing is sent yet, but the description may be fetched."""
    config = job.config
    assert config.url and config.openapi
    # The engine keeps to the time budget. The client must outlast it, to clean up.
    http = replace(job.options.http, time_budget=job.options.http.time_budget + _CLEAN_UP_SECONDS)
    client = connect(config.url, "--url", replace(job.options, http=http))
    description, shown = load_description(job, config.openapi, client)
    chosen = selected(description.operations, config.include, config.exclude)
    allowed = [each for each in chosen if config.allow_delete or each.method != "DELETE"]
    if not allowed:
        raise InputError("every operation to be checked is a DELETE, which needs --allow-delete")
    given = _given_values(config.param, allowed)
    gaps: list[tuple[Operation, str]] = []
    endpoints = _endpoints(client, description, allowed, given, gaps)
    _add_rules_and_pins(job, endpoints)
    scripts = Scripts(Service(job, client, description, endpoints), given)
    outside = OutsideCases(description)
    words = ("--openapi", shown, "--url", client.address.shown)
    tasks = []
    # Nothing is deleted before all else is done with it.
    for operation in sorted(chosen, key=lambda each: each.method == "DELETE"):
        command = _command(job, words, scripts, operation)
        if operation in allowed:
            tasks += _tasks_of(scripts, scripts.service.of(operation), command, outside)
        else:
            tasks.append(_task(scripts, operation, None, [], command))
            tasks[-1].recorder.why_idle = "DELETE is called only with --allow-delete"
    for operation, reason in gaps:
        scripts.service.of(operation).task.recorder.gap(reason, Invariant.VALIDATION)
    if job.is_replay:
        names = {each["contract"] for each in job.corpus.entries.values()} if job.corpus else ()
        tasks = [each for each in tasks if each.contract.name in names]
        if not tasks:
            raise InputError(f"the corpus {config.corpus} has no case for these operations")
        return Batch(tasks, after=[scripts.replay, scripts.conclude])
    after = [scripts.probe_unreached, scripts.search_sequences, scripts.conclude]
    return Batch(tasks, [scripts.greet], after, reserve=_SEQUENCE_SHARE)


def _tasks_of(
    scripts: Scripts, endpoint: Endpoint, command: Reproducer, outside: OutsideCases
) -> list[Task]:
    job, operation = scripts.service.job, endpoint.operation
    inputs: list[Input | None] = [*endpoint.bodies] or [None]
    for chosen in (*inputs, *filter(None, [endpoint.parameters])):
        phases = document_phases(job) if chosen else []
        if job.is_replay and chosen and job.corpus:
            phases *= any(job.corpus.cases_for(chosen.contract))
        elif not (endpoint.tasks or job.is_replay):
            phases.insert(0, Phase("probes", lambda _: scripts.probe(endpoint)))
        if chosen and not job.is_replay:
            media_type = chosen.content.media_type if isinstance(chosen, Body) else None
            phases += outside.phases(job, operation, media_type)
        endpoint.tasks.append(_task(scripts, operation, chosen, phases, command))
    return endpoint.tasks


def _task(
    scripts: Scripts,
    operation: Operation,
    chosen: Input | None,
    phases: list[Phase],
    command: Reproducer,
) -> Task:
    job, target = scripts.service.job, OperationTarget(scripts, operation, chosen)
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
    graph, given = scripts.driver.graph, scripts.driver.given
    endpoint = scripts.service.endpoints.get(operation.label)
    related = (
        graph.related(operation, lambda each: _member_names(scripts.service.of(each)))
        if endpoint
        else [operation]
    )
    names = {parameter.name for each in related for parameter in each.parameters}
    narrowing = [word for each in related for word in ("--include", each.label)]
    narrowing += [
        w for name in given if name in names for w in ("--param", f"{name}={given[name]}")
    ]
    return FuzzReproducer(job, (*words, *narrowing))


def _member_names(endpoint: Endpoint) -> Iterator[str]:
    for body in endpoint.bodies[:1]:
        for node in body.contract.schema.root.reachable()[:200]:
            yield from node.properties


def _given_values(written: Sequence[str], operations: Sequence[Operation]) -> dict[str, str]:
    known = {parameter.name for each in operations for parameter in each.parameters}
    values = {}
    for name, equals, value in (pair.partition("=") for pair in written):
        if not (equals and value.isprintable()):
            raise InputError("--param takes NAME=VALUE, with no control character")
        if name not in known:
            raise InputError(f"--param: no operation to be checked has a parameter {name!r}")
        values[name] = value
    return values


def _endpoints(
    client: Client,
    description: Description,
    operations: Sequence[Operation],
    given: dict[str, str],
    gaps: list[tuple[Operation, str]],
) -> list[Endpoint]:
    """`gaps` gets the inputs that cannot be swept."""
    fixed = {("header", name.lower()) for name, _ in client.credentials.shown()}
    fixed |= {("header", name) for name in _SET_BY_HTTP}
    fixed |= {("query", name.lower()) for name, _ in parse_qsl(client.address.query)}
    fixed |= {(each.location, each.name.lower()) for each in description.security_schemes.values()}
    cookies = [
        value for name, value in client.credentials.headers_given if name.lower() == "cookie"
    ]
    fixed |= {
        ("cookie", c.partition("=")[0].strip().lower()) for v in cookies for c in v.split(";")
    }
    varied: dict[Operation, list[Parameter]] = {}
    description.compose(str(ANYTHING[1]), {})
    for operation in operations:
        own = [p for p in operation.parameters if (p.location, p.name.lower()) not in fixed]
        varied[operation] = own
        compose_parameters(description, operation, own)
    endpoints = []
    for operation, own in varied.items():
        endpoint = Endpoint(operation, None, [])
        try:
            endpoint.parameters = Parameters(description, operation, own) if own else None
        except InputError as error:
            gaps.append((operation, f"its parameters are not swept: {error}"))
            endpoint.arguments = _untyped(own)
        contents = _contents(operation)[: 1 if ("header", "content-type") in fixed else None]
        for content in contents:
            try:
                entry = entry_for(content) if endpoint.bodies else "#"
                endpoint.bodies.append(_body(description, operation, content, entry))
            except InputError as error:
                gaps.append((operation, f"its body in {content.media_type} is not swept: {error}"))
        endpoints.append(endpoint)
    return endpoints


def _untyped(parameters: Sequence[Parameter]) -> dict[str, dict[str, object]]:
    arguments: dict[str, dict[str, object]] = {}
    for each in parameters:
        if each.required:
            arguments.setdefault(each.location, {})[each.name] = next(iter(each.examples), 1)
    return arguments


def _contents(operation: Operation) -> list[Content]:
    """JSON first, and one for each media type however it is spelt."""
    listed = operation.body.content.values() if operation.body else ()
    ordered = sorted(listed, key=lambda each: not is_json(each.media_type))
    by_type = {essence(sent_as(each)): each for each in reversed(ordered)}
    return [each for each in ordered if each in by_type.values()]


def _body(description: Description, operation: Operation, content: Content, entry: str) -> Body:
    body = Body(description, operation, content, entry)
    kinds = {kind for node in body.branches_at(()) for kind in node.types or ()}
    is_form = essence(body.media_type) in (FORM, MULTIPART)
    if not (body.is_json or is_form or kinds <= {"string"}):
        raise InputError("only a string can be written in that media type")
    return body


def _add_rules_and_pins(job: Job, endpoints: Sequence[Endpoint]) -> None:
    bodies = [body for each in endpoints for body in each.bodies]
    for written in job.config.rules:
        pattern, equals, module = written.rpartition("=")
        if not equals:
            raise InputError("--rules takes OPERATION=MODULE, as in 'POST /stays=stay_rules.py'")
        members = vars(import_rules(module, Path()))
        if not (named := [each for each in bodies if each.operation.is_named_by(pattern)]):
            raise InputError(f"--rules {pattern!r} names no operation that has a body")
        for body in named:
            body.contract.rulebook = Rulebook(members, module, body.contract.oracle.is_valid)
    pinned = with_pins([each.contract for each in bodies], job.pins)
    for body, contract in zip(bodies, pinned, strict=True):
        body.contract = contract
        body.pinned = {pin.names[-1] for pin in job.pins if pin.names}
