"""The usual way to validate in Python, and its mistakes.

conformance run verid --target python:examples/stock_jsonschema.py:validate
"""

import json
from pathlib import Path

from jsonschema import Draft202012Validator

SCHEMA = Path(__file__).parent.parent / "schemas" / "verid-predicate-envelope.v1.json"
VALIDATOR = Draft202012Validator(json.loads(SCHEMA.read_text()))


def validate(text: str) -> None:
    VALIDATOR.validate(json.loads(text))
