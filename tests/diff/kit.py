"""What the tests of `diff` share."""

import json
import subprocess

from conformance import api

STRING, INTEGER = {"type": "string"}, {"type": "integer"}


def save(path, schema):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(schema))


def git(*words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, *words], check=True, capture_output=True)


def having(*required, **members):
    return {"type": "object", "properties": members} | (
        {"required": [*required]} if required else {}
    )


def breaks(old, new, **options):
    """The code and the witness of each change that fails. None may be undecided."""
    result = api.diff(old, new, **options)
    assert result.verdict != "unknown"
    return [(change.code, result.effect(change).witness) for change in result.failing]
