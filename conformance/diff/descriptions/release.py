"""One release of an API, with its schemas loaded together and its requests written out."""

from collections.abc import Container, Iterator
from contextlib import suppress
from typing import NamedTuple, Self

from msgspec import Struct

from conformance.diff.assumptions import Assumptions
from conformance.diff.changes import Scope
from conformance.diff.compare import example_of
from conformance.diff.entries import Entry, Files
from conformance.diff.uncompared import PROSE
from conformance.document.parse import parse
from conformance.document.pointer import Steps, at, pointer
from conformance.document.values import Json
from conformance.document.write import printable, write
from conformance.errors import InputError, LimitError
from conformance.openapi import encoding
from conformance.openapi.bundling import Part, fragment_of, parts, target_of
from conformance.openapi.description import Description
from conformance.openapi.directions import Direction
from conformance.openapi.operation import LOCATIONS, PLACEHOLDER, Content, Operation, Parameter
from conformance.openapi.servers import Server
from conformance.phrases import suggestion
from conformance.schema.load import Schema
from conformance.schema.node import Node, conjuncts, reachable_from
from conformance.schema.sources import UnresolvedError
from conformance.solve.atoms import IS, Size
from conformance.solve.formula import TRUE, Formula, any_of, both

_READ_ONLY = {"readOnly": True}
_WRITERS = {
    "path": encoding.path_of,
    "query": encoding.query_of,
    "querystring": encoding.query_of,
    "header": encoding.header_of,
    "cookie": encoding.cookie_of,
}
_FILLED = both(IS["null"].opposite, Size("array", 1, None))
_SEVERAL = any_of(
    both(IS[kind], Size(kind, low, None)) for kind, low in (("array", 2), ("object", 1))
)


class Member(NamedTuple):
    node: Node
    steps: Steps


