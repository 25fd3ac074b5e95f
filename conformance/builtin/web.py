"""The reference implementations as an ASGI application, at schema level."""

from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import unquote

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from conformance.builtin.loyumi import account as redemptions
from conformance.builtin.loyumi import reference as loyumi
from conformance.builtin.support import exact
from conformance.builtin.support.adapter import Adapter
from conformance.builtin.support.shapes import Refusal
from conformance.builtin.velox import reference as velox
from conformance.builtin.verid import reference as verid
from conformance.builtin.wazuh import reference as wazuh

_IMPLEMENTATIONS = (verid, loyumi, velox, wazuh)
_MOST_BYTES = 8 << 20


def endpoints() -> dict[str, tuple[str, tuple[str, ...]]]:
    """Each path, with its contract and the entry points that it takes."""
    found = {}
    for module in _IMPLEMENTATIONS:
        name, entries = module.Implementation.contract, module.Implementation.entries
        found[f"/{name}"] = name, entries
        for entry in entries if len(entries) > 1 else ():
            found[f"/{name}/{entry.rpartition('/')[2].lower()}"] = name, (entry,)
    return found


def application(description: str) -> Starlette:
    """`description` is the text of the OpenAPI document."""
    account = redemptions.Account()

    async def describe(request: Request) -> Response:
        return Response(description, media_type="application/json")

    async def show_surface(request: Request) -> Response:
        return _json(200, account.surface())

    routes = [
        Route("/openapi.json", describe),
        Route(redemptions.SURFACE_PATH, show_surface),
        _post(
            redemptions.REDEEM_PATH,
            lambda request, text: _json(*account.redeem(request.path_params["reward"], text)),
        ),
    ]
    for path, (name, entries) in endpoints().items():
        routes.append(_post(path, _echo({entry: _reader(name, entry) for entry in entries})))
    return Starlette(routes=routes)


def _reader(name: str, entry: str) -> Adapter:
    classes = (module.Implementation for module in _IMPLEMENTATIONS)
    reader: Adapter = next(each for each in classes if each.contract == name)()
    reader.entry = entry
    return reader


def _echo(readers: Mapping[str, Adapter]) -> Callable[[Request, str], Response]:
    def answer(request: Request, text: str) -> Response:
        named = readers.get(unquote(request.headers.get("conformance-entry", "")))
        refusals = []
        for reader in [named] if named else readers.values():
            try:
                return _json(200, reader.validate(text))
            except Refusal as refusal:
                refusals.append(str(refusal))
        return _json(422, {"error": "; or ".join(dict.fromkeys(refusals))})

    return answer


def _post(path: str, answer: Callable[[Request, str], Response]) -> Route:
    async def handle(request: Request) -> Response:
        body = bytearray()
        try:
            async for chunk in request.stream():
                body += chunk
                if len(body) > _MOST_BYTES:
                    return _json(413, {"error": "the body is too large"})
            text = body.decode()
        except (UnicodeDecodeError, ClientDisconnect):
            return _json(400, {"error": "the body is not a whole text in UTF-8"})
        return answer(request, text)

    return Route(path, handle, methods=["POST"])


def _json(status: int, value: Any) -> Response:
    body = exact.dumps(value).encode(errors="backslashreplace")
    return Response(body, status, media_type="application/json")
