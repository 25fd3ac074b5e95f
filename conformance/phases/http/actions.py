"""The tasks for a surface and for the actions that it offers: `--surface-url` and `--redeem`.

Any contract has them whose module of rules defines `actions` and `balance`.
"""

from collections.abc import Sequence
from copy import copy
from functools import partial
from urllib.parse import urljoin, urlsplit

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.contracts.actions import Action
from conformance.contracts.contract import Contract
from conformance.contracts.pins import Pin
from conformance.engine.commands import Reproducer
from conformance.engine.job import Job
from conformance.engine.task import Batch, Phase, Task
from conformance.errors import InputError, NoVerdictError
from conformance.phases.http.idempotency import IdempotencyCheck
from conformance.phases.http.surface import Surface
from conformance.targets.http.address import escaped, origin_of
from conformance.targets.http.client import JSON, Client
from conformance.targets.http.guard import Guard
from conformance.targets.http.pacing import StoppedError
from conformance.targets.http.served import request_for
from conformance.targets.http.target import HttpTarget, connect
from conformance.targets.http.wire import Call

SURFACE, REDEMPTION = "surface", "redemption"  # the names of the phases


def plan_surface(job: Job) -> Batch:
    config, contract = job.config, job.contracts[0]
    urls = [config.url] if config.url else list(dict.fromkeys(config.target))
    if len(urls) > 1 or not (urls or config.surface_url):
        raise InputError("--redeem takes --surface-url, the one URL that redeems, or both")
    if any(entry.name != contract.name for entry in job.contracts):
        raise InputError("--surface-url and --redeem take one CONTRACT")
    if (config.redeem or urls) and not contract.rulebook.member("actions"):
        raise InputError(
            f"{contract.name} has no live actions: --surface-url goes alone, with no --redeem"
        )
    reader = (
        connect(config.surface_url, "--surface-url", job.options) if config.surface_url else None
    )
    writer = connect(urls[0], "--url", job.options) if urls else None
    command = _command(job, reader, writer)
    if reader is None and not job.pins:  # then the one URL can only be a surface's
        reader, writer = writer, None
    elif reader and writer and reader.address.shown == writer.address.shown:
        writer = None
    tasks, surface = [], None
    if reader:
        surface = Surface(job, reader)
        judged = [Invariant.VALIDATION, *[Invariant.RULES] * bool(contract.rulebook)]
        target = HttpTarget(reader, request_for(reader))
        tasks.append(Task(job, contract, target, [Phase(SURFACE, surface.check)], command, judged))
    if config.redeem and (client := writer or reader):
        if surface is None:
            _stand_in_action(contract, job.pins)
        schema = copy(contract.schema)
        schema.entry = f"#/{REDEMPTION}"
        target = HttpTarget(client, Call("POST", client.address.path, headers=JSON))
        phase = Phase(REDEMPTION, partial(_redeem, client, surface))
        judged = [Invariant.VALIDATION, Invariant.RULES, Invariant.ROBUSTNESS]
        tasks.append(Task(job, replace(contract, schema=schema), target, [phase], command, judged))
    return Batch(tasks)


def _command(job: Job, reader: Client | None, writer: Client | None) -> Reproducer:
    spec = job.contracts[0].spec
    words = [spec.partition("#")[0] if job.contracts[1:] else spec]
    words += ["--surface-url", reader.address.shown] if reader else []
    flag = "--url" if job.config.command == "fuzz" else "--target"
    words += [flag, writer.address.shown] if writer else []
    return Reproducer(job, (*words, *["--redeem"] * job.config.redeem), is_seeded=False)


def _redeem(client: Client, surface: Surface | None, task: Task) -> None:
    def balance() -> int:
        assert surface
        client.close()  # a server may take one connection at a time
        return surface.balance()

    task.recorder.selected += 1
    try:
        action, call = _chosen(task, client, surface)
        client.guard = Guard(call)
        note = f"redeemed through {action.name}: POST {call.path}"
        task.recorder.note(client.credentials.secrets.masked(note))
        shown = surface and task.contract.rulebook.member("balance")(surface.document)
        reader = None if shown is None else balance
        IdempotencyCheck(client, call, action, reader, task).run()
    except StoppedError as error:
        raise NoVerdictError(str(error)) from None
    finally:
        client.close()


def _chosen(task: Task, client: Client, surface: Surface | None) -> tuple[Action, Call]:
    """The cheapest action on offer, and its request less the body."""
    given, pins = Call("POST", client.address.path, headers=JSON), task.job.pins
    if surface is None:
        return _stand_in_action(task.contract, pins), given
    if surface.document is None:
        raise NoVerdictError(
            "nothing is redeemed: --surface-url must give a document that keeps the contract"
        )
    offers = [
        (action, call)
        for action in task.contract.rulebook.member("actions")(surface.document)
        if (call := _request(action, surface.client)) and _suits(action, pins)
    ]
    if surface.client is not client:
        here = [offer for offer in offers if offer[1].path == given.path]
        offers = [(action, given) for action, _ in here or offers]
    if not offers:
        raise NoVerdictError("the surface offers no action that this account can redeem")
    return min(offers, key=lambda offer: (offer[0].cost is None, offer[0].cost or 0))


def _stand_in_action(contract: Contract, pins: Sequence[Pin]) -> Action:
    """The module's own `ACTION`, for the item that `--set` names."""
    action: Action | None = contract.rulebook.member("ACTION")
    items = [pin.value_for("") for pin in pins if action and pin.names == (action.item,)]
    if action is None or not items:
        other = f", or --set /{action.item}=VALUE" if action else ""
        raise InputError(f"--redeem needs --surface-url to learn what can be redeemed{other}")
    members = {**action.input["properties"], action.item: {"const": items[0]}}
    return replace(action, input={**action.input, "properties": members})


def _suits(action: Action, pins: Sequence[Pin]) -> bool:
    offered = action.input["properties"][action.item].get("const")
    return all(pin.value_for("") == offered for pin in pins if pin.names == (action.item,))


def _request(action: Action, client: Client) -> Call | None:
    """None if its link leaves the origin."""
    address = client.address
    url = urljoin(f"{address.origin}{address.path}", action.href)
    if origin_of(url) != address.origin:
        return None
    parts = urlsplit(url)
    return Call("POST", escaped(parts.path), escaped(parts.query), headers=JSON)