class Api:
    def __init__(self, description: Description, assumed: Assumptions) -> None:
        self.description = description
        self._assumed = assumed
        self._anything = description.compose("anything", {})
        self.any_text = description.compose("any text", {"type": "string"})
        self.is_swagger = "openapi" not in description.document
        self._entries: dict[Direction, dict[Steps, Entry | InputError]] = {}
        self._examples: dict[tuple[Steps | None, Direction, bool], Json] = {}
        own = [ApiOperation(self, each, each.label) for each in description.operations]
        callbacks = [
            ApiOperation(self, call, f"{each.label} callback {name} {call.method}", each)
            for each in description.operations
            for name, calls in each.callbacks.items()
            for call in calls
        ]
        webhooks = [
            ApiOperation(self, each, f"webhook {each.label}") for each in description.webhooks
        ]
        self.operations = [*own, *webhooks, *callbacks]

    def blank(self, reading: Direction) -> Schema:
        """A schema that takes anything, in the files from which all others are built."""
        return self.description.schema(self._anything, reading, null_as_meant=True)

    def entry(self, steps: Steps | None, reading: Direction) -> Entry | InputError:
        """Where there is no schema, anything goes."""
        return self._entries[reading][steps or self._anything]

    def text_of(self, steps: Steps | None) -> str:
        """A schema as it is written, with all that it refers to."""
        document, found = self.description.document, [steps or self._anything]
        for each in found:
            references = (str(part.get("$ref")) for _, part in parts(at(document, each)))
            targets = dict.fromkeys(target_of(document, each) for each in references)
            found += [target for target in targets if target and target not in found]
        return write([at(document, each) for each in found])

    def rest(self, steps: Steps, compared: Container[str]) -> dict[str, str] | None:
        """The other members of an object, as text. None for one that is compared as a schema."""
        steps, source = self.description.resolved(steps)
        if not steps or any(steps in each for each in self._entries.values()):
            return None
        others = (key for key in source if key not in compared and key not in PROSE)
        return {key: self.text_of((*steps, key)) for key in others}

    def is_a_string(self, steps: Steps, reading: Direction) -> bool:
        entry = self.entry(steps, reading)
        nodes = conjuncts([entry.root]) if isinstance(entry, Entry) else []
        return any("string" in (each.types or ()) for each in nodes)

    def members(self, steps: Steps | None, reading: Direction) -> dict[str, Member]:
        """Those that an object declares, on any branch. Each can then be asked for as an entry."""
        entry, found = self.entry(steps, reading), {}
        nodes = [entry.root] if isinstance(entry, Entry) else []
        for node in nodes:
            assert isinstance(entry, Entry)
            nodes += [each for each in node.in_place() if each not in nodes]
            for name, member in node.properties.items():
                if name not in found and member.source != _READ_ONLY:
                    found[name] = Member(member, entry.files.schema.place_of(member).steps)
                    self._entries[reading][found[name].steps] = Entry(entry.files, member)
        return found

    def locations(self) -> set[str]:
        """Those of all the subschemas that operations use."""
        entries = (each for own in self._entries.values() for each in own.values())
        roots = [each.root for each in entries if isinstance(each, Entry)]
        return {node.location for node in reachable_from(roots)}

    def values(
        self, holder: Parameter | Content, reading: Direction, wanted: Formula
    ) -> list[Json]:
        """A valid one of which `wanted` holds, if one is known."""
        entry = self.entry(holder.schema, reading)
        if not isinstance(entry, Entry):
            return []
        text = example_of(entry, Scope(), self._assumed, holder.examples, wanted).witness
        return [] if text is None else [parse(text)]

    def example(
        self, holder: Parameter | Content, reading: Direction, several: bool = False
    ) -> Json:
        """A valid value if one is known, and else a word. `several` asks for two items or more."""
        key = holder.schema, reading, several
        if key not in self._examples:
            wishes = (_SEVERAL, _FILLED, TRUE)[not several :] if holder.schema else ()
            found = (each for wanted in wishes for each in self.values(holder, reading, wanted))
            self._examples[key] = next(found, "example")
        return self._examples[key]

    def loaded(self) -> Self:
        """With every schema built, at once, which is much quicker than one at a time."""
        wanted = {each: dict.fromkeys((self._anything, self.any_text)) for each in Direction}
        for end in self.operations:
            _check_locations(end)
            for reading, _, steps in end.schemas():
                wanted[reading][steps] = None
        for reading, places in wanted.items():
            self._entries[reading] = self.entries(Files(self.blank(reading)), list(places))
        self._keep_read_only_objects_closed()
        return self

    def entries(self, files: Files, wanted: list[Steps]) -> dict[Steps, Entry | InputError]:
        """The schemas at those places, each subschema under the location where it was written."""
        loaded = dict(_together(files, wanted))
        for node in reachable_from(
            [each.root for each in loaded.values() if isinstance(each, Entry)]
        ):
            if node.location.startswith("#/x-"):
                node.location = self.description.location_of(files.schema.place_of(node).steps)
        return loaded

    def _keep_read_only_objects_closed(self) -> None:
        """A request has none of their members, which must not make them free-form."""
        entries = [e for e in self._entries[Direction.REQUEST].values() if isinstance(e, Entry)]
        for node in reachable_from([each.root for each in entries]):
            is_emptied = isinstance(node.source, dict) and node.source.get("properties") == {}
            if is_emptied and not (node.additional_properties or node.unevaluated_properties):
                steps = entries[0].files.schema.place_of(node).steps
                names = self.description.resolved((*steps, "properties"))[1]
                node.properties = dict.fromkeys(names, Node(node.location, _READ_ONLY))


