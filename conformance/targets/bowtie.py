"""`bowtie:COMMAND LINE`: a harness written for Bowtie, in version 1 of its protocol."""

import re
import sys
from collections.abc import Callable
from json.encoder import encode_basestring_ascii

from conformance.document.parse import inspect
from conformance.document.values import Json, type_of
from conformance.document.write import excerpt, write_ascii
from conformance.errors import InputError, NoVerdictError
from conformance.targets.base import (
    Crash,
    Hello,
    Identity,
    Inexpressible,
    Outcome,
    Reply,
    Request,
    Session,
    Target,
    Unanswered,
)
from conformance.targets.command import command_of
from conformance.targets.lines import LOG_ADVICE, Message
from conformance.targets.options import TargetOptions
from conformance.targets.pipeline import PipedTarget
from conformance.targets.protocol import as_text

_DEFAULT_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_MAX_DEPTH = 60  # .NET reads 64 levels, and the request takes four
_MAX_NUMBER = int(sys.float_info.max)
_PLAINEST: tuple[Json, ...] = ({}, [], "", None)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


def make(spec: str, options: TargetOptions) -> Target:
    return _Harness(spec, command_of(spec), _Wires(), options)


class _Wires:
    """Bowtie added `output` to `run` within version 1, and an earlier harness may fail on it."""

    def __init__(self) -> None:
        self.output: Message = {"output": "flag"}
        self.is_on_trial = False  # a `run` with `output` has been sent, and has had no reply

    def __call__(self, hello: Hello) -> "_BowtieWire":
        return _BowtieWire(hello, self)


class _Harness(PipedTarget, frozen=True):
    wire: _Wires

    def open(self, hello: Hello) -> Session | None:
        try:
            return super().open(hello)
        except NoVerdictError:
            if not self.wire.is_on_trial:
                raise
        self.wire.output, self.wire.is_on_trial = {}, False
        return super().open(hello)


class _BowtieWire:
    counter = "seq"
    is_reusable = False
    why_unsupported = "the harness does not list the dialect of the schema"
    farewell = b'{"cmd":"stop"}\n'

    def __init__(self, hello: Hello, wires: _Wires) -> None:
        self._wires = wires
        declared = hello.schema.get("$schema") if type(hello.schema) is dict else None
        self._dialect = declared or _DEFAULT_DIALECT
        self._hello = hello
        self._schema = write_ascii(hello.schema)
        self._unloaded: Unanswered | None = None

    def greet(self, ask: Callable[[Message], Message]) -> Identity | None:
        reply = ask({"cmd": "start", "version": 1})
        about = reply.get("implementation")
        if type(about) is not dict or type(about.get("dialects")) is not list:
            raise NoVerdictError(
                f"the target answered Bowtie's `start` with {excerpt(reply)}, which names no "
                f"implementation and dialects. For our own protocol, use cmd:. {LOG_ADVICE}"
            )
        spellings = [uri for uri in about["dialects"] if _bare(uri) == _bare(self._dialect)]
        if not spellings:
            return None
        ask({"cmd": "dialect", "dialect": spellings[0]})  # either answer lets cases follow
        self._try_the_schema(ask)
        return Identity(as_text(about.get("name")), as_text(about.get("version")))

    def _try_the_schema(self, ask: Callable[[Message], Message]) -> None:
        """A harness reports a schema that it cannot compile as it does a crash on a document."""
        self._unloaded = None
        output = self._wires.output
        self._wires.is_on_trial = bool(output)
        for instance in _PLAINEST:
            tests = [{"description": "document", "instance": instance}]
            case = {"description": "conformance", "schema": self._hello.schema, "tests": tests}
            outcome = self.decode(ask({"cmd": "run", "seq": 0, "case": case, **output}))
            self._wires.is_on_trial = False
            if not isinstance(outcome, Crash):
                return
            detail = outcome.detail
        reason = "the harness reports an error whatever the document, so it cannot use the schema"
        self._unloaded = Unanswered(f"{reason}:\n{detail}".rstrip(":\n"))

    def encode(self, number: int, request: Request) -> bytes | Inexpressible:
        if obstacle := _obstacle(request.text):
            return Inexpressible(f"a Bowtie harness takes parsed values, so not {obstacle}")
        test = f'{{"description":"document","instance":{_one_ascii_line(request.text)}}}'
        case = f'{{"description":"conformance","schema":{self._schema},"tests":[{test}]}}'
        output = ',"output":"flag"' if self._wires.output else ""
        return f'{{"cmd":"run","seq":{number},"case":{case}{output}}}\n'.encode()

    def decode(self, reply: Message) -> Outcome:
        match reply.get("results", [reply]):  # an error or a skip may stand at either level
            case [{"errored": True} as result]:
                return self._unloaded or _crash(result.get("context"))
            case [{"skipped": True} as result]:
                why = as_text(result.get("message") or result.get("issue_url"))
                return Unanswered(f"the harness skipped the case: {why or 'no reason given'}")
            case [{"valid": bool(valid)}]:
                return Reply(valid)
        return Unanswered("a reply of the harness lacks `results` with one boolean `valid`.")


def _bare(dialect: Json) -> str:
    return as_text(dialect).partition("://")[2].rstrip("#/")


def _obstacle(text: str) -> str | None:
    """What in `text` would test the harness's own JSON parser, rather than the validator."""
    try:
        parsed = inspect(text)
    except InputError:
        return "text that is not JSON"
    if parsed.bom or parsed.duplicate_keys or parsed.lone_surrogates:
        return "a BOM, a duplicate key or a lone surrogate"
    if not _is_portable(parsed.value, _MAX_DEPTH):
        return f"a number past the range of binary64, or more than {_MAX_DEPTH} levels of nesting"
    return None


def _is_portable(value: Json, depth: int) -> bool:
    kind = type_of(value)
    if kind in ("array", "object"):
        children = value if kind == "array" else value.values()
        return depth > 0 and all(_is_portable(child, depth - 1) for child in children)
    return kind != "number" or bool(-_MAX_NUMBER <= value <= _MAX_NUMBER)


def _one_ascii_line(text: str) -> str:
    """In JSON text a line break is only ever whitespace, and what is not ASCII is in a string."""
    line = text.replace("\n", " ").replace("\r", " ")
    return _NOT_ASCII.sub(lambda run: encode_basestring_ascii(run[0])[1:-1], line)


def _crash(context: Json) -> Crash:
    parts = context.values() if type(context) is dict else [context]
    return Crash("reported an error", "\n".join(map(as_text, parts)).strip())
