"""The inputs of an operation, each a contract: its parameters, and its body in each media type."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from itertools import chain, islice

from conformance.choices import SeededChoices
from conformance.contracts.contract import Contract
from conformance.document.pointer import Steps, names_in, pointer, steps_to
from conformance.document.values import ABSENT, Json
from conformance.document.write import write
from conformance.generate.cases import Generator
from conformance.generate.labels import ruling
from conformance.generate.specimens import Specimens
from conformance.openapi import encoding
from conformance.openapi.bundling import fragment_of
from conformance.openapi.description import Description
from conformance.openapi.directions import Direction
from conformance.openapi.encoding import UnsendableError
from conformance.openapi.operation import (
    FORM,
    MULTIPART,
    PLACEHOLDER,
    Content,
    Operation,
    Parameter,
    charset_of,
    covering,
    essence,
    is_json,
    is_json_lines,
)
from conformance.schema.node import Node
from conformance.schema.oracle import Oracle
from conformance.schema.verdict import Expect, Label
from conformance.solve.search import found
from conformance.targets.api.values import (
    annotation,
    branches,
    declared_at,
    holds,
    value_at,
    with_value,
)
from conformance.targets.http.address import escaped
from conformance.targets.http.wire import Call

PARAMETERS = "#/parameters"

_FIRST_CASES = 60
_OF_TYPE = ("type", "anyOf", "oneOf")
_MOST_MEMBERS = 30
_DRAWS = 24
_LIKELY = (1, "1")  # the first row of most tables
_SIZES = (2, 5, 5, 10, 10, 20, 20, 40)


class Input:
    """Documents stand for what is sent. That of the parameters is `{"query": {"page": 1}}`."""

    def __init__(
        self, description: Description, operation: Operation, entry: str, steps: Steps
    ) -> None:
        self.operation = operation
        self.contract: Contract = description.contract(
            operation.label, steps, Direction.REQUEST, entry
        )
        self.control: Json = ABSENT  # a valid document that the service accepts
        self.accepted: list[Json] = []  # some others
        self.untried: set[int] = set()  # the hashes of texts whose own values met no check
        self._description = description
        self._steps = steps
        self._labelled: tuple[str, Label] | None = None

    @property
    def entry(self) -> str:
        return self.contract.entry

    @cached_property
    def plainest(self) -> Json:
        """The valid document that the sweep varies, or `ABSENT`."""
        cases = islice(Generator(self.contract).sweep(), _FIRST_CASES)
        text = next((each.text for each in cases if each.expect is Expect.ACCEPT), None)
        return ABSENT if text is None else self.label(text).value

    def samples(self, count: int, *, sendable: bool = True) -> Iterator[Json]:
        """Valid documents, which grow."""
        generator = Generator(self.contract)
        for number in range(count):
            choices = SeededChoices("controls", number)
            if not found(document := generator.document(choices, _SIZES[number % len(_SIZES)])):
                return
            document, _ = self.contract.rulebook.fit(document, choices=choices)
            if not sendable or self.is_acceptable(document):
                yield document

    def label(self, text: str) -> Label:
        if self._labelled is None or self._labelled[0] != text:  # each is asked for many times
            self._labelled = text, self.contract.oracle.label(text)
        return self._labelled[1]

    def nodes_at(self, steps: Steps) -> list[Node]:
        return declared_at([self.contract.schema.root], steps)

    def branches_at(self, steps: Steps) -> list[Node]:
        return branches(self.nodes_at(steps))

    def is_acceptable(self, document: Json) -> bool:
        """Whether every service must accept it, once it is sent."""
        label = self.contract.oracle.label_value(document)
        is_valid = ruling(self.contract, label, None).expect is Expect.ACCEPT
        return is_valid and self.is_decisive(write(document), label)

    def is_decisive(self, text: str, label: Label) -> bool:
        """Whether the label still holds under every reading of the description and of the wire."""
        try:
            if label.expect is Expect.ACCEPT:
                return all(encoding.arrives_intact(*each) for each in self._fields(label.value))
            return label.expect is Expect.EITHER or self._is_surely_invalid(text, label.value)
        except UnsendableError:
            return False

    def _is_surely_invalid(self, text: str, document: Json) -> bool:
        return self._lenient.label(text).expect is Expect.REJECT

    def _fields(self, document: Json) -> Iterator[tuple[Parameter, Json]]:
        """The values that are sent as text."""
        return iter(())

    def _takes_strings(self, steps: Steps) -> bool:
        return any("string" in (node.types or ()) for node in self.branches_at(steps))

    def _is_spread(self, steps: Steps, parameter: Parameter) -> bool:
        """Whether it is an object that is sent as its members, with no name of its own."""
        is_spread = parameter.style == "deepObject" or (
            parameter.explode and parameter.location in ("query", "cookie")
        )
        nodes = self.branches_at(steps)
        is_object = any("object" in (node.types or ()) or node.properties for node in nodes)
        return is_spread and is_object and bool(parameter.steps) and not parameter.media_type

    @cached_property
    def _lenient(self) -> Oracle:
        return Oracle(self._description.schema(self._steps, Direction.REQUEST, lenient=True))

    def _is_invalid_as_text(self, document: Json, steps: Steps, parameter: Parameter) -> bool:
        """Whether one field stays invalid, whatever types a server reads into its text."""

        def faults(candidate: Json) -> list[tuple[Steps, str]]:
            every = self._lenient.violations(candidate)
            places = ((steps_to(candidate, each.pointer) or (), each.keyword) for each in every)
            return [each for each in places if each[0][: len(steps)] == steps]

        value = value_at(document, steps)
        if not (own := faults(document)) or is_json(parameter.media_type or ""):
            # In a form, an object is JSON only if the schema expects one. Else it is just text.
            is_text = not parameter.steps and any(
                len(place) <= len(steps) + 1 and keyword in _OF_TYPE for place, keyword in own
            )
            return bool(own) and value is not None and not is_text
        if type(value) in (bool, int, Decimal) and self._takes_strings(steps):
            return False  # it is sent as a string, and the near misses of strings say more
        inner = value.values() if isinstance(value, dict) else value
        if isinstance(value, dict | list):
            is_nested = any(isinstance(each, dict | list) or each is None for each in inner)
            if is_nested or not value:
                return False
        if isinstance(value, dict):
            # Its members may be taken for other parameters, or it for a string.
            declared = {name for node in self.branches_at(steps) for name in node.properties}
            is_its_own = value.keys() <= declared and len(value) <= encoding.MOST_MEMBERS
            own = [each for each in own if each[1] != "additionalProperties"]
            own = [each for each in own if is_its_own or each[0] != steps]
        elif self._is_spread(steps, parameter):
            return False  # it goes under a name that the server need not look for
        if value in ("", None) and (parameter.allow_empty or not parameter.required):
            return False  # it is commonly taken to be absent
        return any(
            all(
                any(other[: len(place)] == place for other, _ in faults(reread))
                for reread in (
                    with_value(document, place, reading)
                    for reading in encoding.readings(parameter, value_at(document, place))
                )
            )
            for place in {each[0][: len(steps) + isinstance(value, dict)] for each in own}
        )


class Parameters(Input):
    def __init__(
        self, description: Description, operation: Operation, parameters: Sequence[Parameter]
    ) -> None:
        super().__init__(description, operation, PARAMETERS, schema_steps(operation))
        self.contract.envelope = 2
        self.by_place: dict[Steps, Parameter] = {(p.location, p.name): p for p in parameters}

    def guess(self, number: int, also: Collection[str] = ()) -> Json:
        """Values for those that are required, and `also`. Later guesses add others' examples."""
        document: Json = {str(location): {} for location, _ in self.by_place}
        for steps, parameter in self.by_place.items():
            if parameter.required or parameter.name in also:
                values = list(islice(self._values(steps, parameter), number + 1)) or [1]
                document = with_value(document, steps, values[-1])
            elif number >= 2 and parameter.examples:
                document = with_value(document, steps, parameter.examples[0])
        return document

    def _values(self, steps: Steps, parameter: Parameter) -> Iterator[Json]:
        def candidates() -> Iterator[Json]:
            yield from ["*"] * (parameter.name.lower() == "if-match")  # any version will do
            yield from parameter.examples
            yield from (value for node in branches(nodes) for value in node.enum or ())
            yield from _LIKELY
            yield value_at(self.plainest, steps)
            yield from (value_at(each, steps) for each in self.samples(_DRAWS, sendable=False))

        nodes = self.nodes_at(steps)
        for value in candidates():
            with suppress(UnsendableError):
                is_valid = value is not ABSENT and any(holds(node, value) for node in nodes)
                is_one_segment = parameter.location != "path" or "/" not in str(value)
                if is_valid and is_one_segment and encoding.arrives_intact(parameter, value):
                    yield value

    def _fields(self, document: Json) -> Iterator[tuple[Parameter, Json]]:
        for steps, parameter in self.by_place.items():
            if (value := value_at(document, steps)) is not ABSENT:
                yield parameter, value

    def _is_surely_invalid(self, text: str, document: Json) -> bool:
        for steps, parameter in self.by_place.items():
            if value_at(document, steps) is ABSENT:
                if parameter.required and not self._may_be_blank(steps, parameter):
                    return True
            elif self._is_invalid_as_text(document, steps, parameter):
                return True
        return False

    def _may_be_blank(self, steps: Steps, parameter: Parameter) -> bool:
        """Whether it has a valid value that is sent as nothing at all."""
        blanks: list[Json] = [{}, ""] if parameter.location == "querystring" else []
        blanks += [{}] if self._is_spread(steps, parameter) else []
        return any(holds(node, each) for node in self.nodes_at(steps) for each in blanks)

    def check_shape(self, text: str, document: Json) -> None:
        """Only the values are the service's to judge: the objects around them are ours."""
        is_shaped = isinstance(document, dict) and all(
            isinstance(named, dict) and all((location, name) in self.by_place for name in named)
            for location, named in document.items()
        )
        known = {steps[0] for steps in self.by_place}
        if not (is_shaped and document.keys() <= known and write(document) == text):
            raise UnsendableError


