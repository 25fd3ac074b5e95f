"""A Bowtie harness for the keyword `const`, as strict about requests as Bowtie's own are."""

import json
import sys
from decimal import Decimal
from pathlib import Path

DIALECTS = [
    "https://json-schema.org/draft/2020-12/schema",
    "http://json-schema.org/draft-07/schema#",
]
chosen = []


def start(version):
    assert version == 1
    about = {"language": "python", "name": "const", "version": "2", "dialects": DIALECTS}
    return {"version": 1, "implementation": about}


def dialect(dialect):
    chosen.append(DIALECTS.index(dialect))
    return {"ok": False}


def run(seq, case, **more):
    assert more == ({} if "early" in sys.argv else {"output": "flag"})
    assert chosen
    assert case.keys() == {"description", "schema", "tests"}
    (test,) = case["tests"]
    assert test.keys() == {"description", "instance"}
    if "const" not in case["schema"]:
        return {"seq": seq, "errored": True, "context": {"message": "unknown keyword"}}
    match test["instance"]:
        case {"reply": reply}:
            return {"seq": seq, **reply}
        case "die":
            sys.exit(1)
    return {"seq": seq, "results": [{"valid": test["instance"] == case["schema"]["const"]}]}


def stop():
    Path("stopped").touch()
    sys.exit(0)


for line in sys.stdin.buffer:
    with Path("requests").open("ab") as log:
        log.write(line)
    request = json.loads(line.decode("ascii"), parse_float=Decimal)
    print(json.dumps(globals()[request.pop("cmd")](**request)), flush=True)
