"""Reading what a user names: a schema, a file of definitions, a contract, a folder or an API."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from conformance.contracts.contract import Contract
from conformance.contracts.definitions import defined_in, definitions_of, name_of
from conformance.contracts.load import BUILT_IN, load_contract, split_spec
from conformance.contracts.manifest import FILE_NAME, read_manifest
from conformance.diff.manifests import terms
from conformance.document import files
from conformance.document.parse import parse
from conformance.document.values import Json
from conformance.document.write import write_ascii
from conformance.errors import InputError, LimitError
from conformance.openapi.description import Description
from conformance.schema.build import Graph
from conformance.schema.dialect import api_version
from conformance.schema.load import Schema
from conformance.schema.node import Node
from conformance.schema.sources import Sources

Given: TypeAlias = str | os.PathLike[str] | Mapping[str, Json] | bool
Refs: TypeAlias = Mapping[str, Path]

ROOT = "#"
SUFFIXES = (".json", ".yaml", ".yml")


class Definitions(Struct, frozen=True):
    """A file, with its definitions by name. Its root counts only if it constrains something."""

    schema: Schema
    named: dict[str, Node]


class Unreadable(Struct, frozen=True):
    """A file of a folder that is no valid schema."""

    why: str
    digest: str


class SchemaFolder(Struct, frozen=True):
    schemas: dict[str, Schema | Definitions | Unreadable]  # by their paths in it


class EntryPoints(Struct, frozen=True):
    """Those of a contract with a manifest."""

    schemas: dict[str, Schema]


Content: TypeAlias = Schema | Definitions | EntryPoints | SchemaFolder | Description


class Release(Struct, frozen=True):
    name: str  # as waivers give it
    spec: str  # as the user did
    content: Content
    path: Path | None = None  # the main file, or the folder
    version: str | None = None
    contracts: Sequence[Contract] = ()  # if it has a manifest or a pointer
    terms: Json = None  # those of its manifest


def read_release(
    given: Given,
    refs: Refs,
    entries: Sequence[str] = (),
    *,
    tolerant: bool = False,
    runs_code: bool = False,
) -> Release:
    """With `entries`, any schema is taken for a file of definitions."""
    if isinstance(given, Mapping | bool):
        document = parse(_text_of(given))
        return _of_document(document, "schema", None, refs, bool(entries), tolerant)
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"a schema is a path or a dict, not {type(given).__name__}")
    spec = os.fspath(given)
    location, entry = split_spec(spec)
    path = Path(location)
    if os.path.isdir(spec) and not has_manifest(spec):
        return Release(path.resolve().name, spec, _folder(path, refs), path)
    if (location == "-" or os.path.exists(location)) and entry is None and not has_manifest(spec):
        return _of_document(files.read_data(spec), spec, path, refs, bool(entries), tolerant)
    contracts = load_contract(spec, refs, tolerant=tolerant, runs_code=runs_code)
    first = contracts[0]
    schemas = {each.entry: each.schema for each in contracts}
    content = EntryPoints(schemas) if len(schemas) > 1 else first.schema
    file = first.schema.sources.main.file.path
    release = Release(first.name, spec, content, file, first.version, contracts)
    if has_manifest(spec) and (folder := first.folder):
        manifest = path if path.is_file() else folder / FILE_NAME
        return replace(release, terms=terms(read_manifest(manifest), folder))
    return release


def check_selection(release: Release, entries: Sequence[str], operations: Sequence[str]) -> None:
    is_api = isinstance(release.content, Description)
    if is_api and entries:
        raise InputError("--entry chooses definitions; --include chooses operations")
    if operations and not is_api:
        raise InputError("--include and --exclude choose operations; --entry chooses definitions")


def has_manifest(spec: str) -> bool:
    location = split_spec(spec)[0]
    is_manifest = location.lower().endswith((".toml", ".toml.txt"))
    return is_manifest or location in BUILT_IN or os.path.exists(Path(location, FILE_NAME))


def is_a_copy(given: Given, release: Release) -> bool:
    """Whether it is that release, or the same text as one that refers to no other file."""
    content = release.content
    schema = content.schema if isinstance(content, Definitions) else content
    if isinstance(given, str | os.PathLike) and os.fspath(given) == release.spec != "-":
        return release.path is not None and not isinstance(content, SchemaFolder)
    if release.contracts or not isinstance(schema, Schema) or len(schema.sources.roots) > 1:
        return False
    if isinstance(given, Mapping):
        return _text_of(given) == write_ascii(schema.document)
    if not (isinstance(given, str | os.PathLike) and release.path and release.path.is_file()):
        return False
    is_comparable = os.path.isfile(given) and Path(given).suffix == release.path.suffix
    return is_comparable and files.read_bytes(Path(given)) == files.read_bytes(release.path)


def definitions_in(schema: Schema) -> Definitions:
    entries = defined_in(schema)
    nodes = schema.nodes_at(
        [schema.sources.entry(each[1:].replace("%", "%25")) for each in entries]
    )
    names = list(map(name_of, entries))
    # `$defs` and `definitions` may both have a name.
    keys = (name if names.index(name) == at else entries[at] for at, name in enumerate(names))
    return Definitions(schema, dict(zip(keys, nodes, strict=True)))


def _text_of(schema: Mapping[str, Json] | bool) -> str:
    try:
        return write_ascii(schema)
    except (TypeError, ValueError, KeyError) as error:
        raise InputError(f"the schema is not JSON: {error}") from None


def _of_document(
    document: Json, spec: str, path: Path | None, refs: Refs, by_name: bool, tolerant: bool
) -> Release:
    name = Path(spec).stem.removesuffix(".schema")
    if api_version(document) is None:
        schema = Schema(
            Graph(Sources(document, files.name_of(spec), path, refs), tolerant=tolerant), ""
        )
        content = definitions_in(schema) if by_name or definitions_of(schema) else schema
        return Release(name, spec, content, path)
    description = Description(document, files.name_of(spec), None if spec == "-" else path, refs)
    version = description.resolved(("info",))[1].get("version")
    return Release(name, spec, description, path, None if version is None else str(version))


def _folder(path: Path, refs: Refs) -> SchemaFolder:
    schemas: dict[str, Schema | Definitions | Unreadable] = {}
    for file in sorted(_files_in(path, set())):
        name = file.relative_to(path).as_posix()
        try:
            content: Content | Unreadable = read_release(file, refs).content
        except LimitError:
            raise
        except InputError as error:
            text = file.read_bytes() if os.access(file, os.R_OK) else b""
            why = str(error).replace(f"{path}{os.sep}", "")
            content = Unreadable(why, hashlib.sha256(text).hexdigest())
        if not isinstance(content, Schema | Definitions | Unreadable):
            raise InputError(f"{file} describes an API; name that file, and not its folder")
        schemas[name] = content
    if not schemas:
        raise InputError(f"the folder {path} holds no .json or .yaml file")
    return SchemaFolder(schemas)


def _files_in(folder: Path, above: set[Path]) -> Iterator[Path]:
    """Through links too, unless they lead back to a folder that holds them."""
    if (real := folder.resolve()) not in above:
        for each in folder.iterdir():
            if each.name.startswith("."):
                continue
            if each.is_dir():
                yield from _files_in(each, above | {real})
            elif each.suffix.lower() in SUFFIXES:
                yield each
