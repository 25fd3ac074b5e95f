"""A probe: the messages to send, how to send them, and what each must get."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, IntEnum, auto
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from conformance.builtin.velox import wire
from conformance.builtin.velox.live import defects
from conformance.builtin.velox.live.defects import Defect
from conformance.case import Case, Invariant, random_number
from conformance.document.parse import inspect
from conformance.document.values import Json, has_surrogate
from conformance.document.write import write
from conformance.schema.verdict import BIG_INTEGER, BINARY64, Expect

SafeMethods = Mapping[str, Json]  # each with its parameters, or None

_BAD_SHARE = 5  # of so many random near misses one is sent: each may cost a connection


class Due(Enum):
    """What a message must get."""

    ANSWER = auto()
    SILENCE = auto()
    REFUSAL = auto()  # an error, or a closed connection
    NO_RESULT = auto()  # the same, or silence
    ANYTHING = auto()  # the specifications leave a choice


class Traffic(IntEnum):
    CALLS = auto()
    NOTIFICATIONS = auto()
    BAD_INPUT = auto()


class Message(Struct, frozen=True):
    payload: bytes
    due: Due
    id: Json = None  # None unless every reader would find the same, valid one
    safe_method: str | None = None
    expect: Expect = Expect.REJECT  # what the schema says of it

    @property
    def text(self) -> str:
        return self.payload.decode(errors="backslashreplace")

    @property
    def is_valid(self) -> bool:
        return self.due in (Due.ANSWER, Due.SILENCE)


class LiveProbe(Struct, frozen=True, dict=True):
    id: str
    messages: tuple[Message, ...]  # written at once, but for `cuts`
    tests: tuple[Defect, ...] = ()  # the ways of sending that it relies on, the chief one first
    cuts: range = range(0)  # the bytes before which the writing pauses
    pointer: str = ""
    place: str = ""
    script: str | None = None  # its id among the scripts, if its text alone does not make it
    is_recorded: bool = False

    @cached_property
    def traffic(self) -> Traffic:
        if not all(message.is_valid for message in self.messages):
            return Traffic.BAD_INPUT
        silent = any(message.due is Due.SILENCE for message in self.messages)
        return Traffic.NOTIFICATIONS if silent else Traffic.CALLS


class Composer:
    """Makes probes of texts. None calls a method that a server could have, but the safe ones."""

    def __init__(self, judges: wire.Judges, safe: SafeMethods) -> None:
        self._judges = judges
        self.safe = safe

    def probe(self, name: str, *texts: str) -> LiveProbe:
        messages = tuple(map(self.message, texts))
        probe = LiveProbe(f"{Invariant.TRANSPORT}:{name}", messages)
        tests = [defects.TOGETHER] if len(texts) > 1 or probe.traffic is not Traffic.CALLS else []
        if any(not (each.text + write(each.id)).isascii() for each in messages if each.is_valid):
            tests.insert(0, defects.MULTI_BYTE)
        return replace(probe, tests=tuple(tests))

    def message(self, text: str) -> Message:
        text = wire.disarmed(text, self.safe)
        label = self._judges.request.label(text)
        identifier = wire.id_of(label.value)
        if not self._judges.identifier.is_valid(identifier):
            identifier = None
        if label.expect is Expect.ACCEPT:
            due = Due.SILENCE if identifier is None else Due.ANSWER
        elif label.expect is Expect.REJECT:
            due = Due.NO_RESULT if identifier is None else Due.REFUSAL
        else:
            due = Due.ANYTHING
        if identifier is not None and _is_ambiguous(text, identifier, label.latitude):
            identifier, due = None, Due.NO_RESULT if due is Due.REFUSAL else due
        method = wire.method_of(label.value)
        safe = method if isinstance(method, str) and method in self.safe else None
        return Message(text.encode(), due, identifier, safe, label.expect)

    def of_sweep(self, cases: Iterable[Case]) -> Iterator[LiveProbe]:
        """Most cases have no id, and silence would do for them: so they are sent with one."""
        met: set[tuple[str, str | None]] = set()
        for case in cases:
            name = case.name
            numbered = _numbered(case.text, name)
            edge = (case.place if case.keyword == "type" else "", case.keyword)
            if numbered != case.text and (case.expect is Expect.ACCEPT or edge not in met):
                yield self.of_case(f"{name}:without-id", case.text, case)
                met.update([edge] if case.expect is Expect.REJECT else [])
            yield self.of_case(name, numbered, case)
            if case.expect is Expect.REJECT:
                yield from self._on_a_safe_method(f"{name}:safe-method", case)

    def of_random(self, cases: Iterable[Case]) -> Iterator[LiveProbe]:
        for case in cases:
            number = random_number(case.id)
            assert number is not None
            if case.expect is Expect.ACCEPT or number // 2 % _BAD_SHARE == 0:
                name = f"random:{number}"
                text = _numbered(case.text, name) if number % 3 else case.text
                yield self.of_case(name, text, case)

    def of_case(self, name: str, text: str, case: Case) -> LiveProbe:
        return replace(self.probe(name, text), pointer=case.pointer, place=case.place)

    def _on_a_safe_method(self, name: str, case: Case) -> Iterator[LiveProbe]:
        """Only a method that exists tells a server that checks a message from one that does not."""
        for method, params in list(self.safe.items())[:1]:
            if text := wire.calling(case.text, method, params):
                probe = self.of_case(name, _numbered(text, name), case)
                if probe.traffic is Traffic.BAD_INPUT:
                    yield probe


def _numbered(text: str, name: str) -> str:
    return wire.with_member(text, wire.ID[0], 1_000 + zlib.crc32(name.encode()) % 10**8)


def _is_ambiguous(text: str, identifier: Json, latitude: tuple[str, ...]) -> bool:
    """Might a correct reader find another id in this text, or none?"""
    if isinstance(identifier, str):
        if has_surrogate(identifier):
            return True
    elif not isinstance(identifier, int) and {BINARY64, BIG_INTEGER} & set(latitude):
        return True
    return wire.ID in inspect(text).duplicates
