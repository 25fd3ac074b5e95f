"""The description that `--openapi` names, in a file or at a URL."""

from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from conformance.document.parse import parse
from conformance.errors import InputError, NoVerdictError
from conformance.openapi.description import Description, read_description
from conformance.targets.http.address import Address, is_url
from conformance.targets.http.client import Client
from conformance.targets.http.served import fetch
from conformance.targets.http.variables import VARIABLE
from conformance.targets.options import TargetOptions


def load_description(
    where: str, client: Client, options: TargetOptions, refs: Mapping[str, Path]
) -> tuple[Description, str]:
    """With where it is, fit to be shown."""
    if not (is_url(where) or VARIABLE.match(where)):
        return read_description(where, refs), where
    address = Address(where, "--openapi")
    if address.origin != client.address.origin:  # credentials are for the API alone
        bare = replace(options.http, header=(), token_command=None, auth=None, cert=None, key=None)
        options = replace(options, http=bare)
    else:
        address.inherit(client.address)
    return _fetched(Client(address, options), refs), address.shown


def _fetched(client: Client, refs: Mapping[str, Path]) -> Description:
    from conformance.document.yaml import parse_yaml

    name = client.address.shown
    try:
        text = fetch(client).text.removeprefix("\ufeff")
    except NoVerdictError as error:
        raise NoVerdictError(f"the description cannot be read: {error}") from None
    finally:
        client.close()
    try:
        document = parse(text) if text.lstrip().startswith("{") else parse_yaml(text)
    except InputError:  # its message may quote the reply, and that a credential
        raise InputError(f"{name} gives neither JSON nor YAML") from None
    return Description(document, name, None, refs)