class Body(Input):
    def __init__(
        self, description: Description, operation: Operation, content: Content, entry: str
    ) -> None:
        steps = content.schema or content.item_schema or ANYTHING
        super().__init__(description, operation, entry, steps)
        self.content = content
        self.pinned: set[str] = set()  # the members that `--set` gives
        self.media_type = sent_as(content)
        self.is_json = is_json(self.media_type) or is_json_lines(self.media_type)
        self._charset = charset_of(self.media_type)
        self._is_form = essence(self.media_type) in (FORM, MULTIPART)

    def encoded(self, text: str) -> tuple[bytes, str]:
        """The bytes that a document stands for, and their media type."""
        is_unicode = self._charset in ("utf-8", "utf8")
        if (self.is_json or self._is_form) and not (is_unicode or text.isascii()):
            raise UnsendableError  # servers differ on whether a charset counts there
        if is_json(self.media_type) and not is_unicode:
            return encoding.in_charset(text, self._charset), self.media_type
        if is_json(self.media_type):
            return text.encode(errors="surrogatepass"), self.media_type
        document = self.label(text).value
        if write(document) != text:
            raise UnsendableError  # it is about how JSON is spelt
        if self.is_json:
            items = document if self.content.schema and isinstance(document, list) else [document]
            start = "\x1e" if self.media_type.endswith("seq") else ""
            lines = (f"{start}{encoding.text_of(write(item))}\n" for item in items)
            return "".join(lines).encode(), self.media_type
        if essence(self.media_type) == FORM:
            return encoding.form_of(self.content, document).encode(), self.media_type
        if essence(self.media_type) == MULTIPART:
            names = filter(self.is_file, document if type(document) is dict else ())
            files = {name: str(self._of_part(name, "contentMediaType") or "*/*") for name in names}
            return encoding.multipart_of(self.content, document, files, self._part_headers)
        if not isinstance(document, str):
            raise UnsendableError
        return encoding.in_charset(document, self._charset), self.media_type

    @property
    def unwritten(self) -> Iterator[Parameter]:
        """The fields that are objects in a media type such as XML."""
        for name, field in self.content.fields.items() if self._is_form else ():
            nodes = (*self.branches_at((name,)), *self.branches_at((name, 0)))
            is_object = any("object" in (node.types or ()) or node.properties for node in nodes)
            if is_object and encoding.has_no_spelling(field, {}):
                yield field

    @cached_property
    def fullest(self) -> dict[str, Json]:
        """A plain value for each declared member: not null, if it may have another."""
        specimens, members = Specimens(self.contract), {}
        for node in self.branches_at(()):
            for name, member in islice(node.properties.items(), _MOST_MEMBERS):
                values = (each.value for each in specimens.of((member,)) if each.value is not None)
                members[name] = next((each for each in values if each != ""), ABSENT)
        return members

    def is_file(self, name: str) -> bool:
        is_binary = self._of_part(name, "format") == "binary"
        return is_binary or bool(self._of_part(name, "contentMediaType"))

    def _of_part(self, name: str, keyword: str) -> Json:
        return annotation([*self.nodes_at((name,)), *self.nodes_at((name, 0))], keyword)

    @cached_property
    def _part_headers(self) -> dict[str, dict[str, str]]:
        """A valid value for each header that a part must have."""

        def text(header: Parameter) -> str:
            values = Input(self._description, self.operation, self.entry, header.schema or ANYTHING)
            every = chain(header.examples, _LIKELY, values.samples(_DRAWS))
            for value in filter(values.contract.oracle.is_valid, every):
                if encoding.arrives_intact(header, value):
                    return encoding.header_of(header, value)
            raise UnsendableError

        return {
            name: {
                each.name: text(each)
                for each in field.headers
                if each.required and each.name.lower() != "content-disposition"
            }
            for name, field in self.content.fields.items()
        }

    def is_decisive(self, text: str, label: Label) -> bool:
        document = label.value
        if not self.is_json and document in ("", {}):
            return False  # it is no body at all
        return super().is_decisive(text, label)

    def _fields(self, document: Json) -> Iterator[tuple[Parameter, Json]]:
        for name, value in document.items() if self._is_form and type(document) is dict else ():
            yield encoding.field_of(self.content, name, value), value

    def _is_surely_invalid(self, text: str, document: Json) -> bool:
        assert self.operation.body
        is_optional = not self.operation.body.required or is_json_lines(self.media_type)
        if is_optional and text.strip() in ("", "null"):
            return False
        if not super()._is_surely_invalid(text, document):
            return False
        violations = self._lenient.violations(document) if self._needs_a_look else ()
        places = [names_in(each.pointer) for each in violations]
        if "merge-patch" in self.media_type:  # in which null takes a member out
            return any(value_at(document, place) is not None for place in places) or not places
        if not self._is_form:
            return True
        return any(
            self._is_invalid_as_text(document, (field.name,), field)
            if (field.name,) in (place[:1] for place in places)
            else False
            for field, _ in self._fields(document)
        ) or any(each.keyword == "required" and not each.pointer for each in violations)

    @property
    def _needs_a_look(self) -> bool:
        return self._is_form or "merge-patch" in self.media_type


