"""The responses of one operation, held to its description."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.document.parse import parse
from conformance.document.pointer import Steps, at, names_in, pointer, steps_to
from conformance.document.values import Json
from conformance.errors import InputError
from conformance.invariants.check import Failure, observed
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.differences import place_of
from conformance.openapi.description import Description
from conformance.openapi.directions import Direction
from conformance.openapi.encoding import UnsendableError, readings
from conformance.openapi.operation import (
    Content,
    Operation,
    Parameter,
    ResponseSpec,
    covering,
    is_json,
    is_json_lines,
)
from conformance.openapi.resources import shape
from conformance.phases.http.bodies import BodyJudge
from conformance.schema.node import Node
from conformance.targets.http.wire import Response

# What a framework, a gateway or a lack of real data brings about, whatever an operation says.
_AMBIENT = frozenset(
    (*range(300, 402), *range(403, 411), *range(411, 416), 422, 429, 431, *range(500, 600))
)
_BEFORE_THE_SERVICE = (405, 408, 411, 413, 414, 429, 431)  # a web server or a gateway gives them
_BODILESS = (204, 205, 304)
_MOST_LINES = 50

_MEDIA_HINT = "Send a media type that the response's `content` lists, or add this one there."
_HEADER_HINT = "Send the header as the response describes it, or correct the description."
_LEAK = Diagnosis(
    "write-only",
    "a response holds a `writeOnly` member",
    "Leave the member out of every response: give responses a model of their own.",
    code="write-only-member-returned",
)
_UNLISTED_ERRORS = Diagnosis(
    "undocumented-errors",
    "error statuses are missing from the documented responses",
    "The notes name each operation's. Add them to its `responses`, or a `4XX` or a `default`.",
    code="response-status-undocumented",
)


def is_ambient(status: int) -> bool:
    return status in _AMBIENT


def unlisted_error(response: Response) -> Iterator[Failure]:
    """All ambient statuses are one omission, since a description lists most of them or few."""
    if response.status not in _BEFORE_THE_SERVICE:
        yield observed(
            Invariant.TRANSPORT,
            _UNLISTED_ERRORS,
            "a documented status",
            response.name,
            detail=str(response.status),
        )


def json_in(response: Response) -> Json:
    """None if it holds none."""
    try:
        return parse(response.text) if response.body else None
    except InputError:
        return None


@dataclass
class Taint:
    """Where the service has stored what it should have refused. That is reported once, as that."""

    ids: set[tuple[str, str]] = field(default_factory=set)  # a member's name, and its value
    paths: set[str] = field(default_factory=set)  # where it is not known which resource it was

    def covers(self, operation: Operation, document: Json, steps: Steps) -> bool:
        around = (at(document, steps[:depth]) for depth in range(len(steps) + 1))
        objects = (each for each in around if isinstance(each, dict))
        pairs = ((name, str(value)) for each in objects for name, value in each.items())
        is_read = operation.method == "GET" and shape(operation.path) in self.paths
        return is_read or not self.ids.isdisjoint(pairs)


class ResponseJudge:
    def __init__(
        self,
        description: Description,
        operation: Operation,
        mask: Callable[[str], str] = str,
        taint: Taint | None = None,
    ) -> None:
        self.gaps: dict[str, None] = {}  # why some responses are not judged
        self._description = description
        self._operation = operation
        self._mask = mask
        self._taint = taint or Taint()
        self._judges: dict[Steps, BodyJudge | None] = {}
        self._secrets: dict[BodyJudge, set[Node]] = {}

    def failures(
        self, response: Response, *, is_routed: bool = True, with_body: bool = True
    ) -> Iterator[Failure]:
        status = response.status
        if self._operation.response(status) is None and not is_ambient(status):
            diagnosis = Diagnosis(
                f"undocumented-{status}",
                f"{response.name} is not among the documented responses",
                "Add it to the operation's `responses`, or answer with one that is there.",
                code="response-status-undocumented",
            )
            yield observed(Invariant.TRANSPORT, diagnosis, "a documented status", response.name)
        spec = self._spec(response)
        is_anothers = status in _BEFORE_THE_SERVICE or (status >= 400 and not is_routed)
        if spec is None or (is_anothers and not is_json(response.media_type)):
            return
        yield from self._of_media_type(spec, response)
        for header in spec.headers.values():
            yield from self._of_header(header, response)
        if with_body:
            yield from self.of_body(response)

    def invariants(self, response: Response) -> set[Invariant]:
        """Those that its body is judged on by the roles in it."""
        judge = self._body_judge(response)
        return judge.invariants - {Invariant.VALIDATION} if judge else set()

    def of_body(self, response: Response) -> Iterator[Failure]:
        if (judge := self._body_judge(response)) is None:
            return
        texts = [response.body]
        if is_json_lines(response.media_type):
            texts = list(filter(bytes.strip, response.body.replace(b"\x1e", b"").split(b"\n")))
            if not self._content(response).item_schema:
                texts = [b"[" + b",".join(texts) + b"]"]
        for text in texts[:_MOST_LINES]:
            found = list(judge.flaws(text))
            document = json_in(replace(response, body=text)) if found or self._secrets[judge] else 0
            for failure in found:
                steps = steps_to(document, failure.pointer) or ()
                if not self._taint.covers(self._operation, document, steps):
                    yield _told_apart(failure)
            if self._secrets[judge]:
                yield from self._leaks(judge, document)

    def _spec(self, response: Response) -> ResponseSpec | None:
        operation, status = self._operation, response.status
        spec = operation.response(status)
        if spec and spec.status == "default" and is_ambient(status):
            # It is the one response that is described, or else it describes errors.
            has_success = any(key.startswith(("2", "3")) for key in operation.responses)
            return spec if has_success and status >= 400 else None
        return spec

    def _content(self, response: Response) -> Content:
        spec = self._spec(response)
        found = covering(spec.content, response.headers.get("content-type", "")) if spec else None
        return found or Content("")

    def _body_judge(self, response: Response) -> BodyJudge | None:
        """None where the description says nothing about this body."""
        spec, content = self._spec(response), self._content(response)
        if not spec or self._operation.method == "HEAD" or response.status in _BODILESS:
            return None
        is_lines = is_json_lines(response.media_type)
        steps = (is_lines and content.item_schema) or content.schema
        if not (is_lines or is_json(response.media_type)):
            if content.item_schema or (steps and "xml" in response.media_type):
                self.gaps[f"a response in {response.media_type} is not judged"] = None
            return None
        if steps and steps not in self._judges:
            self._judges[steps] = self._new_judge(steps, f"the {spec.status} response")
        return self._judges[steps] if steps else None

    def _new_judge(self, steps: Steps, subject: str) -> BodyJudge | None:
        try:
            contract = self._description.contract(
                "response", steps, Direction.RESPONSE, lenient=True
            )
        except InputError as error:
            self.gaps[f"{subject} is not judged: {error}"] = None
            return None
        judge = BodyJudge(contract, subject, self._mask)
        self._secrets[judge] = {
            node
            for node in contract.schema.root.reachable()
            if isinstance(node.source, dict) and node.source.get("writeOnly") is True
        }
        return judge

    def _leaks(self, judge: BodyJudge, document: Json) -> Iterator[Failure]:
        """The value is not shown, as it may be a password."""
        for steps, node in judge.contract.oracle.applied(document):
            if steps and node in self._secrets[judge] and at(document, steps) is not None:
                yield observed(
                    Invariant.VALIDATION,
                    _LEAK,
                    "no such member",
                    "the member, with a value",
                    pointer=self._mask(pointer(steps)),
                    place=self._mask(place_of(steps)),
                    roots=(self._mask(str(steps[-1])),),
                )

    def _of_media_type(self, spec: ResponseSpec, response: Response) -> Iterator[Failure]:
        if not spec.content or response.status in _BODILESS or self._operation.method == "HEAD":
            return
        given = response.media_type
        is_empty = not (given or response.body)
        if self._content(response).media_type or (is_empty and spec.status != str(response.status)):
            return
        message = "undocumented Content-Type" if given else "missing Content-Type header"
        name, given = "content-type-conformance", self._mask(given)
        diagnosis = Diagnosis(name, message, _MEDIA_HINT, code="response-media-type")
        got = self._mask(f"{response.name} in {given or 'no media type'}")
        yield observed(
            Invariant.TRANSPORT,
            diagnosis,
            " or ".join(spec.content),
            got,
            roots=(given,),
            detail=f"{response.status} {given}".strip(),
        )

    def _of_header(self, header: Parameter, response: Response) -> Iterator[Failure]:
        text = response.headers.get(header.name.lower())
        if text is None and header.required:
            message, got = "missing required headers", f"{response.name} without it"
        elif text is not None and not self._allows(header, text):
            message, got = "response header does not conform to the schema", self._mask(text[:200])
        else:
            return
        name = "response-headers-conformance"
        diagnosis = Diagnosis(name, message, _HEADER_HINT, code="response-header")
        expected = f"{header.name} as it is described"
        yield observed(
            Invariant.TRANSPORT,
            diagnosis,
            expected,
            got,
            place=header.name,
            roots=(header.name.lower(),),
            detail="missing" if text is None else "invalid",
        )

    def _allows(self, header: Parameter, text: str) -> bool:
        if header.schema is None or header.media_type:
            return True
        if header.schema not in self._judges:
            self._judges[header.schema] = self._new_judge(
                header.schema, f"the header {header.name}"
            )
        if (judge := self._judges[header.schema]) is None:
            return True
        if "object" in (judge.contract.schema.root.types or ()):
            return True
        try:
            texts = (text, text.replace(", ", ","))
            values = [each for one in texts for each in readings(header, one)]
        except UnsendableError:
            return True
        return any(map(judge.contract.oracle.is_valid, values))


def _told_apart(failure: Failure) -> Failure:
    """One member that is wrong is one cause, in however many responses."""
    member = next((name for name in reversed(names_in(failure.place)) if name != "*"), "")
    name = failure.diagnosis.name
    detail = failure.got.partition(";")[0][:80] if name == "response-required" else member
    if name == "response-type" and failure.scenario and failure.scenario.value == "null":
        detail = "null"  # a habit of the writer, or of the description
    detail = "" if name in ("response-additionalProperties", "not-json") else detail
    return replace(failure, roots=(f"{name}:{detail}",))
