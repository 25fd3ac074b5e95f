"""When a request may go: the rate limit, the pauses that a server asks for, the time budget."""

import re
import threading
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from conformance.targets.http.address import Origin
from conformance.targets.options import HttpOptions

REMOTE_RATE = 50.0


class StoppedError(Exception):
    """Nothing more will be sent. The message says why."""


class Pace:
    def __init__(self, origin: Origin, options: HttpOptions) -> None:
        usual = 0.0 if origin.is_loopback else REMOTE_RATE
        self.rate = usual if options.rate is None else options.rate
        self.stopped = ""  # why
        self._budget = options.time_budget
        self._deadline: float | None = None  # the budget runs from the first request
        self._next = 0.0
        self._lock = threading.Lock()
        self._halt = threading.Event()

    @property
    def seconds_left(self) -> float:
        return self._budget if self._deadline is None else self._deadline - time.monotonic()

    def take_turn(self) -> None:
        while not self.stopped:
            with self._lock:
                now = time.monotonic()
                self._deadline = self._deadline or now + self._budget
                if max(now, self._next) >= self._deadline:
                    raise self.stop(
                        f"the time budget of {self._budget:g} s is spent (--time-budget)"
                    )
                if (wait := self._next - now) <= 0:
                    self._next = now + (1 / self.rate if self.rate else 0)
                    return
            self._halt.wait(wait)
        raise StoppedError(self.stopped)

    def pause(self, seconds: float) -> None:
        """It holds up every worker."""
        with self._lock:
            self._next = max(self._next, time.monotonic() + seconds)

    def stop(self, reason: str) -> StoppedError:
        self.stopped = self.stopped or reason
        self._halt.set()
        return StoppedError(self.stopped)


def retry_after(headers: dict[str, str]) -> float | None:
    """The seconds that `Retry-After` asks for, as a number or as a date by the server's clock."""
    value = headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    if (then := _date(value)) is None:
        return None
    return max((then - (_date(headers.get("date", "")) or datetime.now(UTC))).total_seconds(), 0)


def _date(text: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)