ANYTHING: Steps = ("x-composed", "anything")


def schema_steps(operation: Operation) -> Steps:
    return ANYTHING[0], f"{operation.label} parameters"


def compose_parameters(
    description: Description, operation: Operation, parameters: Sequence[Parameter]
) -> None:
    def closed(members: Mapping[str, Json], required: list[str]) -> Json:
        rest = {"required": required, "additionalProperties": False}
        return {"type": "object", "properties": members, **rest}

    groups = {}
    for location in dict.fromkeys(each.location for each in parameters):
        own = [each for each in parameters if each.location == location]
        members = {
            each.name: {"$ref": fragment_of(each.schema)} if each.schema else {"type": "string"}
            for each in own
        }
        groups[location] = closed(members, [each.name for each in own if each.required])
    description.compose(str(schema_steps(operation)[1]), closed(groups, list(groups)))


def sent_as(content: Content) -> str:
    """A range, such as `*/*`, is sent as one type within it."""
    name = essence(content.media_type)
    if "*" not in name:
        return content.media_type
    usual = ("application/json", "text/plain", MULTIPART)
    within = (each for each in usual if covering({name: True}, each))
    return next(within, name.replace("*", "vnd.test"))


def entry_for(content: Content) -> str:
    return "#" + pointer(("content", essence(content.media_type)))


