"""Each finding of the matrix, with the Python library alone. Prints those that still show."""

import json

import fastjsonschema
import jsonschema
import jsonschema_rs
from canonicaljson import encode_canonical_json
from pydantic import BaseModel, Field, ValidationError

DIGITS = r"^\d+$"  # in ECMA-262: ASCII digits, and nothing after them
ARABIC_ZERO = "\u0660"


class Model(BaseModel):
    digits: str = Field(default="0", pattern=DIGITS)
    count: int = 0


def accepts(validate, *arguments) -> bool:
    try:
        validate(*arguments)
    except (ValidationError, jsonschema.ValidationError, fastjsonschema.JsonSchemaValueException):
        return False
    return True


def overflows_the_stack(text: str) -> bool:
    try:
        json.loads(text)
    except RecursionError:
        return True
    return False


def canonical(text: str) -> bytes:
    return encode_canonical_json(json.loads(text))


def around(validate) -> dict[str, bool]:
    """What `json` and canonicaljson do on either side of a validator that lets the value by."""
    keeps_the_point = accepts(validate, {"type": "integer"}, 1.0) and canonical("1.0") != b"1"
    return {
        "the canonical text differs from canonicaljson in the spelling of numbers": keeps_the_point,
        "two spellings of one value differ in the spelling of numbers when canonical": (
            canonical("100") != canonical("1e2")
        ),
        "the target crashes: RecursionError": overflows_the_stack("[" * 100_000 + "]" * 100_000),
    }


SHOWN = {
    "jsonschema": around(lambda schema, value: jsonschema.validate(value, schema))
    | {
        "a trailing newline is accepted": accepts(jsonschema.validate, "1\n", {"pattern": DIGITS}),
        "digits of other scripts are accepted": accepts(
            jsonschema.validate, ARABIC_ZERO, {"pattern": DIGITS}
        ),
    },
    "fastjsonschema": around(fastjsonschema.validate)
    | {
        "digits of other scripts are accepted": accepts(
            fastjsonschema.validate, {"pattern": DIGITS}, ARABIC_ZERO
        ),
    },
    "jsonschema-rs": around(jsonschema_rs.validate),
    "pydantic": {
        "digits of other scripts are accepted": accepts(
            Model.model_validate_json, json.dumps({"digits": ARABIC_ZERO})
        ),
        "a value that only converts to the right type is accepted": accepts(
            Model.model_validate_json, '{"count": "0"}'
        ),
    },
}

for library, findings in SHOWN.items():
    for message, shows in findings.items():
        if shows:
            print(f"{library}: {message}")
