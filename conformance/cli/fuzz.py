"""`conformance fuzz`."""

from typing import TYPE_CHECKING, Any

import click
from msgspec.structs import replace

from conformance.cli.http import http_options, surface_options
from conformance.cli.run_options import context_option, timeout_option, verdict_options
from conformance.cli.running import check, load_contracts, new_seed, read_context
from conformance.cli.signals import interruptible
from conformance.errors import InputError

if TYPE_CHECKING:
    from conformance.contracts.contract import Contract
    from conformance.contracts.pins import Pin
    from conformance.engine import Pair
    from conformance.engine.settings import Settings
    from conformance.openapi.description import Description
    from conformance.targets.http.client import Client

DEFAULT_EXAMPLES = 100

_FOR_AN_API = ("include", "exclude", "param", "allow_delete")


@click.command()
@click.argument("spec", required=False, metavar="[CONTRACT]")
@click.option("--url", metavar="URL", help="The POST endpoint; with --openapi, the API's base.")
@click.option("--openapi", metavar="SPEC", help="A whole API's description: a file or a URL.")
@click.option(
    "--include",
    multiple=True,
    metavar="OPERATION",
    help="Just these: 'POST /orders', a path, a method, an id, tag:NAME or a glob. Repeats.",
)
@click.option("--exclude", multiple=True, metavar="OPERATION", help="All but these. Repeats.")
@click.option("--allow-delete/--no-allow-delete", help="Call the API's DELETE operations too.")
@click.option(
    "--param", multiple=True, metavar="NAME=VALUE", help="A real value for a parameter. Repeats."
)
@click.option("--seed", type=int, metavar="N", help="For the random cases. By default, a new one.")
@click.option(
    "--examples",
    type=click.IntRange(min=0),
    default=DEFAULT_EXAMPLES,
    metavar="N",
    help=f"Random cases for each operation, ours and schemathesis's ({DEFAULT_EXAMPLES} each).",
)
@context_option
@timeout_option
@http_options
@surface_options
@verdict_options
@interruptible()
def command(
    spec: str | None, seed: int | None, examples: int, context_file: str | None, **given: Any
) -> None:
    """Fuzz a live endpoint, or a whole API, with our cases and schemathesis's."""
    _check_usage(spec, context_file, given)
    contracts = load_contracts([spec] if spec else [], given["refs"])
    context, flags = read_context(context_file, contracts)
    given["targets"] = (given["url"],) if given["url"] else ()

    def plan(contracts: "list[Contract]", pins: "list[Pin]", settings: "Settings") -> "list[Pair]":
        from conformance.engine.http import plans
        from conformance.targets.http.target import connect

        client = connect(given["url"], "--url", settings.options)
        if spec:
            return list(plans.contract_plan(contracts, client, settings, pins))
        description, shown = _description(given, client, settings)
        api = plans.Api(description, shown, *(given[name] for name in _FOR_AN_API))
        return plans.api_plan(api, client, settings, pins)

    check(contracts, given, flags, plan, seed=new_seed(seed), examples=examples, context=context)


def _check_usage(spec: str | None, context_file: str | None, given: dict[str, Any]) -> None:
    if bool(spec) == bool(given["openapi"]):
        raise InputError("fuzz takes either a CONTRACT or --openapi SPEC")
    if not (given["url"] or given["surface_url"]):
        raise InputError("fuzz needs --url")
    others = _FOR_AN_API if spec else ("surface_url", "redeem", "context")
    for name in others:
        if context_file if name == "context" else given[name]:
            owner = "--openapi" if spec else "a CONTRACT"
            raise InputError(f"--{name.replace('_', '-')} goes with {owner}")


def _description(
    given: dict[str, Any], client: "Client", settings: "Settings"
) -> "tuple[Description, str]":
    from conformance.openapi.description import fetch_description, read_description
    from conformance.targets.http.address import Address, is_url
    from conformance.targets.http.client import Client
    from conformance.targets.http.secrets import VARIABLE

    where, options = given["openapi"], settings.options
    if not (is_url(where) or VARIABLE.match(where)):
        return read_description(where, given["refs"]), where
    address = Address(where, "--openapi")
    if address.origin != client.address.origin:  # credentials are for the API alone
        bare = replace(options.http, header=(), token_command=None, cert=None, key=None)
        options = replace(options, http=bare)
    else:
        address.inherit(client.address)
    return fetch_description(Client(address, options), given["refs"]), address.shown