def call_of(operation: Operation, base: str, arguments: Json) -> Call:
    """A request less its body. Raises `UnsendableError`."""
    placed: dict[str, str] = {}
    query, headers, cookies = [], [], []
    for parameter in operation.parameters:
        value = value_at(arguments, (parameter.location, parameter.name))
        if value is ABSENT:
            continue
        if parameter.location == "path":
            placed[parameter.name] = encoding.path_of(parameter, value)
        elif parameter.location == "header":
            headers.append((parameter.name, encoding.header_of(parameter, value)))
        elif parameter.location == "cookie":
            cookies.append(encoding.cookie_of(parameter, value))
        else:
            query.append(encoding.query_of(parameter, value))
    pieces = PLACEHOLDER.split(operation.path.partition("#")[0])
    if not all(map(placed.get, pieces[1::2])):
        raise UnsendableError
    pieces[::2], pieces[1::2] = map(escaped, pieces[::2]), map(placed.__getitem__, pieces[1::2])
    headers += [("Cookie", "; ".join(cookies))] * any(cookies)
    path, _, fixed = "".join(pieces).partition("?")
    pairs = "&".join(filter(None, [fixed, *query]))
    if len(operation.offered) > 1 and (usual := next(filter(is_json, operation.offered), None)):
        headers.append(("Accept", f"{usual}, */*;q=0.1"))  # ids are read from JSON alone
    return Call(operation.method, operation.base_under(base) + path, pairs, None, tuple(headers))
