"""The settings of an HTTP target. Each field is also a flag: `echo_at` is `--echo-at`."""

import re

from msgspec import Struct

from conformance.errors import InputError

_STATUSES = re.compile(r"([2-5])xx|([2-5]\d\d)(?:-([2-5]\d\d))?", re.ASCII)


class HttpOptions(Struct, frozen=True):
    header: tuple[str, ...] = ()  # as written, before `${NAME}` is filled in
    token_command: str | None = None
    cacert: str | None = None
    cert: str | None = None
    key: str | None = None
    echo: bool = False
    echo_at: str | None = None
    accept_status: str | None = None
    refuse_status: str | None = None
    workers: int = 1
    rate: float | None = None  # requests a second; 0 for no limit
    time_budget: float = 3_600.0
    max_retry_after: float = 30.0

    @property
    def echo_pointer(self) -> str | None:
        """Where a 2xx holds the document, if it does."""
        if self.echo_at and not self.echo_at.startswith("/"):
            raise InputError(f"--echo-at takes a JSON Pointer, as in /data, not {self.echo_at!r}")
        return "" if self.echo and self.echo_at is None else self.echo_at


class Meanings:
    """Which statuses accept and which refuse. One that the user names loses its usual meaning."""

    def __init__(self, options: HttpOptions) -> None:
        accepts = _statuses("--accept-status", options.accept_status)
        refuses = _statuses("--refuse-status", options.refuse_status)
        if both := accepts & refuses:
            raise InputError(f"--accept-status and --refuse-status both name {min(both)}")
        self.accepts = accepts or frozenset(range(200, 300)) - refuses
        self.refuses = refuses or frozenset((400, 413, 422)) - accepts

    def verdict(self, status: int) -> bool | None:
        return status in self.accepts if status in self.accepts or status in self.refuses else None


def _statuses(flag: str, listed: str | None) -> frozenset[int]:
    found: set[int] = set()
    for word in [] if listed is None else listed.split(","):
        match = _STATUSES.fullmatch(word.strip().lower())
        first = int(match[2] or f"{match[1]}00") if match else 1
        last = int(match[3] or match[2] or f"{match[1]}99") if match else 0
        if last < first:
            raise InputError(f"{flag} takes statuses such as 200,202-204,4xx, not {word!r}")
        found.update(range(first, last + 1))
    return frozenset(found)
