"""Which Python is the user's own."""

import os
import shutil
import sys
from pathlib import Path


def active_interpreter(command: str = "conformance") -> str:
    """The interpreter that was active where the command was called."""
    if named := os.environ.get("CONFORMANCE_PYTHON"):
        return named
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        if (prefix := os.environ.get(variable)) and (found := _interpreter_in(prefix)):
            return found
    on_path = shutil.which("python") or shutil.which("python3")
    if on_path and (_is_virtual(on_path) or not _called_by_path(command)):
        return on_path
    return sys.executable


def _interpreter_in(prefix: str) -> str | None:
    return shutil.which(str(Path(prefix, "bin", "python")))


def _is_virtual(interpreter: str) -> bool:
    return (Path(interpreter).parent.parent / "pyvenv.cfg").is_file()


def _called_by_path(name: str) -> bool:
    """As in `.venv/bin/conformance`, which chooses that environment without activating it.

    A tool installer such as pipx links the command into PATH, from an environment of its own.
    """
    command = shutil.which(name)
    linked = command and Path(command).resolve().is_relative_to(Path(sys.prefix).resolve())
    return _is_virtual(sys.executable) and not linked
