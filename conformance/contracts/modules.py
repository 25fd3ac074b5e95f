"""Importing the modules that a manifest names."""

import hashlib
import importlib
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, cast

from conformance.contracts.authoring import Rule
from conformance.document.values import Json
from conformance.document.write import excerpt
from conformance.errors import InputError
from conformance.phrases import suggestion

_SHOWN_CHARACTERS = 2_000


def import_rules(name: str, folder: Path) -> ModuleType:
    module = import_named(name, folder, "module of rules")
    if not any(isinstance(member, Rule) for member in vars(module).values()):
        origin = _origin(name, folder)
        raise InputError(f"the module of rules {origin} has no function marked @rule or @note")
    return module


def import_named(name: str, folder: Path, what: str) -> ModuleType:
    """`name` is a `.py` file, from `folder`, or the dotted name of an installed module."""
    origin = _origin(name, folder)
    if isinstance(origin, Path) and not origin.is_file():
        raise InputError(f"the {what} {origin} does not exist")
    try:
        return _from_file(origin) if isinstance(origin, Path) else importlib.import_module(name)
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"the {what} {origin} cannot be imported: {cause}") from error


def import_function(spec: str, folder: Path, what: str) -> Callable[..., Any]:
    """`spec` is `FILE.py:NAME` or `MODULE:NAME`."""
    name, _, attribute = spec.rpartition(":")
    module = import_named(name, folder, f"module of the {what}")
    if not callable(function := getattr(module, attribute, None)):
        advice = suggestion(attribute, dir(module))
        raise InputError(f"{_origin(name, folder)} has no function {attribute!r}{advice}")
    return cast(Callable[..., Any], function)


def failure_of(what: str, error: Exception, document: Json, advice: str = "") -> InputError:
    """A contract's own code has raised: on which line of it, and on which document."""
    frames = traceback.extract_tb(error.__traceback__)[1:]  # the first is our call
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    lines = [f"{what} raised {type(error).__name__}: {error}"]
    lines += (f"  {frame.filename}, line {frame.lineno}: {frame.line}" for frame in own[-1:])
    if document is not None:
        lines.append(f"  on the document {excerpt(document, _SHOWN_CHARACTERS)}")
    return InputError("\n".join(filter(None, [*lines, advice])))


def _origin(name: str, folder: Path) -> Path | str:
    return folder / name if name.endswith(".py") else name


def _from_file(path: Path) -> ModuleType:
    # The folder becomes a package of its own, so that the module can say `from . import codes`
    # and the `rules.py` of two contracts stay apart.
    folder = path.resolve().parent
    package = ModuleType("_contract_" + hashlib.sha256(bytes(folder)).hexdigest()[:16])
    package.__path__ = [str(folder)]
    sys.modules.setdefault(package.__name__, package)
    importlib.invalidate_caches()
    usual, sys.dont_write_bytecode = sys.dont_write_bytecode, True  # leave the folder as it is
    try:
        return importlib.import_module(f"{package.__name__}.{path.stem}")
    finally:
        sys.dont_write_bytecode = usual
