"""`native:COMMAND LINE`: a browser's native messaging host, on its standard streams."""

import struct

from conformance.targets.channel import Channel, Server
from conformance.targets.command import command_of
from conformance.targets.options import TargetOptions
from conformance.targets.process import Child

_LENGTH = struct.Struct("=I")
_FRAMING = (
    "Each message follows its length in bytes, as 32 bits in native byte order. "
    "Flush standard output, and write nothing else to it."
)


def make(spec: str, options: TargetOptions) -> Server:
    command = command_of(spec)
    return Server(
        spec,
        "native messaging",
        _FRAMING,
        lambda seconds: _Prefixed(Child(command, options.target_dir)),
        is_started_by_us=True,
    )


class _Prefixed(Channel):
    def frame(self, payload: bytes, *, fragmented: bool = False) -> bytes:
        return _LENGTH.pack(len(payload)) + payload

    def _unframe(self, data: bytes) -> None:
        self.unframed += data
        while len(self.unframed) >= _LENGTH.size:
            (length,) = _LENGTH.unpack_from(self.unframed)
            if not self._messages:  # those before a wild length are delivered first
                self._check_size(length, f"a length prefix of {length:,}")
            end = _LENGTH.size + length
            if len(self.unframed) < end:
                return
            self._messages.append(bytes(self.unframed[_LENGTH.size : end]))
            del self.unframed[:end]
