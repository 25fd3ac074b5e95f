"""Ctrl-C and SIGTERM during a run: the first cuts it short, and none costs the reports."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from conformance.errors import NoVerdictError

if TYPE_CHECKING:
    from conformance.results import Event

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_AGAIN_AFTER = 0.05  # seconds


@contextmanager
def interruptible() -> Iterator[None]:
    usual_hook = sys.unraisablehook

    def on_unraisable(lost: "sys.UnraisableHookArgs") -> None:
        """Python drops an interrupt that lands in a finalizer or a callback of the collector."""
        if lost.exc_type is KeyboardInterrupt:
            _handle_with(_interrupt)
            threading.Timer(_AGAIN_AFTER, os.kill, (os.getpid(), signal.SIGINT)).start()
        else:
            usual_hook(lost)

    earlier = [signal.signal(each, _interrupt) for each in _SIGNALS]
    sys.unraisablehook = on_unraisable
    try:
        yield
    except KeyboardInterrupt:
        raise NoVerdictError("interrupted, with no report written") from None
    finally:
        sys.unraisablehook = usual_hook
        for each, handler in zip(_SIGNALS, earlier, strict=True):
            signal.signal(each, handler)


def shield_the_ending(event: "Event") -> None:
    """A writer that goes first, so that a late signal costs neither the reports nor the status."""
    from conformance.results import Finished

    if isinstance(event, Finished):
        _handle_with(_ignore)


def _interrupt(*_: object) -> None:
    _handle_with(_ignore)
    raise KeyboardInterrupt


def _ignore(*_: object) -> None:
    """Unlike SIG_IGN, a handler is not handed down to child processes."""


def _handle_with(handler: Callable[..., None]) -> None:
    for each in _SIGNALS:
        signal.signal(each, handler)
