"""A function, a model or an adapter that `conformance.api` is handed, run in this process."""

import json
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from conformance.document.parse import parse
from conformance.document.write import write_ascii
from conformance.errors import InputError, NoVerdictError
from conformance.targets.base import Hello, Identity, Outcome, R, Session, Target
from conformance.targets.lines import Message
from conformance.targets.options import TargetOptions
from conformance.targets.protocol import HostWire
from conformance.targets.python_child import __main__ as host


class InProcessTarget(Target):
    """It has no timeout, and a crash of the interpreter is ours too."""

    def __init__(self, found: Any, options: TargetOptions) -> None:
        named = found if hasattr(found, "__qualname__") else type(found)
        self.name = f"python:{named.__module__}:{named.__qualname__}"
        self._found = found
        self._module = sys.modules.get(named.__module__)
        self._refuses = options.refusing_exceptions
        self.adapter()

    def adapter(self) -> Any:
        """A class is instantiated anew."""
        try:
            refuses = host.refusal_test(self._refuses)
            return host.implementation(self._found, self.name, refuses, self._module)
        except SystemExit as error:
            raise InputError(str(error.code)) from None

    def open(self, hello: Hello) -> Session | None:
        session = _InProcessSession(self, HostWire(hello))
        return session if session.restart() else None


class _InProcessSession:
    identity: Identity

    def __init__(self, target: InProcessTarget, wire: HostWire) -> None:
        self._target = target
        self._wire = wire

    def check(self, requests: Iterable[R]) -> Iterator[tuple[R, Outcome]]:
        for request in requests:
            yield request, self._wire.decode(self._answer(self._wire.encode(1, request)))

    def restart(self) -> bool:
        self._adapter = self._target.adapter()
        try:
            identity = self._wire.greet(lambda message: self._answer(write_ascii(message)))
        except SystemExit as error:
            raise NoVerdictError(str(error.code)) from None
        if identity:
            self.identity = identity
        return identity is not None

    def close(self) -> None:
        pass

    def _answer(self, line: str | bytes) -> Message:
        """Through text both ways, so that the code sees what it would see in a child process."""
        reply: Message = parse(host.answer(self._adapter, json.loads(line)))
        if reply.get("__raised__") == KeyboardInterrupt.__name__:
            raise KeyboardInterrupt
        return reply
