"""A new contract folder for a schema: what its files hold, and writing them."""

import os
import posixpath
import tempfile
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct

from conformance.contracts.contract import Contract
from conformance.contracts.declarations import with_roles
from conformance.contracts.load import load_contract, split_spec
from conformance.contracts.manifest import FILE_NAME
from conformance.contracts.scaffold import texts
from conformance.contracts.scaffold.languages import LANGUAGES
from conformance.document.files import read_bytes
from conformance.errors import InputError
from conformance.schema.load import Schema

_COPIES = Path("schemas")


class Scaffold(Struct, frozen=True):
    files: dict[Path, bytes]  # by their paths in the folder
    entries: list[str]
    roles: dict[str, list[str]]


def plan(
    location: str,
    language: str,
    refs: Mapping[str, Path],
    globs: Sequence[str] = (),
    roles: Sequence[str] = (),
) -> Scaffold:
    schemas = [each.schema for each in load_contract(location, refs, entries=globs)]
    schema = schemas[0]
    entries = [each.entry for each in schemas]
    copies = _copies(schema)
    is_whole = not globs and split_spec(location)[1] is None
    listed = [] if is_whole else entries
    manifest = partial(texts.manifest, next(iter(copies.values())), listed, _refs(schema, copies))
    copied = {copy: read_bytes(str(original)) for original, copy in copies.items()}
    contracts = _tried_out({Path(FILE_NAME): manifest({}).encode(), **copied})
    if [each.schema.digest for each in contracts] != [each.digest for each in schemas]:
        raise InputError("a copy of the schema would mean something else: check its references")
    found = _roles(with_roles(contracts, roles))
    written = {
        FILE_NAME: manifest(found),
        "rules.py": texts.rules(schemas),
        **{name: source.read_text("utf-8") for name, source in LANGUAGES[language].files.items()},
    }
    files = {Path(name): text.encode() for name, text in written.items()}
    return Scaffold(files | copied, entries, found)


def write_folder(files: dict[Path, bytes], folder: Path) -> None:
    """Writes nothing if any of its files is there already."""
    try:
        for name in files:
            if os.path.lexists(folder / name):
                raise InputError(f"{folder / name} exists, and is left alone; name another folder")
        for name in files:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            with (folder / name).open("xb") as file:
                file.write(content)
    except OSError as error:
        raise InputError(f"cannot write {error.filename}: {str(error.strerror).lower()}") from None


def _roles(contracts: list[Contract]) -> dict[str, list[str]]:
    places: dict[str, str] = {}
    for contract in contracts:
        places |= {each.location: str(each.role) for each in contract.role_map.assigned.values()}
        places |= {location: str(role) for location, role in contract.given_roles.items()}
    return {
        role: [place for place, its in places.items() if its == role]
        for role in sorted(set(places.values()))
    }


def _copies(schema: Schema) -> dict[Path, Path]:
    """Where each file goes, the main one first. They keep their places relative to each other."""
    roots = (schema.sources.main, *schema.sources.roots.values())
    paths = [_absolute(root.file.path) for root in roots if root.file.path]
    common = os.path.commonpath([path.parent for path in paths])
    return {path: _COPIES / path.relative_to(common) for path in paths}


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _refs(schema: Schema, copies: dict[Path, Path]) -> dict[str, Path]:
    """The copy for each URI that is not simply where its file lies."""
    home = posixpath.dirname(schema.sources.main.file.uri)
    return {
        posixpath.relpath(uri, home) if uri.startswith("file:") else uri: copies[_absolute(path)]
        for uri, root in schema.sources.roots.items()
        if (path := root.file.path) and uri != _absolute(path).as_uri()
    }


def _tried_out(files: dict[Path, bytes]) -> list[Contract]:
    with tempfile.TemporaryDirectory() as folder:
        write_folder(files, Path(folder))
        try:
            return load_contract(folder)
        except InputError as error:
            raise InputError(f"a copy of the schema cannot be loaded: {error}") from None
