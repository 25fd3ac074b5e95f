"""One JSON object a line, to and from a child process."""

import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias

import msgspec

from conformance import limits
from conformance.document.parse import parse
from conformance.document.values import Json
from conformance.document.write import excerpt
from conformance.errors import InputError, NoVerdictError
from conformance.targets.process import Child

Message: TypeAlias = dict[str, Json]

LOG_ADVICE = "Standard output is for replies alone: send banners and logs to standard error."
_LAST_WORDS = 1_000
_DYING = 0.25  # seconds from the message of a fatal error to the exit


@dataclass
class NoReplyError(Exception):
    """The child died or hung."""

    summary: str
    hung: bool = False
    last_words: str = ""  # what it wrote to standard output as it died


class LineChild(Child):
    def __init__(self, command: Sequence[str], folder: str | None = None) -> None:
        super().__init__(command, folder)
        self.waited = 0.0  # seconds in all that we have spent on waiting for it
        self._lines: deque[bytes] = deque()
        self._unfinished = bytearray()
        self._max_bytes = limits.current().max_reply_bytes

    def read(self, timeout: float) -> Message:
        """Its next message. Only the time spent in here counts, so a slow caller costs it nothing.

        Raises `NoReplyError`, or `NoVerdictError` for output that is no message.
        """
        if not self._lines:
            self._await_line(timeout)
        line = self._lines.popleft()
        try:
            return _message(line)
        except NoVerdictError:
            # Some runtimes, such as PHP, print a fatal error to standard output.
            if not self.exits_within(_DYING):
                raise
        words = b"\n".join([line, *self._lines])[:_LAST_WORDS].decode(errors="replace").strip()
        raise NoReplyError(self.ending(), last_words=words)

    def _await_line(self, timeout: float) -> None:
        start = time.monotonic()
        try:
            while not self._lines:
                overdue = time.monotonic() > start + timeout
                output = self.receive(start + timeout)
                if output == b"":
                    raise NoReplyError(self.ending())
                if output:
                    self._split(output)
                if not self._lines and (overdue or output is None):
                    self._refuse_unended_reply()
                    raise NoReplyError(f"no reply in {timeout:g} s", hung=True)
        finally:
            self.waited += time.monotonic() - start

    def _split(self, output: bytes) -> None:
        first, *others = output.split(b"\n")
        self._unfinished += first
        if others:
            self._lines.append(bytes(self._unfinished))
            self._unfinished = bytearray(others.pop())
            self._lines.extend(others)
        if max([len(self._unfinished), *map(len, self._lines)]) > self._max_bytes:
            limit = limits.exceeded("max_reply_bytes", "a line from the target")
            raise NoVerdictError(f"{limit}. End each reply with a newline.")

    def _refuse_unended_reply(self) -> None:
        try:
            _message(bytes(self._unfinished))
        except NoVerdictError:
            return
        raise NoVerdictError("the target left a reply unended. End each reply with a newline.")


# Nearly every reply is of this form, which has no number that could be rounded.
_FLAT = msgspec.json.Decoder(dict[str, str | int | bool | None]).decode


def _message(line: bytes) -> Message:
    with suppress(msgspec.MsgspecError, UnicodeDecodeError):
        return _FLAT(line)
    try:
        message = parse(line.decode())
    except UnicodeDecodeError as error:
        near = line[max(error.start - 20, 0) : error.end + 20]
        raise NoVerdictError(
            f"the target wrote bytes that are not UTF-8, near {near!r}. "
            "Write replies in UTF-8, or escape all that is not ASCII."
        ) from None
    except InputError:
        message = None
    if type(message) is not dict:
        advice = "Write each reply as JSON, on one line." if line[:1] == b"{" else LOG_ADVICE
        shown = excerpt(line[:_LAST_WORDS].decode(errors="ignore"))
        raise NoVerdictError(f"the target wrote {shown}, which is not a JSON object. {advice}")
    return message
