"""`conformance openapi`."""

from pathlib import Path

import click

from conformance.cli.options import entry_option, limit_options, ref_option
from conformance.errors import InputError
from conformance.reports.console import deliver


@click.command()
@click.argument("spec", metavar="CONTRACT")
@click.option("--path", metavar="/PATH", help="Of the operation. By default, the contract's name.")
@click.option("--echo", is_flag=True, help="A 2xx writes the document back.")
@click.option("--echo-at", metavar="POINTER", help="The same, at this place in the reply.")
@entry_option
@ref_option
@limit_options
def command(
    spec: str,
    path: str | None,
    echo: bool,
    echo_at: str | None,
    entry: tuple[str, ...],
    refs: dict[str, Path],
) -> None:
    """Print a contract as an OpenAPI document, for schemathesis or any other tool."""
    from urllib.parse import quote

    from conformance.contracts.load import load_contract
    from conformance.document.write import write_ascii
    from conformance.openapi.wrapping import wrapped
    from conformance.targets.options import HttpOptions

    if path is not None and (not path.startswith("/") or set(path) & set("{}?#")):
        raise InputError(f"--path takes a path with no parameters, as in /orders, not {path!r}")
    entries = load_contract(spec, refs, entries=entry, runs_code=False)
    pointer = HttpOptions(echo=echo, echo_at=echo_at).echo_pointer
    description = wrapped({path or f"/{quote(entries[0].name)}": entries}, echo_at=pointer)
    deliver(f"{write_ascii(description)}\n".encode())
