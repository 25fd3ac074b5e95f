"""Each cause of the matrix, with the Python library alone. Prints the codes that still show."""

import json
from decimal import Decimal

import fastjsonschema
import jsonschema
import jsonschema_rs
from canonicaljson import encode_canonical_json
from pydantic import BaseModel, Field, ValidationError

DIGITS = r"^\d+$"  # in ECMA-262: ASCII digits, and nothing after them
ARABIC_ZERO = "\u0660"
LONG = "23456789012345678901.5"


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
        "canonical-numbers": keeps_the_point and canonical("100") != canonical("1e2"),
        "crash": overflows_the_stack("[" * 100_000 + "]" * 100_000),
        "number-through-float": Decimal(json.dumps(json.loads(LONG))) != Decimal(LONG),
    }


SHOWN = {
    "jsonschema": around(lambda schema, value: jsonschema.validate(value, schema))
    | {
        "trailing-newline-accepted": accepts(jsonschema.validate, "1\n", {"pattern": DIGITS}),
        "unicode-class-accepted": accepts(jsonschema.validate, ARABIC_ZERO, {"pattern": DIGITS}),
    },
    "fastjsonschema": around(fastjsonschema.validate)
    | {
        "unicode-class-accepted": accepts(
            fastjsonschema.validate, {"pattern": DIGITS}, ARABIC_ZERO
        ),
    },
    "jsonschema-rs": around(jsonschema_rs.validate),
    "pydantic": {
        "unicode-class-accepted": accepts(
            Model.model_validate_json, json.dumps({"digits": ARABIC_ZERO})
        ),
        "coercion-accepted": accepts(Model.model_validate_json, '{"count": "0"}'),
    },
}

for library, causes in SHOWN.items():
    for code, shows in causes.items():
        if shows:
            print(f"{library}: {code}")
