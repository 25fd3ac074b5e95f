"""The document in the reply of an endpoint that writes back what it took."""

import json
from contextlib import suppress

from conformance.document.parse import inspect
from conformance.document.pointer import at, steps_to
from conformance.document.write import write
from conformance.errors import InputError
from conformance.targets.http.secrets import Secrets
from conformance.targets.http.wire import Response


def echoed(response: Response, pointer: str, sent: str, secrets: Secrets) -> str | None:
    """Its text, or None if the reply has nothing at `pointer`."""
    text = _part(response.text, pointer) if pointer else response.text
    if text is None or text == sent or secrets.masked(text, sent) == text:
        return text
    # A value of ours that happens to look like a credential must come through in any spelling.
    with suppress(InputError):
        value = inspect(sent).value
        sent += write(value) + json.dumps(write(value)).replace('\\"', '"')
    return secrets.masked(text, sent)


def _part(body: str, pointer: str) -> str | None:
    try:
        parsed = inspect(body)
    except InputError:
        return None
    steps = steps_to(parsed.value, pointer)
    if steps is None:
        return None
    if any(place[: len(steps)] == steps for place in parsed.duplicate_keys):
        return body  # writing the part afresh would hide that a key is there twice
    return write(at(parsed.value, steps))
