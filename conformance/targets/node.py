"""`node:MODULE:EXPORT`: run by node_child.cjs, under the user's `node`."""

from pathlib import Path

from conformance.errors import InputError
from conformance.targets.base import Target
from conformance.targets.options import TargetOptions
from conformance.targets.pipeline import PipedTarget
from conformance.targets.protocol import HostWire

_CHILD = Path(__file__).with_name("node_child.cjs")
# `import` and `require` resolve from the file that calls them, and in `--eval` from the working
# directory, which is where the user's packages are. So the script is handed both from there.
_LAUNCH = "require(process.argv[1])({ require, load: (name) => import(name) })"


def make(spec: str, options: TargetOptions) -> Target:
    module, _, export = spec.partition(":")[2].rpartition(":")
    if not module or not all(export.split(".")):
        raise InputError(
            f"the target {spec!r} must have the form node:MODULE:EXPORT, "
            "as in node:./sdk.js:parse. The export may be `default`"
        )
    command = ["node", "--eval", _LAUNCH, "--", str(_CHILD), module, export]
    return PipedTarget(spec, command, HostWire, options)
