"""The texts that a target writes back, and whether they can be read."""

from msgspec import Struct

from conformance.document.parse import inspect
from conformance.document.values import Json
from conformance.errors import InputError
from conformance.invariants.diagnoses import Diagnosis

TWICE = "twice"


class Output(Struct, frozen=True):
    field: str  # of the reply
    shown: str  # the text, if there is one
    value: Json = None
    flaw: Diagnosis | None = None  # why there is no value


def read_output(field: str, ability: str, text: str | None) -> Output:
    if text is None:
        hint = f"Add `{field}` to each reply that accepts, or take `{ability}` out of `can`."
        flaw = Diagnosis(
            f"no-{field}",
            f"`{ability}` is declared, but a reply has no `{field}`",
            hint,
            code="output-missing",
        )
        return Output(field, f"no `{field}`", flaw=flaw)
    try:
        parsed = inspect(text)
    except InputError:
        parsed = None
    if parsed is None or parsed.bom:
        hint = "Write one JSON text: no BOM, no `NaN` or `Infinity`, and every string escaped."
        return Output(
            field,
            text,
            flaw=Diagnosis("not-json", f"`{field}` is not JSON", hint, code="output-not-json"),
        )
    if parsed.duplicate_keys:
        hint = (
            "Write from the parsed value, or refuse the document: readers differ on which counts."
        )
        return Output(
            field,
            text,
            flaw=Diagnosis(
                TWICE, f"`{field}` holds a key twice", hint, code="output-duplicate-key"
            ),
        )
    return Output(field, text, parsed.value)
