"""The texts that a target writes back, and whether they can be read."""

from msgspec import Struct

from conformance.document.parse import inspect
from conformance.document.values import Json
from conformance.errors import InputError
from conformance.invariants.causes import Cause

TWICE = "twice"


class Output(Struct, frozen=True):
    field: str  # of the reply
    shown: str  # the text, if there is one
    value: Json = None
    flaw: Cause | None = None  # why there is no value


def read_output(field: str, ability: str, text: str | None) -> Output:
    if text is None:
        hint = f"Add `{field}` to each reply that accepts, or take `{ability}` out of `can`."
        flaw = Cause(f"no-{field}", f"`{ability}` is declared, but a reply has no `{field}`", hint)
        return Output(field, f"no `{field}`", flaw=flaw)
    try:
        parsed = inspect(text)
    except InputError:
        parsed = None
    if parsed is None or parsed.bom:
        hint = "Write one JSON text: no BOM, no `NaN` or `Infinity`, and every string escaped."
        return Output(field, text, flaw=Cause("not-json", f"`{field}` is not JSON", hint))
    if parsed.duplicate_keys:
        hint = (
            "Write from the parsed value, or refuse the document: readers differ on which counts."
        )
        return Output(field, text, flaw=Cause(TWICE, f"`{field}` holds a key twice", hint))
    return Output(field, text, parsed.value)
