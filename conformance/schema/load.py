"""Loading a schema: from a file and its neighbours, or from a value."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import MappingProxyType

from conformance.document.files import name_of, read_data
from conformance.document.parse import parse
from conformance.document.values import Json
from conformance.document.write import write_ascii
from conformance.errors import InputError
from conformance.schema.build import Graph, has_legacy_dependencies
from conformance.schema.dialect import DRAFT_2020, DRAFTS, OPENAPI_3_0
from conformance.schema.flat import flatten
from conformance.schema.keywords import REFERENCES
from conformance.schema.node import Node
from conformance.schema.one_way import without_one_way_members
from conformance.schema.place import Place
from conformance.schema.remarks import foreign_patterns, ignored_keywords
from conformance.schema.sources import Sources

_NO_REFS: Mapping[str, Path] = MappingProxyType({})


class Schema:
    """One entry point into a set of schema files."""

    def __init__(self, graph: Graph, fragment: str, *, directed: bool = False) -> None:
        """`directed`: it has been fitted to requests, or to responses."""
        self._directed = directed
        self._graph = graph
        self.sources = graph.sources
        self.is_tolerant = graph.tolerant
        self.place = self.sources.entry(fragment)
        (self.root,) = graph.roots([self.place])
        self.entry = self.place.location
        self.draft = self.place.dialect.name
        self.document: Json = self.sources.main.value

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was assumed or ignored in reading it."""
        return (*self.sources.notes, *ignored_keywords(self._places), *foreign_patterns(self.root))

    @cached_property
    def _places(self) -> list[Place]:
        return list(dict.fromkeys(map(self.place_of, self.root.reachable())))

    def nodes_at(self, places: list[Place]) -> list[Node]:
        """The subschemas at other places of the same files, built in one pass."""
        return self._graph.roots(places)

    def place_of(self, node: Node) -> Place:
        return self._graph.places[node]

    def at(self, pointer: str) -> "Schema":
        """Another entry point of the same files, with or without its "#"."""
        return Schema(self._graph, pointer.removeprefix("#"))

    @cached_property
    def legacy_root(self) -> Node:
        """As a validator reads it that still enforces `dependencies`. Most often `root` itself."""
        if any(map(has_legacy_dependencies, self._places)):
            with suppress(InputError):  # malformed, so that no validator can enforce it
                return Graph(self.sources, legacy=True).roots([self.place])[0]
        return self.root

    @cached_property
    def one_way_root(self) -> Node:
        """With what a request or a response may leave out not required. Most often `root`."""
        is_open = self.place.dialect is OPENAPI_3_0 and not self._directed
        return without_one_way_members(self.root) if is_open else self.root

    @cached_property
    def bundled(self) -> Json:
        """A schema that needs no other file, and whose root is the entry point."""
        return self.document if self._stands_alone() else flatten(self.root)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(write_ascii(self.bundled).encode()).hexdigest()

    def _stands_alone(self) -> bool:
        """Whether a stock validator would read the main file as we do."""
        main = self.sources.main
        if self.place is not main or main.dialect not in DRAFTS:
            return False
        if isinstance(main.value, bool):
            return True
        uri = main.value.get("$schema", DRAFT_2020.metaschema)
        if uri.rstrip("#") != main.dialect.metaschema.rstrip("#"):
            return False
        if any(map(has_legacy_dependencies, self._places)):
            return False
        return all(
            self.sources.stays_in_file(place, keyword)
            for place in {*main.walk(), *self.sources.checked}
            if place.file is main.file and isinstance(place.value, dict)
            for keyword in REFERENCES
            if keyword in place.value and keyword in place.dialect.keywords
        )


def split_location(location: str) -> tuple[str, str]:
    """The file and the fragment of "file#/pointer". The file's own name may hold a "#"."""
    cuts = [len(location), *(at for at, c in enumerate(location) if c == "#")]
    files = (at for at in cuts if os.path.isfile(location[:at]))
    cut = next(files, min(cuts))
    return location[:cut], location[cut + 1 :]


def load_schema(
    location: str, refs: Mapping[str, Path] = _NO_REFS, *, tolerant: bool = False
) -> Schema:
    """Read "file" or "file#/pointer". `refs` maps a URI to a file, or a prefix to a folder.

    If `tolerant`, a reference that leads nowhere and a pattern that only Python reads allow
    anything, and are listed in `Node.gaps`.
    """
    file, fragment = split_location(location)
    sources = Sources(read_data(file), name_of(file), Path(file), refs)
    return Schema(Graph(sources, tolerant=tolerant), fragment)


def schema_from(value: Json, refs: Mapping[str, Path] = _NO_REFS) -> Schema:
    """A schema that is in no file. A `float` in it stands for its shortest decimal form."""
    return Schema(Graph(Sources(parse(write_ascii(value)), "schema", None, refs)), "")
