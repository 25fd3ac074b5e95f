"""`python:MODULE:ATTR` and `python:FILE.py:ATTR`: run by python_child, in a process of its own."""

import sys
from pathlib import Path

from conformance.errors import InputError
from conformance.targets.base import Target
from conformance.targets.interpreter import active_interpreter
from conformance.targets.options import TargetOptions
from conformance.targets.pipeline import PipedTarget
from conformance.targets.protocol import HostWire

_CHILD = Path(__file__).with_name("python_child")


def make(spec: str, options: TargetOptions) -> Target:
    source, _, attribute = spec.partition(":")[2].rpartition(":")
    names = attribute.replace("{entry}", "entry").split(".")
    if not source or not all(name.isidentifier() for name in names):
        raise InputError(
            f"the target {spec!r} must have the form python:MODULE:ATTR or python:FILE.py:ATTR"
        )
    if source.startswith(("conformance.builtin.", "conformance.reference.")):
        # Ours: whatever the user's folder and environment hold must not stand in for it.
        interpreter, folder = sys.executable, ""
    else:
        interpreter, folder = _chosen(options.python), str(Path(options.target_dir or "").resolve())
        if options.target_dir and "/" in interpreter:
            interpreter = str(Path(interpreter).absolute())
    command = [interpreter, str(_CHILD), folder, source, attribute, *options.refusing_exceptions]
    return PipedTarget(spec, command, HostWire, options)


def _chosen(python: str | None) -> str:
    if python is None:
        return active_interpreter()
    return str(Path(python, "bin", "python") if Path(python, "bin").is_dir() else python)
