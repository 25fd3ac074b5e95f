"""conformance run verid --target 'cmd:python examples/adapter.py'"""

import json
import sys

import verid_sdk as sdk


def hello(request: dict) -> dict:
    if request["contract"] != "verid":
        return {"unsupported": True}
    can = ["emit", "canonical", "rules", "decide"]
    return {"name": "example-python", "version": "1.0", "can": can, "profile": "canonicaljson"}


def check(request: dict) -> dict:
    context = request.get("context") or {}
    try:
        envelope = sdk.parse(request["text"], context.get("tools"))
    except sdk.RefusedError as error:  # any other exception is a crash, and should show as one
        return {"id": request["id"], "accepted": False, "reason": str(error)}
    output = {"emitted": sdk.emit(envelope), "canonical": sdk.canonical(envelope)}
    decision = sdk.decide(envelope, context.get("limits") or {})
    return {"id": request["id"], "accepted": True, "decision": decision, **output}


for request in map(json.loads, sys.stdin.buffer):
    print(json.dumps(hello(request) if request["op"] == "hello" else check(request)), flush=True)
