"""Progress on standard error, once a run has gone on for long enough to need it."""

import shutil
import sys
import time
from collections.abc import Callable

from conformance.reports.console import is_terminal, tell
from conformance.reports.text import counted, spelt_out
from conformance.results import Event, Progress

_CLEAR_LINE = "\r\x1b[K"


class ProgressWriter:
    """A terminal gets one line that is redrawn; a log gets a plain line now and then."""

    def __init__(
        self, clock: Callable[[], float] = time.monotonic, *, has_log: bool = False
    ) -> None:
        self._clock = clock
        self._redraws = is_terminal(sys.stderr) and not has_log  # whose lines would run into ours
        self._due = clock() + (1 if self._redraws else 10)
        self._drawn = False

    def __call__(self, event: Event) -> None:
        if isinstance(event, Progress):
            if self._clock() >= self._due:
                self._draw(event)
        elif self._drawn:
            tell(_CLEAR_LINE)
            self._drawn = False

    def _draw(self, event: Progress) -> None:
        cases = counted(event.cases, "case")
        line = spelt_out(f"{event.phase}: {cases}, {event.contract} on {event.target}")
        if self._redraws:
            tell(_CLEAR_LINE + line[: shutil.get_terminal_size().columns - 1])
        else:
            tell(line + "\n")
        self._drawn = self._redraws
        self._due = self._clock() + (0.1 if self._redraws else 10)
