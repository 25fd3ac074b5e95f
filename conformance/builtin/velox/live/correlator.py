"""The messages sent on one connection, and what each that comes back is the answer to."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from msgspec import Struct

from conformance.builtin.velox import wire
from conformance.builtin.velox.live import defects
from conformance.builtin.velox.live.defects import Defect
from conformance.builtin.velox.live.probes import Due, LiveProbe, Message
from conformance.builtin.velox.wire import Answer
from conformance.contracts.judgement import Breach
from conformance.document.parse import NotJsonError, parse
from conformance.document.values import SAFE_INTEGER, Json, identity
from conformance.errors import InputError, LimitError
from conformance.reports.text import shortened
from conformance.schema.oracle import Oracle
from conformance.schema.verdict import Violation

_KEPT_CHARACTERS = 2_000


@dataclass(eq=False)
class Outgoing:
    probe: LiveProbe
    message: Message
    follows: bool = False  # a plain call that is sent only to see that the others were read
    answer: Answer | None = None
    reply: Json = None  # the whole message that `answer` was read from
    is_too_large: bool = False  # its answer is past a limit of ours


class Anomaly(Struct, frozen=True):
    """What went wrong in a conversation. It is tried again alone before it counts as a failure."""

    defect: Defect
    probe: LiveProbe
    message: Message
    got: str


class Correlator:
    def __init__(self, judges: wire.Judges) -> None:
        self.waiting: list[Outgoing] = []  # those that must be answered and have not been
        self.bad: list[Outgoing] = []  # once there is one, the server may close the connection
        self.has_spoken = False
        self._judges = judges
        self._by_id: dict[Hashable, Outgoing] = {}
        self._unanswered: list[Outgoing] = []
        self._latest: Outgoing | None = None
        self._last_notification: bytes | None = None
        self._faults: dict[tuple[Defect, str], Anomaly] = {}

    def has_used(self, probe: LiveProbe) -> bool:
        return any(identity(message.id) in self._by_id for message in probe.messages)

    def add(self, entry: Outgoing) -> None:
        message = entry.message
        self._unanswered.append(entry)
        if not entry.follows:
            self._latest = entry
        if message.id is not None:
            self._by_id[identity(message.id)] = entry
        if message.due in (Due.ANSWER, Due.REFUSAL):
            self.waiting.append(entry)
        if not message.is_valid:
            self.bad.append(entry)

    def blame(self, defect: Defect, got: str, entry: Outgoing | None = None) -> None:
        """By default, the fault is that of the oldest message that still waits."""
        entry = entry or next((each for each in self.waiting if not each.follows), self._latest)
        assert entry
        message = entry.probe.messages[0] if entry.follows else entry.message
        fault = Anomaly(defect, entry.probe, message, shortened(got, _KEPT_CHARACTERS))
        self._faults.setdefault((defect, entry.probe.id), fault)

    def take_faults(self) -> list[Anomaly]:
        faults, self._faults = list(self._faults.values()), {}
        return faults

    def receive(self, payload: bytes) -> bool:
        """Judge what came in one frame. False if it is not JSON."""
        if payload == self._last_notification:  # a flood is then cheap to read
            return True
        self.has_spoken = self.has_spoken or wire.MARK.encode() in payload
        try:
            text = payload.decode()
            value = parse(text)
        except LimitError:
            for entry in self.bad[-1:] or self.waiting[:1]:
                entry.is_too_large = True
                self._settle(entry, None)
            return True
        except (UnicodeDecodeError, NotJsonError):
            self.blame(defects.GARBLED, payload.decode(errors="backslashreplace") or "(empty)")
            return False
        text = self._judges.shown(value, text)
        if wire.is_notification(value):
            self._last_notification = payload
            for violation in _violations(self._judges.notification, value):
                self.blame(defects.invalid("Notification", violation), _with(text, violation))
        else:
            self._receive_answer(value, text)
        return True

    def _receive_answer(self, value: Json, text: str) -> None:
        answer = Answer.of(value)
        entry, defect = self._addressee(answer)
        self.has_spoken = self.has_spoken or defect is None
        if entry and entry.answer is None:
            self._settle(entry, answer)
            entry.reply = value
        if entry and not defect:
            defect = _wrong_outcome(entry.message, answer)
        flaws = list(self._flaws(value, text))
        # An id that is absent, or of no type that an id may have, is one fault and not two.
        if defect and not (defect is defects.WRONG_ID and flaws and answer.id is None):
            self.blame(defect, text, entry)
        for flaw, got in flaws if defect is not defects.ANSWERED else ():
            self.blame(flaw, got, entry)

    def _flaws(self, value: Json, text: str) -> Iterator[tuple[Defect, str]]:
        judges = self._judges
        value = wire.without_null_id(value)  # where it may not be null, the id is the fault
        violations = _violations(judges.response, value)
        for violation in violations:
            yield defects.invalid("Response", violation), _with(text, violation)
        for breach in () if violations else judges.rulebook.judge(value).broken:
            yield defects.breach(judges.rulebook.named(breach.rule)), _with(text, breach)

    def _addressee(self, answer: Answer) -> tuple[Outgoing | None, Defect | None]:
        """The message that is answered, and what is wrong with the answer's id or its coming."""
        named = self._by_id.get(identity(answer.id))
        if named and named.answer is None:
            return named, None
        if self.bad and answer.id is None:
            # Such an answer could be to any bad message, so it goes to one that needs it.
            needy = (entry for entry in self.waiting if not entry.message.is_valid)
            return next(needy, self.bad[-1]), None
        if named and named.answer and named.answer.id is None and not named.message.is_valid:
            named.answer = None  # that one was the late answer to another bad message
            return named, None
        for entry in self._unanswered:
            if defect := _likeness(entry.message.id, answer.id):
                return entry, defect
        is_owed = any(not entry.message.is_valid for entry in self.waiting)
        nameless = (
            entry
            for entry in reversed(self.bad)
            if entry.message.id is None and not (is_owed and entry.answer)
        )
        if unnamed := next(nameless, None):  # a server may make up an id where it can read none
            return unnamed, None
        if named and not self._is_short_of_answers(named):
            return named, defects.TWICE
        for entry in self._unanswered:
            if entry.message.due is Due.SILENCE:
                return entry, defects.ANSWERED
        return next(iter(self._unanswered), None), defects.WRONG_ID

    def _is_short_of_answers(self, named: Outgoing) -> bool:
        """Is a second answer with this id more likely meant for a call that was sent with it?"""
        return any(entry.probe is named.probe and not entry.follows for entry in self.waiting)

    def _settle(self, entry: Outgoing, answer: Answer | None) -> None:
        entry.answer = answer
        for entries in (self.waiting, self._unanswered):
            with suppress(ValueError):
                entries.remove(entry)


