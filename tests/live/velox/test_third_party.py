"""What the suite finds in a server on `json-rpc`, each finding confirmed without the suite."""

import json
import shlex
import sys

from jsonschema import Draft202012Validator
from referencing import Registry, Resource

from tests.live.velox import kit, third_party
from tests.support import ROOT


def is_valid(definition, text):
    files = ("velox-envelope.schema.json", "velox/ErrorCode.stand-in.json")
    envelope, codes = (json.loads((ROOT / "schemas" / name).read_text()) for name in files)
    registry = [Resource.from_contents(envelope), Resource.from_contents(codes)] @ Registry()
    schema = {"$ref": f"{envelope['$id']}#/$defs/{definition}"}
    return Draft202012Validator(schema, registry=registry).is_valid(json.loads(text))


def test_each_finding_is_the_library_s_own_doing():
    run = kit.run(["native:" + shlex.join([sys.executable, third_party.__file__])], safe=("ping",))
    found = {finding.message: finding.text for _, finding in kit.findings(run)}

    batch = found.pop("the server sends an invalid Response: `type` fails")
    assert isinstance(json.loads(third_party.reply_to(batch)), list)
    assert not is_valid("Response", third_party.reply_to(batch))

    odd_id = found.pop("the server sends an invalid Response: `type` fails at /id")
    assert type(json.loads(third_party.reply_to(odd_id))["id"]) not in (int, str, type(None))
    assert not is_valid("Response", third_party.reply_to(odd_id))

    invalid = found.pop("an invalid message gets a result")
    assert not is_valid("Request", invalid)
    assert json.loads(third_party.reply_to(invalid))["result"] == "pong"

    assert not found
