"""The responses of one operation, held to its description."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import lru_cache

from conformance.case import Invariant
from conformance.document.differences import place_of
from conformance.document.parse import parse
from conformance.document.pointer import Steps, at, pointer
from conformance.document.values import Json
from conformance.errors import InputError
from conformance.invariants.bodies import BodyJudge, Flaw
from conformance.invariants.check import Failure, observed
from conformance.invariants.diagnoses import Diagnosis
from conformance.openapi.description import Description
from conformance.openapi.directions import Direction
from conformance.openapi.encoding import UnsendableError, readings
from conformance.openapi.operation import (
    Content,
    Operation,
    Parameter,
    ResponseSpec,
    charset_of,
    covering,
    is_json,
    is_json_lines,
)
from conformance.openapi.resources import shape
from conformance.schema.node import Node, conjuncts
from conformance.targets.api.resources import Taint
from conformance.targets.api.values import branches
from conformance.targets.http.disclosure import Disclosure, is_marked_secret
from conformance.targets.http.variables import MASK
from conformance.targets.http.wire import Response

# What a framework, a gateway or a lack of real data brings about, whatever an operation says.
_AMBIENT = frozenset(
    (*range(300, 402), *range(403, 411), *range(411, 416), 422, 429, 431, *range(500, 600))
)
_BEFORE_THE_SERVICE = (405, 408, 411, 413, 414, 429, 431)  # a web server or a gateway gives them
_CREDENTIALS = ("set-cookie", "authorization")
_BODILESS = (204, 205, 304)
_REMEMBERED = 256

_MEDIA_HINT = "Send a media type that the response's `content` lists, or add this one there."
_HEADER_HINT = "Send the header as the response describes it, or correct the description."
_LEAK = Diagnosis(
    "write-only",
    "a response holds a `writeOnly` member",
    "Leave the member out of every response: give responses a model of their own.",
    code="write-only-member-returned",
)
_NOT_SERVED = Diagnosis(
    "not-acceptable",
    "a documented media type is refused when `Accept` asks for it",
    "Serve it, or take it out of the response's `content`.",
    code="response-media-type",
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


class ResponseJudge:
    def __init__(
        self,
        description: Description,
        operation: Operation,
        disclosure: Disclosure,
        taint: Taint | None = None,
    ) -> None:
        self._gaps: dict[str, None] = {}
        self._description = description
        self._operation = operation
        self._shown = disclosure
        self._mask = disclosure.masked
        self._taint = taint or Taint()
        self._judges: dict[Steps, BodyJudge | None] = {}
        self._secrets: dict[BodyJudge, set[Node]] = {}
        # An operation gives few kinds of response, and the same headers again and again.
        self._kinds: dict[Hashable, BodyJudge | None] = {}
        self._covering = lru_cache(_REMEMBERED)(self._content_of)
        self._allowed: dict[Hashable, bool] = {}

    @property
    def gaps(self) -> list[str]:
        """Why some responses, or parts of them, were not judged."""
        judges = filter(None, self._judges.values())
        return [*self._gaps, *(reason for judge in judges for reason in judge.gaps)]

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
        spec = self._spec(response.status)
        is_anothers = status in _BEFORE_THE_SERVICE or (status >= 400 and not is_routed)
        if spec is None or (is_anothers and not is_json(response.media_type)):
            return
        yield from self._of_media_type(spec, response)
        for header in spec.headers.values():
            yield from self._of_header(header, response)
        if with_body:
            yield from self.of_body(response)

    def of_refused_type(self, asked: str, response: Response) -> Iterator[Failure]:
        """Of a 406. A type that only some successes have may not be on offer for this request."""
        offers = [each.content for each in self._operation.successes if each.content]
        if offers and all(asked in each for each in offers):
            yield observed(
                Invariant.TRANSPORT, _NOT_SERVED, asked, response.name, roots=(asked,), detail=asked
            )

    def invariants(self, response: Response) -> set[Invariant]:
        """Those that its body is judged on by the roles in it."""
        judge = self._body_judge(response)
        return judge.invariants - {Invariant.VALIDATION} if judge else set()

    def of_body(self, response: Response) -> Iterator[Failure]:
        if (judge := self._body_judge(response)) is None:
            return
        seen = set()
        for reading in self._readings(judge, response):
            for failure in [reading] if isinstance(reading, Failure) else self._of(judge, *reading):
                if (key := (failure.diagnosis.name, failure.place, failure.detail)) not in seen:
                    seen.add(key)
                    yield failure

    def _readings(
        self, judge: BodyJudge, response: Response
    ) -> Iterator[tuple[Json, list[Flaw]] | Failure]:
        if is_json(response.media_type):
            is_recoded = charset_of(self._content(response).media_type) != "utf-8"
            text = response.decoded if is_recoded else None
            yield judge.read(response.body if text is None else text.encode(errors="replace"))
        elif is_json_lines(response.media_type):
            separator = b"\x1e" if response.body.startswith(b"\x1e") else b"\n"
            lines = list(filter(bytes.strip, response.body.split(separator)))
            if response.is_cut:
                self._gaps[f"only the start of a stream in {response.media_type} is judged"] = None
            root = judge.contract.schema.root
            # Before `itemSchema`, a `schema` that takes no array was the way to describe a line.
            kinds = {kind for node in branches([root]) for kind in node.types or ()}
            if self._content(response).item_schema or (kinds and "array" not in kinds):
                yield from map(judge.read, lines)
            elif isinstance(whole := judge.read(b"[" + b",".join(lines) + b"]"), Failure):
                yield whole
            else:
                yield whole[0], [each for each in whole[1] if each.steps or not response.is_cut]
        elif (text := response.decoded) is None:
            self._gaps[f"a response in {response.media_type} is not in its charset"] = None
        else:  # text has no types, and may end in a line break
            values = [text, *readings(Parameter("", "query"), text.strip())]
            with suppress(InputError):
                values.append(parse(text))
            if not any(map(judge.contract.oracle.is_valid, values)):
                yield text, judge.flaws(text)

    def _of(self, judge: BodyJudge, document: Json, flaws: list[Flaw]) -> Iterator[Failure]:
        operation, taint = self._operation, self._taint
        flaws = [each for each in flaws if not taint.covers(document, each.steps)]
        if flaws and operation.method == "GET" and shape(operation.path) in taint.paths:
            self._gaps["its responses may show the invalid documents that were accepted"] = None
        else:
            yield from judge.failures(document, flaws)
        if self._secrets[judge]:
            yield from self._leaks(judge, document)

    def _spec(self, status: int) -> ResponseSpec | None:
        operation = self._operation
        spec = operation.response(status)
        if spec and spec.status == "default" and is_ambient(status):
            # It is the one response that is described, or else it describes errors.
            has_success = any(key.startswith(("2", "3")) for key in operation.responses)
            return spec if has_success and status >= 400 else None
        return spec

    def _content(self, response: Response) -> Content:
        return self._covering(response.status, response.headers.get("content-type", ""))

    def _content_of(self, status: int, media_type: str) -> Content:
        spec = self._spec(status)
        return (covering(spec.content, media_type) if spec else None) or Content("")

    def _body_judge(self, response: Response) -> BodyJudge | None:
        """None where the description says nothing about this body."""
        kind = (
            response.status,
            self._content(response).media_type,
            response.media_type,
            response.is_endless,
        )
        if kind not in self._kinds:
            self._kinds[kind] = self._judge_of_kind(response)
        return self._kinds[kind]

    def _judge_of_kind(self, response: Response) -> BodyJudge | None:
        spec, content = self._spec(response.status), self._content(response)
        if not spec or self._operation.method == "HEAD" or response.status in _BODILESS:
            return None
        is_lines = is_json_lines(response.media_type)
        steps = (is_lines and content.item_schema) or content.schema
        if steps and steps not in self._judges:
            self._judges[steps] = self._new_judge(steps, f"the {spec.status} response", spec.status)
        judge = self._judges[steps] if steps else None
        root = judge and judge.contract.schema.root
        if root and _is_file(root):
            return None
        if (
            is_lines
            or is_json(response.media_type)
            or (root and _is_scalar(root) and not response.is_endless)
        ):
            return judge
        if content.item_schema or (root and root.source not in (True, {})):
            self._gaps[f"a response in {response.media_type} is not judged"] = None
        return None

    def _new_judge(self, steps: Steps, subject: str, status: str = "") -> BodyJudge | None:
        try:
            contract = self._description.contract(
                "response", steps, Direction.RESPONSE, lenient=True
            )
        except InputError as error:
            self._gaps[f"{subject} is not judged: {error}"] = None
            return None
        judge = BodyJudge(contract, subject, self._shown, status)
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
        if spec.is_of_any_type:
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
        # Cookies are not joined by commas, and a description seldom lists all that are set.
        cookies = response.cookies if header.name.lower() == "set-cookie" else ()
        texts = (text or "", *cookies, *["\n".join(cookies)] * bool(cookies))
        if text is None and header.required:
            message, got = "missing required headers", f"{response.name} without it"
        elif text is not None and not any(self._allows(header, each) for each in texts):
            message, got = "response header does not conform to the schema", self._mask(text[:200])
            judge = self._judges[header.schema or ()]
            is_marked = judge and is_marked_secret(judge.contract.schema.root.source)
            got = MASK if is_marked or header.name.lower() in _CREDENTIALS else got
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
        if (key := (id(header), text)) not in self._allowed:
            if len(self._allowed) >= _REMEMBERED:
                self._allowed.clear()
            self._allowed[key] = self._is_valid(header, text)
        return self._allowed[key]

    def _is_valid(self, header: Parameter, text: str) -> bool:
        if header.schema is None:
            return True
        if header.schema not in self._judges:
            self._judges[header.schema] = self._new_judge(
                header.schema, f"the header {header.name}"
            )
        if (judge := self._judges[header.schema]) is None:
            return True
        if is_json(header.media_type or ""):
            reading = judge.read(text.encode(errors="replace"))
            return not (isinstance(reading, Failure) or reading[1])
        if "object" in (judge.contract.schema.root.types or ()):
            self._gaps[f"the header {header.name} is an object, which is not judged"] = None
            return True
        try:
            texts = (text, text.replace(", ", ","))
            values = (each for one in texts for each in readings(header, one))
            return any(map(judge.contract.oracle.is_valid, values))
        except UnsendableError:
            return True


def _is_file(root: Node) -> bool:
    """Its bytes are anything at all, whatever the media type."""
    return any(each.format == "binary" for each in conjuncts([root]))


def _is_scalar(root: Node) -> bool:
    """Only such a value has a spelling in plain text."""
    nodes = [root]
    for node in nodes:
        nodes += [each for each in node.in_place() if each not in nodes]
    is_typed = any(
        each.types or each.enum is not None or each.const or each.pattern for each in nodes
    )
    return is_typed and not any({"object", "array"} & set(each.types or ()) for each in nodes)
