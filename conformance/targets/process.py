"""A child process that can neither block us, nor fill our memory, nor outlive us."""

import fcntl
import os
import select
import signal
import struct
import subprocess
import termios
import time
import weakref
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from conformance.errors import NoVerdictError

_CHUNK = 1 << 16
_STDERR_BYTES = 4_000
_STDERR_LINES = 30
_TICK = 0.05  # how soon we see an exit while a grandchild holds the pipes open
_GRACE = 1.0  # seconds to exit by itself, and again after SIGTERM


class Child:
    """Bytes in and bytes out, with no framing. It all runs on the caller's thread."""

    def __init__(self, command: Sequence[str], folder: str | None = None) -> None:
        mark = f"CONFORMANCE_CHILD_{os.urandom(8).hex()}"
        try:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                cwd=folder,
                env={**os.environ, mark: "1"},
                start_new_session=True,
            )
        except OSError as error:
            raise NoVerdictError(_launch_failure(command[0], Path(folder or ""), error)) from None
        self._kill = weakref.finalize(self, _kill_all, self._process, mark)
        assert self._process.stdin and self._process.stdout and self._process.stderr
        self._stdin = self._process.stdin
        self._stdout = self._process.stdout.fileno()
        self._stderr = self._process.stderr.fileno()
        self._open_outputs = [self._stdout, self._stderr]
        for pipe in (self._stdin.fileno(), *self._open_outputs):
            os.set_blocking(pipe, False)
        self._outgoing = bytearray()
        self._input_ends = False
        self._stderr_tail = b""

    def send(self, data: bytes) -> None:
        """Never waits: what the pipe cannot take now is written during `receive`."""
        self._outgoing += data
        self._write()

    def end_input(self) -> None:
        """Close its standard input, once all that was sent has been written."""
        self._input_ends = True
        self._write()

    def receive(self, deadline: float) -> bytes | None:
        """Its next output: empty once that has ended, None at the `time.monotonic` deadline."""
        exited = False
        while self._stdout in self._open_outputs:
            left = deadline - time.monotonic()
            if output := self._exchange(0 if exited else min(left, _TICK)):
                return output
            if exited:
                break
            exited = self._process.poll() is not None
            if left <= 0 and not exited:
                return None
        return b""

    def unread_input(self) -> int:
        """How many of the bytes sent it is known not to have read."""
        in_pipe = 0
        with suppress(OSError, ValueError):
            (in_pipe,) = struct.unpack("i", fcntl.ioctl(self._stdin, termios.FIONREAD, bytes(4)))
        return len(self._outgoing) + in_pipe

    def ending(self) -> str:
        """Why its output ended, as a predicate: "exited with status 1"."""
        if not self.exits_within(_GRACE):
            return "closed its standard output"
        status = self._process.returncode
        if status >= 0:
            return f"exited with status {status}"
        names = {member.value: member.name for member in signal.Signals}
        return f"was killed by {names.get(-status, f'signal {-status}')}"

    def stderr_tail(self) -> str:
        lines = self._stderr_tail.decode(errors="replace").strip().split("\n")
        return "\n".join(lines[-_STDERR_LINES:])

    def stop(self, *, patiently: bool = True) -> None:
        """End it and all that it started: by end of input, then SIGTERM, then SIGKILL."""
        if not self._kill.alive:
            return
        try:
            if patiently:
                self.end_input()
            if not self.exits_within(_GRACE if patiently else 0):
                _signal_group(self._process.pid, signal.SIGTERM)
                self.exits_within(_GRACE)
        finally:
            self._kill()

    def exits_within(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while self._process.poll() is None and time.monotonic() < deadline:
            self._exchange(0.002)
        self._exchange(0)
        return self._process.returncode is not None

    def _exchange(self, seconds: float) -> bytes:
        """Wait for any of the pipes and serve each once. Gives what came on standard output."""
        poll = select.poll()
        for pipe in self._open_outputs:
            poll.register(pipe, select.POLLIN)
        if self._outgoing and not self._stdin.closed:
            poll.register(self._stdin, select.POLLOUT)
        output = b""
        for pipe, _ in poll.poll(max(seconds, 0) * 1000):
            if pipe not in self._open_outputs:
                self._write()
            elif not (data := os.read(pipe, _CHUNK)):
                self._open_outputs.remove(pipe)
            elif pipe == self._stdout:
                output = data
            else:
                self._stderr_tail = (self._stderr_tail + data)[-_STDERR_BYTES:]
        return output

    def _write(self) -> None:
        if self._stdin.closed:
            return
        try:
            if self._outgoing:
                del self._outgoing[: os.write(self._stdin.fileno(), self._outgoing)]
        except BlockingIOError:
            return
        except BrokenPipeError:
            self._stdin.close()
        if self._input_ends and not self._outgoing:
            self._stdin.close()


def _launch_failure(program: str, folder: Path, error: OSError) -> str:
    message = f"cannot run {program!r}: {error.strerror}."
    if "=" in program:
        return f"{message} No shell reads the command line: set variables with `env NAME=VALUE`."
    if not (folder / program).is_file():
        return f"{message} Give a program that is on PATH, or its path from {folder.resolve()}."
    if isinstance(error, FileNotFoundError) and os.sep not in program:
        return f"{message} To run the file of that name, write ./{program}."
    return f"{message} Put its interpreter before it, or make it executable with a right #! line."


def _kill_all(process: "subprocess.Popen[bytes]", mark: str) -> None:
    _signal_group(process.pid, signal.SIGKILL)
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout, process.stderr)):
        pipe.close()
    for pid in _marked_processes(mark):
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, signal.SIGKILL)


def _signal_group(group: int, number: signal.Signals) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)


def _marked_processes(mark: str) -> list[int]:
    """Descendants that left the process group still have the mark in their environment."""
    found = []
    with suppress(OSError):  # not every system has /proc
        for folder in Path("/proc").iterdir():
            with suppress(OSError):
                if folder.name.isdigit() and mark.encode() in (folder / "environ").read_bytes():
                    found.append(int(folder.name))
    return found
