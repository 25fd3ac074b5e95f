"""The settings that targets take from the command line."""

from msgspec import Struct

from conformance.targets.http.options import HttpOptions


class TargetOptions(Struct, frozen=True):
    timeout: float = 10.0  # seconds for one reply
    start_timeout: float = 30.0
    python: str | None = None  # the interpreter of a `python:` target
    refuses: tuple[str, ...] = ()  # more exceptions by which a `python:` target refuses
    safe_method: tuple[str, ...] = ()  # what may be called on a live server: NAME or NAME=PARAMS
    target_dir: str | None = None  # where a target's process starts
    http: HttpOptions = HttpOptions()