def _violations(oracle: Oracle, value: Json) -> list[Violation]:
    return [] if oracle.is_valid(value) else oracle.violations(value)[:1]


def _with(text: str, flaw: Violation | Breach) -> str:
    place = f"{flaw.pointer}: " if flaw.pointer else ""
    return f"{shortened(text)}\n{place}{flaw.message}"


def _wrong_outcome(message: Message, answer: Answer) -> Defect | None:
    if message.due in (Due.REFUSAL, Due.NO_RESULT) and answer.is_result:
        return defects.RESULT
    if message.due is Due.ANSWER and not message.safe_method:
        is_another_error = answer.code is not None and answer.code != wire.METHOD_NOT_FOUND
        return defects.WRONG_CODE if answer.is_result or is_another_error else None
    return None


def _likeness(sent: Json, returned: Json) -> Defect | None:
    """How `returned` may have been made from `sent`."""
    left, right = _as_number(sent), _as_number(returned)
    if left is None or right is None:
        return None
    if isinstance(sent, str) != isinstance(returned, str):
        return defects.ID_TYPE if left == right else None
    is_rounded = abs(left) > SAFE_INTEGER and abs(left - right) * 10**14 < abs(left)
    return defects.ID_ROUNDED if is_rounded and not isinstance(sent, str) else None


def _as_number(identifier: Json) -> Json:
    if isinstance(identifier, str):
        try:
            identifier = parse(identifier.strip().lstrip("0") or identifier[:1])
        except InputError:
            return None
    return identifier if type(identifier) in (int, Decimal) else None
