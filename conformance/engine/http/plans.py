"""What `fuzz` is to examine: the entry points of a contract, or the operations of an API."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from conformance.case import Invariant
from conformance.contracts.contract import Contract
from conformance.contracts.pins import Pin
from conformance.engine import Pair
from conformance.engine.http.fuzz import (
    FuzzReproducer,
    FuzzTarget,
    OperationAudition,
    without_sweep,
)
from conformance.engine.http.surface import Redemptions, Surface, stand_in_action
from conformance.engine.settings import Settings
from conformance.errors import InputError
from conformance.generate.real_values import with_pins
from conformance.live.engine import Campaign
from conformance.live.watch import Watch
from conformance.openapi.description import REQUEST, Description
from conformance.openapi.operations import Operation, operations_of, selected
from conformance.openapi.parameters import filled, given_values
from conformance.openapi.wrapping import wrapped
from conformance.reports.shell import command_line, program
from conformance.results import Checked, Status
from conformance.schema.load import schema_from
from conformance.targets.base import Hello, Target
from conformance.targets.http.client import JSON, Client
from conformance.targets.http.target import connect
from conformance.targets.http.wire import Call


def contract_plan(
    contracts: Sequence[Contract], client: Client, settings: Settings, pins: Sequence[Pin]
) -> Iterator[Pair]:
    path, refit = client.address.path, bool(pins) or settings.context is not None
    for contract in contracts:
        description = Description(wrapped({path: [contract]}), contract.name, None, {})
        operations = list(operations_of(description))
        watch = Watch(
            client, operations[0], contract, settings.context, refit=refit, described=False
        )
        campaign = Campaign(client, "", operations, [watch], settings.seed, settings.examples)
        words = (contract.spec, "--url", client.address.shown)
        reproducer = FuzzReproducer(contract.spec, None, settings, words)
        yield contract, FuzzTarget(Call("POST", path, headers=JSON), watch, campaign, reproducer)


class Api(Struct, frozen=True):
    description: Description
    shown: str  # where the description is
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    parameters: Sequence[str] = ()
    allow_delete: bool = False


def api_plan(api: Api, client: Client, settings: Settings, pins: Sequence[Pin]) -> list[Pair]:
    everything = list(operations_of(api.description))
    chosen = selected(everything, api.include, api.exclude)
    allowed = [each for each in chosen if api.allow_delete or each.method != "DELETE"]
    if not allowed:
        raise InputError("every operation to be checked is a DELETE, which needs --allow-delete")
    given = given_values(api.parameters, allowed)
    watches = _watches(client, allowed, pins)
    base = client.address.path.rstrip("/")
    campaign = Campaign(
        client=client,
        base=base,
        everything=everything,
        watches=list(watches.values()),
        seed=settings.seed,
        examples=settings.examples,
        given=given,
        share=0.5 if any(each.body for each in allowed) else 1.0,
    )
    words = ["--openapi", api.shown, "--url", client.address.shown]
    words += ["--allow-delete"] if api.allow_delete else []
    filters = [word for name in api.include for word in ("--include", name)]
    filters += [word for name in api.exclude for word in ("--exclude", name)]
    whole = FuzzReproducer("", None, settings, tuple(words), (*filters, *_params(given)))

    def pair(operation: Operation) -> Pair:
        watch = watches.get(operation)
        contract = (watch and watch.body) or Contract(operation.label, "", schema_from(True))
        if watch is None:
            return contract, Withheld(client.address.shown, contract)
        own = {p["name"]: given[p["name"]] for _, p in operation.parameters if p["name"] in given}
        reproducer = replace(whole, alone=("--include", operation.label, *_params(own)))
        target = FuzzTarget(filled(operation, base, given), watch, campaign, reproducer)
        target.hearing = OperationAudition
        return contract, target

    return list(map(pair, chosen))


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
        watches[each].ledger.gaps[why] = Invariant.VALIDATION
    return watches


class Withheld:
    """An operation that is listed, and not called."""

    selected = 0
    interrupted = False

    def __init__(self, name: str, contract: Contract) -> None:
        self.name = name
        self.problems: list[str] = []
        self._contract = contract

    def hearing(self, *_: Any) -> "Withheld":
        return self

    def open(self, hello: Hello) -> None:
        return None

    def hold(self) -> Checked:
        reason = "DELETE is called only with --allow-delete"
        return without_sweep(self._contract, self.name, Status.NOT_CHECKED, reason)


def surface_plan(
    contracts: Sequence[Contract],
    urls: tuple[str | None, str | None],
    settings: Settings,
    pins: Sequence[Pin],
    *,
    redeem: bool,
) -> list[Pair]:
    """`urls` are those of the surface and of the endpoint that redeems. Either may be missing."""
    contract, options = contracts[0], settings.options
    if any(entry.name != contract.name for entry in contracts):
        raise InputError("--surface-url and --redeem take one CONTRACT")
    if (redeem or urls[1]) and not contract.rulebook.member("actions"):
        raise InputError(
            f"{contract.name} has no live actions: --surface-url goes alone, with no --redeem"
        )
    reader = connect(urls[0], "--surface-url", options) if urls[0] else None
    writer = connect(urls[1], "--url", options) if urls[1] else None
    words = [
        program(),
        "fuzz",
        contract.spec if len(contracts) == 1 else contract.spec.partition("#")[0],
    ]
    words += ["--surface-url", reader.address.shown] if reader else []
    words += ["--url", writer.address.shown] if writer else []
    again = command_line([*words, *["--redeem"] * redeem, *settings.flags])
    if reader is None and not pins:  # then the one URL can only be a surface's
        reader, writer = writer, None
    elif reader and writer and reader.address.shown == writer.address.shown:
        writer = None
    surface = Surface(reader, contracts, settings, again) if reader else None
    targets: list[Target] = [surface] if surface else []
    if redeem and (client := writer or reader):
        if surface:
            surface.will_redeem = True
        else:
            stand_in_action(contract, pins)
        targets.append(Redemptions(client, contracts, settings, again, surface, pins))
    return [(contract, target) for target in targets]
