"""The document in the reply of an endpoint that writes back what it took."""

import json
from contextlib import suppress

from conformance.document.parse import inspect
from conformance.document.pointer import at, steps_to
from conformance.document.values import Json
from conformance.document.write import write
from conformance.errors import InputError
from conformance.targets.http.disclosure import ASK_FOR_IT, Disclosure
from conformance.targets.http.wire import Response


def echoed(response: Response, pointer: str, sent: str, disclosure: Disclosure) -> str | None:
    """Its text, or None if the reply has nothing at `pointer`. A finding may show all of it."""
    text = _part(response.text, pointer) if pointer else response.text
    if text is None or text == sent:
        return text
    value = None
    with suppress(InputError):
        value = inspect(sent).value
    text = _fit_to_show(text, value, disclosure)
    # A value of ours that happens to look like a credential must come through in any spelling.
    return disclosure.masked(
        text, sent + write(value) + json.dumps(write(value)).replace('\\"', '"')
    )


def _fit_to_show(text: str, sent: Json, disclosure: Disclosure) -> str:
    try:
        parsed = inspect(text)
    except InputError:
        return disclosure.text(text) if disclosure.is_whole else f"a body ({ASK_FOR_IT})"
    if parsed.bom and not disclosure.is_whole:
        return f"a body with a byte order mark ({ASK_FOR_IT})"
    for steps in parsed.duplicate_keys[:1] if not disclosure.is_whole else ():
        if parsed.value != sent:
            return "{" + ",".join([f"{write(steps[-1])}:null"] * 2) + "}"
    scrubbed = disclosure.scrubbed(parsed.value, sent=sent)
    return text if scrubbed == parsed.value else write(scrubbed)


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
