"""One release of an API, with its schemas loaded together and its requests written out."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from urllib.parse import quote, urlsplit

from conformance.diff.changes import Scope
from conformance.diff.compare import example_of
from conformance.diff.inclusion import Entry, Files
from conformance.diff.terms import Terms
from conformance.document.parse import parse
from conformance.document.pointer import Steps, at
from conformance.document.values import Json
from conformance.document.write import write
from conformance.errors import InputError, LimitError
from conformance.openapi.bundling import fragment_of, parts, target_of
from conformance.openapi.description import Description
from conformance.openapi.directions import Direction as Reading
from conformance.openapi.operation import PLACEHOLDER, Content, Operation, Parameter
from conformance.schema.load import Schema
from conformance.schema.sources import UnresolvedError
from conformance.solve.atoms import IS, Size
from conformance.solve.formula import TRUE, any_of, both

_FILLED = both(IS["null"].opposite, Size("array", 1, None))
_SEVERAL = any_of(
    both(IS[kind], Size(kind, low, None)) for kind, low in (("array", 2), ("object", 1))
)


class Api:
    """An operation that the server calls, a webhook or a callback, is `inverted`."""

    def __init__(self, description: Description, terms: Terms) -> None:
        self.description = description
        self._terms = terms
        self._anything = description.compose("anything", {})
        self._entries: dict[Reading, dict[Steps, Entry | InputError]] = {}
        self._examples: dict[tuple[Steps | None, Reading, bool], Json] = {}
        callbacks = {
            f"{each.label} callback {name} {call.method}": call
            for each in description.operations
            for name, calls in each.callbacks.items()
            for call in calls
        }
        webhooks = {f"webhook {each.label}": each for each in description.webhooks}
        self.inverted = webhooks | callbacks
        self.operations = {each.label: each for each in description.operations} | self.inverted

    def blank(self, reading: Reading) -> Schema:
        """A schema that takes anything, in the files from which all others are built."""
        return self.description.schema(self._anything, reading, null_as_meant=True)

    def entry(self, steps: Steps | None, reading: Reading) -> Entry | InputError:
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

    def example(self, holder: Parameter | Content, reading: Reading, several: bool = False) -> Json:
        """A valid value if one is known, and else a word. `several` asks for two items or more."""
        key = holder.schema, reading, several
        if key not in self._examples:
            entry, text = self.entry(holder.schema, reading), None
            for wanted in (_SEVERAL, _FILLED, TRUE)[not several :]:
                if holder.schema and isinstance(entry, Entry) and text is None:
                    text = example_of(entry, Scope(), self._terms, holder.examples, wanted).witness
            self._examples[key] = "example" if text is None else parse(text)
        return self._examples[key]

    def sent(self, operation: Operation) -> list[tuple[Parameter, Json]]:
        """The parameters of the plainest request."""
        required = (each for each in operation.parameters if each.required)
        return [(each, self.example(each, Reading.REQUEST)) for each in required]

    def request(
        self, operation: Operation, parameter: Parameter | None = None, value: Json = None
    ) -> str:
        """The plainest request in one line, less its body. `parameter` has the given value."""
        values = [each for each in self.sent(operation) if each[0] is not parameter]
        values += [(parameter, value)] if parameter else []
        in_path = {each.name: quote(_text(v), ",") for each, v in values if each.location == "path"}
        path = PLACEHOLDER.sub(lambda match: in_path.get(match[1], match[0]), operation.path)
        query = "&".join(
            f"{quote(name, '[]')}={quote(text, ',:/@')}"
            for each, v in values
            if each.location == "query"
            for name, text in _pairs(each, v)
        )
        others = (
            f", {each.location} {each.name}: {_text(v)}"
            for each, v in values
            if each.location not in ("path", "query")
        )
        return f"{operation.method} {path}{'?' * bool(query)}{query}{''.join(others)}"

    def load(self) -> None:
        """Every schema at once, which is much quicker than one at a time."""
        wanted: dict[Reading, dict[Steps | None, None]] = {each: {} for each in Reading}
        for label, operation in self.operations.items():
            asks, answers = readings(inverted=label in self.inverted)
            contents = operation.body.content.values() if operation.body else ()
            wanted[asks] |= dict.fromkeys(_schemas([*operation.parameters, *contents]))
            wanted[Reading.REQUEST] |= dict.fromkeys(_schemas(operation.parameters))
            for response in operation.responses.values():
                held: list[Parameter | Content] = [
                    *response.headers.values(),
                    *response.content.values(),
                ]
                wanted[answers] |= dict.fromkeys(_schemas(held))
        for reading, places in wanted.items():
            files = Files(self.blank(reading))
            self._entries[reading] = dict(_loaded(files, [self._anything, *filter(None, places)]))


def readings(*, inverted: bool) -> tuple[Reading, Reading]:
    """Those of a request and of its responses. What a server sends has the read-only members."""
    return (Reading.RESPONSE, Reading.REQUEST) if inverted else (Reading.REQUEST, Reading.RESPONSE)


def base_path(operation: Operation) -> str:
    with suppress(ValueError):
        return urlsplit(PLACEHOLDER.sub("x", operation.servers[0])).path.rstrip("/")
    return ""


def _schemas(holders: Sequence[Parameter | Content]) -> Iterator[Steps | None]:
    for each in holders:
        yield each.schema
        yield each.item_schema if isinstance(each, Content) else None


def _loaded(files: Files, wanted: list[Steps]) -> Iterator[tuple[Steps, Entry | InputError]]:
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
        yield from _loaded(files, wanted[: len(wanted) // 2])
        yield from _loaded(files, wanted[len(wanted) // 2 :])
    else:
        yield from ((steps, Entry(files, node)) for steps, node in zip(wanted, nodes, strict=True))


def _pairs(parameter: Parameter, value: Json) -> list[tuple[str, str]]:
    if parameter.media_type:
        return [(parameter.name, write(value))]
    if isinstance(value, dict) and parameter.style == "deepObject":
        return [(f"{parameter.name}[{name}]", _text(each)) for name, each in value.items()]
    if isinstance(value, dict) and parameter.explode:
        return [(name, _text(each)) for name, each in value.items()]
    values = value if isinstance(value, list) and parameter.explode else [value]
    return [(parameter.name, _text(each)) for each in values]


def _text(value: Json) -> str:
    if isinstance(value, list):
        return ",".join(map(_text, value))
    return value if isinstance(value, str) else write(value)
