"""Where an operation is served: the base paths of its servers, with their variables filled in."""

import re
from typing import NamedTuple

from conformance.document.values import Json
from conformance.openapi.description import Description
from conformance.openapi.operation import PLACEHOLDER, Operation

_AUTHORITY = re.compile(r"^(?:[^/]*//)?[^/]*")


class Server(NamedTuple):
    host: str
    paths: tuple[str, ...]  # the default first, and with no slash at the end


def servers_of(description: Description, operation: Operation) -> list[Server]:
    """Those that are spelt out. With none, the base is left to each deployment."""
    document = description.document
    if "openapi" not in document:
        path = str(document.get("basePath", "")).rstrip("/")
        host = str(document.get("host", ""))
        return [Server(host, (path,))] if host or "basePath" in document else []
    item = description.resolved(("paths", operation.path))[1]
    lists = (each.get("servers") for each in (operation.source, item, document))
    listed = next((each for each in lists if each and isinstance(each, list)), [])
    return [_server(each) for each in listed if isinstance(each, dict)]


def _server(source: dict[str, Json]) -> Server:
    """Each value of a variable is tried beside the defaults of the others."""
    variables = source["variables"] if isinstance(source.get("variables"), dict) else {}
    variables = {name: each for name, each in variables.items() if isinstance(each, dict)}
    defaults = {name: each["default"] for name, each in variables.items() if "default" in each}
    choices = [defaults] + [
        defaults | {name: value}
        for name, each in variables.items()
        if isinstance(each.get("enum"), list)
        for value in each["enum"]
    ]
    urls = [_filled(str(source.get("url", "")), each) for each in choices]
    paths = dict.fromkeys(_AUTHORITY.sub("", each).rstrip("/") for each in urls)
    return Server(_AUTHORITY.findall(urls[0])[0].rpartition("//")[2], tuple(paths))


def _filled(url: str, values: dict[str, Json]) -> str:
    return PLACEHOLDER.sub(lambda match: str(values.get(match[1], match[0])), url)
