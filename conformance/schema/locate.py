"""Which local file a URI stands for. Nothing is ever fetched."""

import os
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from conformance.document.files import YAML_SUFFIXES, read_data
from conformance.errors import InputError
from conformance.schema.place import Place

_SUFFIXES = (".json", *YAML_SUFFIXES)


def given_file(uri: str, refs: Mapping[str, Path], bases: Sequence[str]) -> Path | None:
    """The file that `--ref` gives for a URI. A relative one counts from any of `bases`."""
    for given, path in sorted(refs.items(), key=lambda ref: -len(ref[0])):
        for base in bases:
            start = urljoin(base, given).rstrip("#")
            if not Path(path).is_dir():
                if uri == start:
                    return Path(path)
            elif uri.startswith(folder := start.rstrip("/") + "/"):
                rest = unquote(uri.removeprefix(folder)).lstrip("/")
                if found := _existing(Path(path, rest)):
                    return found
    return None


def neighbour(uri: str, roots: Sequence[Place]) -> Path | None:
    """The file that lies to one of `roots` on disk as the URI does to that root's own."""
    wanted = urlsplit(uri)
    for root in roots:
        if root.file.path is None:
            continue
        for known in map(urlsplit, (root.base, root.file.uri)):
            relative = None
            if wanted[:2] == known[:2] and wanted.path.startswith("/"):
                relative = posixpath.relpath(wanted.path, posixpath.dirname(known.path) or "/")
            elif not wanted.scheme and not wanted.netloc:  # nothing can be joined to a URN
                relative = wanted.path
            if relative and (found := _existing(root.file.path.parent / unquote(relative))):
                return found
    return None


def identified(folders: Sequence[Path], files: Sequence[Path]) -> dict[str, Path]:
    """Each of the files, and each file in the folders, by the URI that it gives itself."""
    found: dict[str, Path] = {}
    for path in (*files, *(path for folder in folders for path in _schema_files(folder))):
        try:
            document = read_data(path)
        except InputError:
            continue  # nobody has asked for this file
        names = (document.get(n) for n in ("$id", "$self", "id") if isinstance(document, dict))
        if isinstance(uri := next(filter(None, names), None), str):
            found.setdefault(uri.rstrip("#"), path)
    return found


def _schema_files(folder: Path) -> Iterator[Path]:
    try:
        paths = sorted(folder.iterdir())
    except OSError:
        return
    yield from (path for path in paths if path.suffix.lower() in _SUFFIXES and _is_file(path))


def _existing(path: Path) -> Path | None:
    candidates = (Path(f"{path}{suffix}") for suffix in ("", *_SUFFIXES))
    return next((Path(os.path.normpath(file)) for file in candidates if _is_file(file)), None)


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)
