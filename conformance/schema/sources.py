"""The files of one schema, read as references ask for them."""

import json
import os
from collections.abc import Mapping
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urldefrag, urljoin

from conformance.document.files import naming, read_data
from conformance.document.parse import parse
from conformance.document.pointer import pointer
from conformance.document.values import Json
from conformance.document.write import excerpt, printable
from conformance.errors import InputError
from conformance.schema import dialect as dialects
from conformance.schema import locate, metaschema
from conformance.schema.dialect import Dialect
from conformance.schema.place import Place, SchemaFile

_NOWHERE = "https://schema.invalid/"  # the base of a schema that is in no file


class UnresolvedError(InputError):
    """A reference that leads nowhere."""


class Sources:
    def __init__(self, document: Json, name: str, path: Path | None, refs: Mapping[str, Path]):
        self.notes: list[str] = []
        self.roots: dict[str, Place] = {}  # by each URI under which a file was asked for
        self.checked: set[Place] = set()  # every subschema that may be in use
        self.refs = refs
        self.second_opinion: Any = None  # the last one that was made, for all entry points
        self._resources: dict[str, Place] = {}  # those, and the subschemas with a URI of their own
        self._targets: dict[tuple[str, str], Place] = {}
        self._dialects: dict[str, Dialect | None] = {}
        self._by_identifier: dict[tuple[Path, ...], dict[str, Path]] = {}
        self._path = path = Path(os.path.normpath(path.absolute())) if path else None
        self._uri = path.as_uri() if path else _NOWHERE
        self.main = self._add(SchemaFile(name, "", self._uri, path, self._dialect), document, None)

    def entry(self, fragment: str) -> Place:
        """The subschema of the main file that a JSON Pointer or an anchor names."""
        for spelling in (fragment, fragment.replace("%", "%25")):
            if place := self._lookup(self.main.base, spelling):
                if place.is_api:
                    names = [sub.location for sub in place.subschemas] or ["#/POINTER"]
                    raise InputError(
                        f"{place.file.name} describes an API; name one of its schemas, "
                        f"as in {printable(place.file.name + names[0])}"
                    )
                metaschema.check(place, self.checked)
                return place
        hint = _suggestion(self.main, fragment)
        raise InputError(printable(f"{self.main.file.name} has nothing at #{fragment}{hint}"))

    def resolve(self, place: Place, keyword: str) -> Place:
        """The subschema that a reference leads to, leaving the dynamic scope aside."""
        target = self.follow(place, keyword)
        metaschema.check(target, self.checked)
        return target

    def follow(self, place: Place, keyword: str) -> Place:
        """Where a reference leads. In an API's description, that need not be a schema."""
        reference = place.value[keyword]
        key = place.base, reference
        if key not in self._targets:
            uri, fragment = self._split(place, keyword)
            if uri not in self._resources and not self._retrieve(uri, place.dialect):
                whole = f" ({uri})" if uri.startswith("http") and _NOWHERE not in uri else ""
                raise _unresolved(
                    place,
                    keyword,
                    f"no such file is at hand{'' if uri in reference else whole}, and nothing is "
                    f"fetched; give it with --ref {reference.partition('#')[0]}=FILE",
                )
            target = self._lookup(uri, fragment)
            if target is None or target.is_api:
                root = self._resources[uri]
                hint = _suggestion(root, fragment)
                raise _unresolved(place, keyword, f"{root.file.name} has no such schema{hint}")
            self._targets[key] = target
        return self._targets[key]

    def stays_in_file(self, place: Place, keyword: str) -> bool:
        """Whether a reference finds its target in the main file, wherever that file is kept."""
        try:
            uri, fragment = self._split(place, keyword)
        except InputError:
            return False
        target = self._lookup(uri, fragment)
        if target is None or target.file is not self.main.file:
            return False
        by_file_name = uri in self.roots and (uri != self.main.base or uri == self._uri)
        return place.value[keyword].startswith("#") or not by_file_name

    def _split(self, place: Place, keyword: str) -> tuple[str, str]:
        reference = place.value[keyword]
        if not isinstance(reference, str):
            raise place.invalid(f"{excerpt(reference)} is not a string", keyword)
        address, _, fragment = reference.partition("#")
        try:
            return urljoin(place.base, address) if address else place.base, fragment
        except ValueError:
            raise place.invalid(f"{excerpt(reference)} is not a URI", keyword) from None

    def _lookup(self, uri: str, fragment: str) -> Place | None:
        resource = self._resources.get(uri)
        return resource.at_fragment(fragment) if resource else None

    def _add(self, file: SchemaFile, document: Json, inherited: Dialect | None) -> Place:
        root = Place(file, document, self._file_dialect(file, document, inherited), None)
        self._register(file.uri, root)
        return root

    def _register(self, uri: str, root: Place) -> None:
        self.roots[uri] = root
        named = [place for place in root.walk() if place.resource is place]
        self._resources |= {uri: root, **{place.base: place for place in reversed(named)}}

    def _retrieve(self, uri: str, inherited: Dialect) -> bool:
        found = self._find(uri)
        if isinstance(found, Path):
            same = [root for root in self.roots.values() if root.file.path == found]
            if same:
                self._register(uri, same[0])
            else:
                name = self._short_name(uri, found)
                self._add(
                    SchemaFile(name, name, uri, found, self._dialect), read_data(found), inherited
                )
        elif found is not None:
            self._add(SchemaFile(uri, uri, uri, None, self._dialect), found, inherited)
        return found is not None

    def _short_name(self, uri: str, path: Path) -> str:
        """It goes into locations, so it must not depend on where the files are kept."""
        name = path.name
        if self._path and not self._given(uri):
            name = Path(os.path.relpath(path, self._path.parent)).as_posix()
        return uri if any(root.file.prefix == name for root in self.roots.values()) else name

    def _given(self, uri: str) -> Path | None:
        bases = [self._uri, *(root.base for root in self.roots.values())]
        return locate.given_file(uri, self.refs, bases)

    def _find(self, uri: str) -> Path | dict[str, Json] | None:
        """The file of a URI, or the content of a standard metaschema."""
        if given := self._given(uri):
            return Path(os.path.normpath(given.absolute()))
        if "json-schema.org/" in uri and (standard := _standard_metaschema(uri)):
            return standard
        if near := locate.neighbour(uri, list(self.roots.values())):
            return near
        paths = [self._path, *(root.file.path for root in self.roots.values())]
        folders = tuple(dict.fromkeys(path.parent for path in paths if path))
        if folders not in self._by_identifier:
            files = [Path(path).absolute() for path in self.refs.values()]
            self._by_identifier[folders] = locate.identified(folders, files)
        return self._by_identifier[folders].get(uri)

    def _file_dialect(self, file: SchemaFile, document: Json, inherited: Dialect | None) -> Dialect:
        uri = dialects.declared(document)
        if version := dialects.api_version(document):
            if version.startswith(("2", "3.0")) or version == "3":
                return dialects.DRAFT_4 if version.startswith("2") else dialects.OPENAPI_3_0
            uri = str(document.get("jsonSchemaDialect", dialects.DRAFT_2020.metaschema))
        if uri:
            with naming(file.name):
                return self._dialect(uri)
        if inherited:
            return inherited
        draft = metaschema.infer_draft(file, document)
        if isinstance(document, dict):
            self.notes.append(f"{file.name} names no draft, and is read as draft {draft.name}")
        return draft

    def _dialect(self, uri: str) -> Dialect:
        """What a `$schema` means: a draft, or a metaschema that is built on one."""
        if uri not in self._dialects:
            self._dialects[uri] = None  # a metaschema may name itself
            self._dialects[uri] = dialects.named(uri) or self._custom_dialect(uri)
        if dialect := self._dialects[uri]:
            return dialect
        known = [draft.metaschema for draft in dialects.DRAFTS]
        close = get_close_matches(uri, known, 1, 0.8)
        raise InputError(
            f"unknown $schema {excerpt(uri, 200)}; "
            + (f"did you mean {close[0]}? " if close else "")
            + "Drafts 4, 6, 7, 2019-09 and 2020-12 are read, and a metaschema given with --ref"
        )

    def _custom_dialect(self, uri: str) -> Dialect | None:
        try:
            found = self._find(urldefrag(urljoin(self._uri, uri)).url)
        except ValueError:
            return None
        meta = read_data(found) if isinstance(found, Path) else None
        if not isinstance(meta, dict):
            return None
        parent = dialects.declared(meta)
        dialect = self._dialect(parent) if parent and parent != uri else dialects.DRAFT_2020
        vocabularies = meta.get("$vocabulary")
        if dialect.year > 7 and isinstance(vocabularies, dict):
            whole = next(draft for draft in dialects.DRAFTS if draft.year == dialect.year)
            return whole.with_vocabularies(vocabularies)
        return dialect


def _standard_metaschema(uri: str) -> dict[str, Json] | None:
    from jsonschema_specifications import REGISTRY  # type: ignore[import-untyped]

    draft = dialects.named(uri)
    resource: Any = REGISTRY.get(draft.metaschema if draft else uri)
    return parse(json.dumps(resource.contents)) if resource else None


def _unresolved(place: Place, keyword: str, reason: str) -> UnresolvedError:
    reference = excerpt(place.value[keyword], 500)
    return UnresolvedError(
        f"cannot resolve {keyword} {reference} at {place.describe()}: {printable(reason)}"
    )


def _suggestion(root: Place, fragment: str) -> str:
    known = [pointer(place.steps[len(root.steps) :]) for place in islice(root.walk(), 5_000)]
    close = get_close_matches(unquote(fragment)[:200], known, 1, 0.7)
    return f"; did you mean #{close[0]}?" if close else ""
