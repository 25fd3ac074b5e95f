"""Importing the modules that a manifest names."""

import hashlib
import importlib
import sys
from pathlib import Path
from types import ModuleType

from conformance.contracts.authoring import Rule
from conformance.errors import InputError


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
