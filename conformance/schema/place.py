"""A value in a schema file, with the base URI and the dialect that hold there."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum, auto
from functools import cached_property, reduce
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin

from msgspec import Struct

from conformance.document.pointer import Steps, names_in, pointer
from conformance.document.values import Json
from conformance.document.write import printable
from conformance.errors import InputError
from conformance.schema import dialect as dialects
from conformance.schema.dialect import DEFINITIONS, HOLDS_SCHEMAS, NAMES_SCHEMAS, Dialect

RECURSIVE = ""  # `$recursiveAnchor` is a dynamic anchor with no name


class SchemaFile(Struct, frozen=True):
    name: str  # for messages
    prefix: str  # of locations; empty for the main file
    uri: str
    path: Path | None
    dialect_of: Callable[[str], Dialect]  # reads a `$schema`


class InvalidSchemaError(InputError):
    steps: Steps = ()  # in its file
    problem = ""


class _Holds(Enum):
    """Only a value that a draft takes for a subschema can have an identifier or an anchor."""

    SCHEMA = auto()
    GROUP = auto()  # of subschemas
    OTHER = auto()


class Place:
    """There is one for each value that was asked for, so places compare by identity."""

    def __init__(
        self,
        file: SchemaFile,
        value: Json,
        dialect: Dialect,
        parent: Place | None,
        step: str | int = "",
    ) -> None:
        self.file = file
        self.value = value
        self.dialect = dialect
        self.steps: Steps = (*parent.steps, step) if parent else ()
        self.base: str = parent.base if parent else file.uri
        self.resource: Place = parent.resource if parent else self
        self._in_api: bool = parent._in_api if parent else bool(dialects.api_version(value))
        self._role: _Holds = parent._role_of(step, value) if parent else _Holds.SCHEMA
        self._children: dict[str | int, Place] = {}
        if self._in_api and not parent:
            self._role = _Holds.OTHER
            with suppress(ValueError):
                self.base = urldefrag(urljoin(self.base, str(value.get("$self", "")))).url
        if self._role is _Holds.SCHEMA:
            self._identify()
        elif self._in_api and parent and (uri := dialects.declared(value)):
            self.dialect = file.dialect_of(uri)  # an inline schema, or a file that was bundled

    def _role_of(self, step: str | int, value: Json) -> _Holds:
        if self._role is _Holds.GROUP:
            return _Holds.SCHEMA
        if self._role is _Holds.OTHER:
            named = self._in_api and (*self.steps, step) == ("components", "schemas")
            return _Holds.GROUP if named else _Holds.OTHER
        if step not in self.dialect.keywords and step not in DEFINITIONS:
            return _Holds.OTHER
        if step in HOLDS_SCHEMAS:
            return _Holds.GROUP if isinstance(value, list) else _Holds.SCHEMA
        return _Holds.GROUP if step in NAMES_SCHEMAS else _Holds.OTHER

    def _identify(self) -> None:
        try:
            if self.steps and (uri := dialects.declared(self.value)):
                embedded = dialects.named(uri) or self.dialect
                if self._in_api or embedded.identifier(self.value).partition("#")[0]:
                    self.dialect = self.file.dialect_of(uri)
            identifier = self.dialect.identifier(self.value).partition("#")[0]
            if identifier and (base := urldefrag(urljoin(self.base, identifier)).url) != self.base:
                self.base, self.resource = base, self
        except (ValueError, InputError) as error:
            raise self.invalid(str(error)) from None

    def __getitem__(self, step: str | int) -> Place:
        container = self.value
        if isinstance(self.value, list):
            if not (str(step).isascii() and str(step).isdigit()):
                raise KeyError(step)
            step = int(step)
        elif not isinstance(self.value, dict):
            raise KeyError(step)
        if step not in self._children:
            self._children[step] = Place(self.file, container[step], self.dialect, self, step)
        return self._children[step]

    def members(self) -> list[Place]:
        """The members of an object, or the items of an array."""
        if isinstance(self.value, list):
            return [self[index] for index in range(len(self.value))]
        return [self[name] for name in self.value] if isinstance(self.value, dict) else []

    @property
    def is_api(self) -> bool:
        return self._in_api and not self.steps

    @cached_property
    def subschemas(self) -> list[Place]:
        """The subschemas directly inside this one that are objects, definitions included."""
        found = []
        if self.is_api:
            with suppress(LookupError):
                found = self["components"]["schemas"].members()
        elif isinstance(self.value, dict):
            for key, value in self.value.items():
                if key in self.dialect.keywords or key in DEFINITIONS:
                    if key in NAMES_SCHEMAS or (key in HOLDS_SCHEMAS and isinstance(value, list)):
                        found += self[key].members()
                    elif key in HOLDS_SCHEMAS:
                        found.append(self[key])
        return [place for place in found if isinstance(place.value, dict)]

    def walk(self) -> Iterator[Place]:
        """This subschema and all inside it, in the order of the file."""
        pending = [self]
        while pending:
            place = pending.pop()
            yield place
            pending += reversed(place.subschemas)

    def at_fragment(self, fragment: str) -> Place | None:
        """What a JSON Pointer or an anchor names in the resource that starts here."""
        if fragment and not fragment.startswith("/"):
            return self._anchored.get(fragment)
        try:
            return reduce(Place.__getitem__, names_in(unquote(fragment)), self)
        except (LookupError, ValueError):  # the latter for an index of thousands of digits
            return None

    @cached_property
    def _anchored(self) -> dict[str, Place]:
        own = [place for place in self.walk() if place.resource is self]
        return {name: place for place in reversed(own) for name in place.anchors()}

    def anchors(self) -> list[str]:
        if self._role is not _Holds.SCHEMA or not isinstance(self.value, dict):
            return []
        if self.dialect.year <= 7:
            names = [self.dialect.identifier(self.value).partition("#")[2]]
        else:
            names = [self.value.get("$anchor", ""), self.dynamic_anchor or ""]
        return [name for name in names if name and isinstance(name, str)]

    @property
    def dynamic_anchor(self) -> str | None:
        if self._role is not _Holds.SCHEMA or not isinstance(self.value, dict):
            return None
        if self.dialect.year == 2019 and self.resource is self:
            return RECURSIVE if self.value.get("$recursiveAnchor") is True else None
        name = self.value.get("$dynamicAnchor") if self.dialect.year == 2020 else None
        return name if isinstance(name, str) else None

    @cached_property
    def dynamic_anchors(self) -> dict[str, Place]:
        """Those of the resource that starts here."""
        return {
            name: place
            for place in (self.walk() if self.dialect.year > 7 else ())
            if place.resource is self and (name := place.dynamic_anchor) is not None
        }

    @property
    def location(self) -> str:
        return f"{self.file.prefix}#{pointer(self.steps)}"

    def describe(self, *steps: str | int) -> str:
        """The file and the pointer, safe to print."""
        return printable(f"{self.file.name}#{pointer((*self.steps, *steps))}")

    def invalid(self, problem: str, *steps: str | int) -> InputError:
        error = InvalidSchemaError(
            f"invalid schema at {self.describe(*steps)}: {printable(problem)}"
        )
        error.steps, error.problem = (*self.steps, *steps), printable(problem)
        return error
