"""The official Python and JavaScript libraries of TUF and of CloudEvents, and each on the other.

python -m benchmarks.standards [tuf|cloudevents ...]

Each contract is a folder of _standards/ with a schema from the shared data. A run with "no rules"
has the schema and the canonical form alone, as a maintainer's first run would.
"""

import json
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks._measure import SHARED, table
from benchmarks._sdks import HOME, environment, node_project, run

HERE = Path(__file__).parent / "_standards"


def mend_tuf(schema: dict[str, Any]) -> None:
    """The proposed schema is no official one. These are its slips, by the specification."""
    signatures, signed = (schema["properties"][name] for name in ("signatures", "signed"))
    (signatures["items"],) = signatures["items"]  # as a list, it judged the first alone
    delegations = signed["properties"]["delegations"]
    delegations["required"] = ["keys", "roles"]
    delegations["properties"]["keys"]["additionalProperties"] = False
    role = delegations["properties"]["roles"]["items"]
    strings = {"type": "array", "items": {"type": "string"}}
    role["properties"] |= {"paths": strings, "path_hash_prefixes": strings}
    role["required"].remove("paths")
    role["oneOf"] = [{"required": ["paths"]}, {"required": ["path_hash_prefixes"]}]
    (target,) = signed["properties"]["targets"]["patternProperties"].values()
    target["properties"]["length"]["minimum"] = 0
    target["properties"]["hashes"]["additionalProperties"] = {"type": "string"}  # any algorithm
    (key,) = delegations["properties"]["keys"]["patternProperties"].values()
    for name in ("keytype", "scheme"):  # an adopter may define others
        key["properties"][name] = {"type": "string", "examples": key["properties"][name]["enum"]}
    del signatures["items"]["properties"]["sig"]["minLength"]  # empty until its key has signed
    keyval = key["properties"]["keyval"]
    for each in (schema, signatures["items"], signed, delegations, role, target, keyval):
        del each["additionalProperties"]  # a reader must keep the members that it does not know


class Standard(NamedTuple):
    schema: str
    pypi: tuple[str, ...]
    npm: str
    mend: Callable[[dict[str, Any]], None] = lambda schema: None
    flags: tuple[str, ...] = ()


STANDARDS = {
    "tuf": Standard(
        "targets.schema.json",
        ("tuf==7.0.1", "securesystemslib==1.6.0"),
        "@tufjs/models@4.1.1",
        mend_tuf,
    ),
    "cloudevents": Standard(
        "cloudevents.json",
        ("cloudevents==2.2.0",),
        "cloudevents@10.0.0",
        # By its JSON format, a null attribute is an absent one, and `time` is an instant.
        flags=("--tolerate=null-as-absent,timestamps",),
    ),
}


def contract(name: str, standard: Standard, *, with_rules: bool) -> Path:
    """Beside the npm packages, which its adapter needs."""
    folder = node_project(standard.npm) / name
    shutil.copytree(HERE / name, folder, dirs_exist_ok=True)
    schema = json.loads((SHARED / "standards" / name / standard.schema).read_text())
    standard.mend(schema)
    (folder / standard.schema).write_text(json.dumps(schema))
    if not with_rules:
        manifest = folder / "contract.toml"
        manifest.write_text(manifest.read_text().replace("rules =", "# rules ="))
    return folder


def rows() -> Iterator[list[object]]:
    for name in sys.argv[1:] or STANDARDS:
        standard = STANDARDS[name]
        for with_rules in (True, False):
            folder = contract(name, standard, with_rules=with_rules)
            label = name if with_rules else f"{name}-no-rules"
            outcome = run(
                label,
                *(folder, "--interop", "--target-dir", folder, *standard.flags),
                *("--target=python:adapter.py:Adapter", "--python", environment(*standard.pypi)),
                "--target=node:./adapter.cjs:adapter",
            )
            causes = len(outcome.report["causes"])
            yield [label, outcome.cases, causes, f"{outcome.cpu:.0f}", outcome.codes]


if __name__ == "__main__":
    table("Standards", ["Run", "Cases", "Causes", "CPU s", "Codes"], rows())
    print(f"\nThe reports are in {HOME / 'reports'}.")
