"""The settings that targets take from the command line."""

from msgspec import Struct

from conformance.errors import InputError


class HttpOptions(Struct, frozen=True):
    """Each field is also a flag: `echo_at` is `--echo-at`."""

    header: tuple[str, ...] = ()  # as written, before `${NAME}` is filled in
    token_command: str | None = None
    auth: str | None = None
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
    show_responses: bool = False
    templates: tuple[str, ...] = ()  # no flag: all that the user wrote which may hold `${NAME}`

    @property
    def echo_pointer(self) -> str | None:
        """Where a 2xx holds the document, if it does."""
        if self.echo_at and not self.echo_at.startswith("/"):
            raise InputError(f"--echo-at takes a JSON Pointer, as in /data, not {self.echo_at!r}")
        return "" if self.echo and self.echo_at is None else self.echo_at


class TargetOptions(Struct, frozen=True):
    timeout: float = 10.0  # seconds for one reply
    start_timeout: float = 30.0
    python: str | None = None  # the interpreter of a `python:` target
    refuses: tuple[str, ...] = ()  # more exceptions by which a `python:` target refuses
    safe_method: tuple[str, ...] = ()  # what may be called on a live server: NAME or NAME=PARAMS
    target_dir: str | None = None  # where a target's process starts
    http: HttpOptions = HttpOptions()

    @property
    def refusing_exceptions(self) -> list[str]:
        """One `--refuses` may name several, with commas or spaces between them."""
        return [name for names in self.refuses for name in names.replace(",", " ").split()]
