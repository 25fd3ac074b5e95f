"""Copies of a contract's schema files, laid out so that their references still resolve."""

import os
import posixpath
from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from conformance.document.files import read_bytes
from conformance.document.values import Json
from conformance.document.write import write_ascii
from conformance.published.folder import SCHEMA_FOLDER, schema_file
from conformance.schema.load import Schema, load_schema
from conformance.schema.locate import given_file

_IN_NO_FILE = f"{SCHEMA_FOLDER}/schema.json"


class SchemaCopies:
    def __init__(self, schemas: Iterable[Schema]) -> None:
        sources = list(dict.fromkeys(schema.sources for schema in schemas))
        paths = {path for each in sources for r in each.roots.values() if (path := r.file.path)}
        self._top = Path(os.path.commonpath([path.parent for path in paths])) if paths else Path()
        self.files = {self._name(path): read_bytes(path) for path in sorted(paths)}
        for each in sources:
            if each.main.file.path is None:
                self.files[_IN_NO_FILE] = f"{write_ascii(each.main.value)}\n".encode()

    def described(self, schema: Schema) -> Json:
        """Its main file, and the file for each URI that does not lead to one by itself."""
        sources, main = schema.sources, schema.sources.main.file
        bases = [main.uri, *(root.base for root in sources.roots.values())]
        refs = {
            _portable(uri, main.uri): self._name(root.file.path)
            for uri, root in sources.roots.items()
            if root.file is not main and root.file.path
            if not uri.startswith("file:") or given_file(uri, sources.refs, bases)
        }
        return {"schema": self._name(main.path), **({"refs": refs} if refs else {})}

    def _name(self, path: Path | None) -> str:
        return f"{SCHEMA_FOLDER}/{path.relative_to(self._top).as_posix()}" if path else _IN_NO_FILE


def load_copy(folder: Path, described: Mapping[str, Json]) -> Schema:
    main = Path(os.path.abspath(schema_file(folder, described["schema"])))  # noqa: PTH100
    named = described.get("refs", {}).items()
    refs = {urljoin(main.as_uri(), uri): schema_file(folder, name) for uri, name in named}
    return load_schema(str(schema_file(folder, described["schema"])), refs)


def _portable(uri: str, base: str) -> str:
    if not (uri.startswith("file:") and base.startswith("file:")):
        return uri
    return posixpath.relpath(urlsplit(uri).path, posixpath.dirname(urlsplit(base).path))