class ApiOperation(Struct, frozen=True, eq=False):
    """An operation in its release."""

    api: Api
    operation: Operation
    label: str
    caller: Operation | None = None  # of a callback

    @property
    def is_inverted(self) -> bool:
        """It is a webhook or a callback, so the server sends the request."""
        return self.label != self.operation.label

    @property
    def servers(self) -> list[Server]:
        return self.operation.servers

    @property
    def parameters(self) -> list[Parameter]:
        """OpenAPI 3 says to ignore one for the `Authorization` header, but Swagger 2.0 does not."""
        ignored = [
            Parameter(
                each["name"], "header", each.get("required") is True, at, "simple", False, steps=at
            )
            for at, each in (_declared(self) if self.api.is_swagger else ())
            if (each.get("in"), str(each.get("name")).lower()) == ("header", "authorization")
        ]
        return [*self.operation.parameters, *ignored[-1:]]

    @property
    def location(self) -> str:
        return self.api.description.location_of(self.operation.steps)

    def schemas(self) -> Iterator[tuple[Direction, str, Steps]]:
        """Each with its reading, and what it is the schema of."""
        operation, (asks, answers) = self.operation, readings(inverted=self.is_inverted)
        holders: list[tuple[Direction, str, Parameter | Content]] = [
            (asks, f"{each.location} parameter {each.name}", each) for each in self.parameters
        ]
        contents = operation.body.content.values() if operation.body else ()
        holders += [(asks, "request", each) for each in contents]
        for status, response in operation.responses.items():
            holders += [(answers, f"response {status}", each) for each in response.content.values()]
            holders += [(answers, f"header {x.name}", x) for x in response.headers.values()]
        for reading, part, holder in holders:
            item = holder.item_schema if isinstance(holder, Content) else None
            yield from ((reading, part, steps) for steps in (holder.schema, item) if steps)

    def required(self) -> list[tuple[Parameter, Json]]:
        """The parameters of the plainest request."""
        reading = readings(inverted=self.is_inverted)[0]
        needed = (each for each in self.parameters if each.required)
        return [(each, self.api.example(each, reading)) for each in needed]

    def request(self, parameter: Parameter | None = None, value: Json = None) -> str:
        """The plainest request in one line, less its body. `parameter` has the given value."""
        values = [
            each for each in self.required() if each[0].steps != (parameter and parameter.steps)
        ]
        values += [(parameter, value)] if parameter else []
        return _line(self.operation, values)

    def request_for_any_body(self, _: Json) -> str:
        return self.request()


def readings(*, inverted: bool) -> tuple[Direction, Direction]:
    """Those of a request and of its responses. What a server sends has the read-only members."""
    return (
        (Direction.RESPONSE, Direction.REQUEST)
        if inverted
        else (Direction.REQUEST, Direction.RESPONSE)
    )


def _declared(end: ApiOperation) -> Iterator[tuple[Steps, Part]]:
    """The parameters as they are written: those of the path, and then its own."""
    resolved = end.api.description.resolved
    for holder in (end.operation.steps[:-1], end.operation.steps):
        listed = resolved(holder)[1].get("parameters")
        for index in range(len(listed) if isinstance(listed, list) else 0):
            yield resolved((*holder, "parameters", index))


def _check_locations(end: ApiOperation) -> None:
    """A parameter whose `in` is misspelt would be left out, and its changes with it."""
    known = (*LOCATIONS, "body", "formData")
    for steps, parameter in _declared(end):
        is_placed = parameter.get("in") in known
        if not (is_placed and isinstance(parameter.get("name"), str)):
            where = printable(f"{end.api.description.name}#{pointer(steps)}")
            advice = "" if is_placed else suggestion(str(parameter.get("in")), known)
            raise InputError(f"the parameter at {where} needs a `name` and a known `in`{advice}")


def _together(files: Files, wanted: list[Steps]) -> Iterator[tuple[Steps, Entry | InputError]]:
    """All in one pass, or failing that each half: one invalid schema must not hide the others."""
    try:
        places = [files.schema.sources.entry(fragment_of(steps)[1:]) for steps in wanted]
        nodes = files.schema.nodes_at(places)
    except (UnresolvedError, LimitError):
        raise
    except InputError as error:
        if len(wanted) == 1:
            yield wanted[0], error
            return
        yield from _together(files, wanted[: len(wanted) // 2])
        yield from _together(files, wanted[len(wanted) // 2 :])
    else:
        yield from ((steps, Entry(files, node)) for steps, node in zip(wanted, nodes, strict=True))


def _line(operation: Operation, values: list[tuple[Parameter, Json]]) -> str:
    written: dict[str, dict[str, str]] = {location: {} for location in _WRITERS}
    for each, value in values:
        with suppress(encoding.UnsendableError):
            written[each.location][each.name] = _WRITERS[each.location](each, value)
    path = PLACEHOLDER.sub(lambda match: written["path"].get(match[1], match[0]), operation.path)
    query = "&".join(filter(None, (*written["query"].values(), *written["querystring"].values())))
    headers = [f"{name}: {text}" for name, text in written["header"].items()]
    headers += [f"Cookie: {text}" for text in written["cookie"].values()]
    return " with ".join((f"{operation.method} {path}{'?' * bool(query)}{query}", *headers))
