"""Where an operation is served: the base paths of its servers, with their variables filled in."""

import re
from itertools import product
from typing import NamedTuple

from conformance.document.values import Json

VARIABLE = re.compile(r"\{([^{}/]*)\}")

_PLAIN = re.compile(r"(/[\w~-][\w.~-]*)*", re.ASCII)  # no `..`, and no variable without a value
_AUTHORITY = re.compile(r"^(?:[^/]*//)?[^/]*")


class Server(NamedTuple):
    host: str
    paths: tuple[str, ...]  # the default first, and with no slash at the end


def common_servers(document: dict[str, Json]) -> list[Server]:
    """Those that are spelt out for the whole API. With none, the base is left to a deployment."""
    if "openapi" not in document:
        path = str(document.get("basePath", "")).rstrip("/")
        host = str(document.get("host", ""))
        return [Server(host, (path,))] if host or "basePath" in document else []
    return servers_in(document["servers"]) if isinstance(document.get("servers"), list) else []


def servers_in(listed: list[Json]) -> list[Server]:
    return [_server(each) for each in listed if isinstance(each, dict)]


def moved(base: str, own: list[Server], common: list[Server]) -> str | None:
    """The base path of an operation, in a deployment that has the `common` servers at `base`.

    None if it is on another host, or if its place cannot be told.
    """
    if not own or set(own) & set(common):
        return base
    homes = common or [Server("", ("",))]
    pairs = [
        (path, usual)
        for server, home in product(own, homes)
        if server.host in ("", home.host)
        for path, usual in product(server.paths, home.paths)
    ]
    if any(path == usual or (path and base.endswith(path)) for path, usual in pairs):
        return base
    fitting = (each for each in pairs if base.endswith(each[1]) and _PLAIN.fullmatch(each[0]))
    return next((base.removesuffix(usual) + path for path, usual in fitting), None)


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
    return VARIABLE.sub(lambda match: str(values.get(match[1], match[0])), url)
