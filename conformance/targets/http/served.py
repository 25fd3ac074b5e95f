"""Getting a document that is served."""

from conformance.errors import NoVerdictError
from conformance.targets.http.blame import insist
from conformance.targets.http.client import Client
from conformance.targets.http.pacing import StoppedError
from conformance.targets.http.wire import Call, Response

_HEADERS = (("Accept", "application/json, */*;q=0.5"), ("Cache-Control", "no-cache"))


def request_for(client: Client) -> Call:
    return Call("GET", client.address.path, headers=_HEADERS)


def fetch(client: Client) -> Response:
    """The 2xx that the client's own URL gives. Raises `NoVerdictError`."""
    call = request_for(client)
    try:
        response = insist(client, call, client.follow)
    except StoppedError as stop:
        raise NoVerdictError(str(stop)) from None
    if not 200 <= response.status < 300:
        raise NoVerdictError(f"GET {client.address.shown} answers {client.describe(response)}")
    return response
