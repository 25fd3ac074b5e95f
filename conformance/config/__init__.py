"""What a run is asked to do. Flags, settings files and keyword arguments all build one `Config`.

Each field is a flag (`echo_at` is `--echo-at`), a keyword of `conformance.api` and, unless it is
for one call only, a key of `schemas/settings.schema.json`.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, get_args

from msgspec import Struct, field

from conformance.limits import Limits

EXAMPLES = {"run": 300, "replay": 0, "fuzz": 100}  # random cases, by default


class Bounds(Struct, frozen=True):
    text: str  # completes "--flag takes"
    allows: Callable[[Any], bool]


class Flag(Struct, frozen=True):
    """How a field is given, and which commands take it."""

    commands: str
    metavar: str
    help: str
    range: Bounds | None = None
    is_path: bool = False  # in a settings file, it is relative to that file
    is_repeated: bool = True  # in the command that shows a finding again
    is_setting: bool = True


def _switch(commands: str, text: str, *, is_setting: bool = True, repeated: bool = False) -> Flag:
    return Flag(commands, "", text, is_repeated=repeated, is_setting=is_setting)


def _file(commands: str, text: str, metavar: str = "FILE", *, repeated: bool = True) -> Flag:
    return Flag(commands, metavar, text, is_path=True, is_repeated=repeated)


def _seconds(commands: str, text: str) -> Flag:
    seconds = Bounds("seconds, above 0 and up to 86,400", lambda value: 0 < value <= 86_400)
    return Flag(commands, "S", text, seconds)


def _own(commands: str, metavar: str, text: str, range: Bounds | None = None) -> Flag:
    """One that the command for a finding sets in its own way."""
    return Flag(commands, metavar, text, range, is_repeated=False)


def _once(commands: str, metavar: str, text: str) -> Flag:
    return Flag(commands, metavar, text, is_repeated=False, is_setting=False)


_ALL, _LOCAL, _FRESH = "run replay fuzz", "run replay", "run fuzz"
_API = "fuzz replay"
_COUNT = Bounds("a count, 0 or more", lambda value: value >= 0)
_RATE = Bounds(
    "requests a second, or 0 for no limit", lambda r: r == 0 or 0.001 <= r < float("inf")
)
_Texts = tuple[str, ...]


class Config(Struct, frozen=True, kw_only=True):
    command: str = "run"
    contracts: tuple[Any, ...] = ()  # names, paths or schemas
    limits: Limits = field(default_factory=Limits)
    has_usual_examples: bool = False  # `examples` was not given

    # What is checked.
    target: Annotated[
        tuple[Any, ...],
        _own(
            _LOCAL,
            "T",
            "cmd:COMMAND, python:MODULE:ATTR, node:MODULE:EXPORT, http://URL and so on. Repeats. "
            "By default, the contract's reference implementation.",
        ),
    ] = ()
    entry: Annotated[
        _Texts, _own(_ALL, "GLOB", "Just the entry points with this name. Repeats.")
    ] = ()
    role: Annotated[
        _Texts,
        Flag(_ALL, "ROLE=SUBSCHEMA", "Declare a role, as a manifest does. Repeats."),
    ] = ()
    url: Annotated[
        str | None, _own(_API, "URL", "The POST endpoint; with --openapi, the API's base.")
    ] = None
    openapi: Annotated[
        str | None, _own(_API, "SPEC", "A whole API's description: a file or a URL.")
    ] = None
    include: Annotated[
        _Texts,
        _own(
            _API,
            "OPERATION",
            "Just these: 'POST /orders', a path, a method, an id, tag:NAME or a glob. Repeats.",
        ),
    ] = ()
    exclude: Annotated[_Texts, _own(_API, "OPERATION", "All but these. Repeats.")] = ()
    allow_delete: Annotated[
        bool,
        _switch(
            _API, "Call DELETE operations on what the run has made, and clean up.", repeated=True
        ),
    ] = False
    allow_write: Annotated[
        _Texts,
        Flag(_API, "OPERATION", "These may change what the run has not made. Repeats."),
    ] = ()
    param: Annotated[
        _Texts, _own(_API, "NAME=VALUE", "A real value for a parameter. Repeats.")
    ] = ()
    rules: Annotated[
        _Texts,
        Flag(_API, "OPERATION=MODULE", "A module of rules for these operations' bodies. Repeats."),
    ] = ()
    exempt: Annotated[
        _Texts,
        Flag(_API, "MEMBER", "A name, a pointer or a glob that is not read back. Repeats."),
    ] = ()
    read_lag: Annotated[
        float, _seconds(_API, "Seconds that a write may take to show in a GET. By default, none.")
    ] = 0.0
    skip_auth_checks: Annotated[
        bool, _switch(_API, "Send no request with missing or wrong credentials.", repeated=True)
    ] = False
    other_methods: Annotated[
        bool, _switch(_API, "Also send methods that a path does not have.", repeated=True)
    ] = False
    strict_statuses: Annotated[
        bool,
        _switch(_API, "Fail on an undocumented 400, 404 and the like, too.", repeated=True),
    ] = False
    surface_url: Annotated[
        str | None,
        _own(_FRESH, "URL", "GET this, and hold the body to the contract and its rules."),
    ] = None
    redeem: Annotated[
        bool,
        _switch(
            _FRESH, "Also try the contract's live actions. This spends points.", is_setting=False
        ),
    ] = False

    # Which cases are sent.
    seed: Annotated[
        int | None, _own(_FRESH, "N", "For the random cases. By default, a new one.")
    ] = None
    examples: Annotated[
        int,
        _own(
            _FRESH,
            "N",
            f"Random cases for each entry point ({EXAMPLES['run']}), or with fuzz for each "
            f"operation ({EXAMPLES['fuzz']}). Many definitions get fewer each. 0 turns them off.",
            _COUNT,
        ),
    ] = 0
    interop: Annotated[
        bool,
        _switch(
            _LOCAL,
            "Send what each target writes to every other target, which must read it alike.",
            repeated=True,
        ),
    ] = False
    newer: Annotated[
        str | None,
        _file(
            "run",
            "A later release of the contract: show what it adds that the target refuses or loses.",
            "CONTRACT",
        ),
    ] = None
    only: Annotated[_Texts, _own(_ALL, "ID", "Just the cases with this id or glob. Repeats.")] = ()
    context: Annotated[
        Any, _file(_ALL, "Fit the cases to this context, rather than making up contexts.")
    ] = None
    corpus: Annotated[
        Path | None,
        _file(
            _ALL,
            "The recorded cases. For run, by default the shipped ones, or corpora with --record.",
            "D",
        ),
    ] = None
    record: Annotated[bool, _switch(_FRESH, "Add each shrunk failure to the corpus.")] = False
    set: Annotated[
        _Texts,
        Flag(
            _ALL,
            "/POINTER=VALUE",
            "Pin a member to a real value; * stands for every item. Repeats.",
        ),
    ] = ()
    ref: Annotated[
        dict[str, Path],
        Flag(
            _ALL,
            "URI=FILE",
            "Read this $ref from a file, or all that start with URI from a folder. Repeats.",
        ),
    ] = field(default_factory=dict)

    # How a target is run.
    timeout: Annotated[float, _seconds(_ALL, "Seconds to wait for one reply (10).")] = 10.0
    start_timeout: Annotated[
        float, _seconds(_LOCAL, "Seconds to wait for a target to start (30).")
    ] = 30.0
    python: Annotated[str | None, Flag(_LOCAL, "PATH", "The interpreter of a python: target.")] = (
        None
    )
    target_dir: Annotated[
        str | None, _file(_LOCAL, "Start each target's process in this folder.", "D")
    ] = None
    refuses: Annotated[
        _Texts,
        Flag(_LOCAL, "NAME", "One more exception by which a python: function refuses. Repeats."),
    ] = ()
    safe_method: Annotated[
        _Texts,
        Flag(
            _LOCAL,
            "NAME[=PARAMS]",
            "A method that may be called on a unix:, native: or ws:// server. Repeats.",
        ),
    ] = ()

    # HTTP.
    header: Annotated[
        _Texts,
        Flag(
            _ALL,
            "'NAME: VALUE'",
            "For every HTTP request. ${NAME} is read from the environment. Repeats.",
        ),
    ] = ()
    token_command: Annotated[
        str | None, Flag(_ALL, "COMMAND", "Prints a bearer token. It is run again after a 401.")
    ] = None
    cacert: Annotated[
        str | None, _file(_ALL, "Trust this CA, in PEM, rather than the system's.")
    ] = None
    cert: Annotated[str | None, _file(_ALL, "A client certificate, in PEM.")] = None
    key: Annotated[str | None, _file(_ALL, "Its key, unless --cert holds that too.")] = None
    echo: Annotated[
        bool, _switch(_ALL, "The body of a 2xx is the document, written back.", repeated=True)
    ] = False
    echo_at: Annotated[
        str | None, Flag(_ALL, "POINTER", "The same, at this place in the body.")
    ] = None
    accept_status: Annotated[str | None, Flag(_ALL, "LIST", "The statuses that accept (2xx).")] = (
        None
    )
    refuse_status: Annotated[
        str | None, Flag(_ALL, "LIST", "The statuses that refuse (400,413,422).")
    ] = None
    show_responses: Annotated[
        bool, _switch(_ALL, "Show whole responses, not just the offending place.", repeated=True)
    ] = False
    rate: Annotated[
        float | None,
        Flag(_ALL, "N", "HTTP requests a second (50; on loopback 0, which is no limit).", _RATE),
    ] = None
    max_retry_after: Annotated[
        float, _seconds(_ALL, "Seconds to wait for one Retry-After, at most (30).")
    ] = 30.0
    dry_run: Annotated[
        bool, _switch(_ALL, "Say what would be sent, and send nothing.", is_setting=False)
    ] = False

    # Time.
    workers: Annotated[
        int,
        Flag(
            _ALL,
            "N",
            "Processes of a target, or HTTP requests in flight, at once (1).",
            Bounds("a count from 1 to 64", lambda value: 1 <= value <= 64),
        ),
    ] = 1
    time_budget: Annotated[
        float | None,
        _seconds(
            _ALL,
            "Seconds for the whole run, shared among its entry points. "
            "By default there is no limit, but for an hour of requests to one URL.",
        ),
    ] = None
    allow_partial: Annotated[
        bool,
        _switch(_ALL, "What --time-budget cuts short, or an SDK lacks, does not exit 3."),
    ] = False
    shard: Annotated[
        str | None, _once(_LOCAL, "I/N", "Send one part of N; `conformance merge` joins the parts.")
    ] = None

    # The verdict.
    tolerate: Annotated[
        _Texts,
        Flag(
            _ALL,
            "NAME,...",
            "What the target does on purpose: unknown-members, defaults, null-as-absent, "
            "timestamps, binary64.",
        ),
    ] = ()
    require: Annotated[
        _Texts, _own(_ALL, "INVARIANT,...", "No verdict unless these were checked in full.")
    ] = ()
    waivers: Annotated[
        Path | None,
        _file(
            _ALL,
            "Known failures, which do not fail the run "
            "(conformance-waivers.toml, if there is one).",
            repeated=False,
        ),
    ] = None
    no_waivers: Annotated[bool, _switch(_ALL, "Let every failure fail.", is_setting=False)] = False
    waive: Annotated[
        str | None,
        _once(
            _ALL,
            "REASON",
            "Write waivers for this run's failures, and remove those that are no longer needed.",
        ),
    ] = None
    expires: Annotated[
        str | None, _once(_ALL, "YYYY-MM-DD", "The last day of the waivers written.")
    ] = None
    report_dir: Annotated[
        Path | None,
        _file(f"{_ALL} merge", "Where the report files go (reports).", "D", repeated=False),
    ] = None
    verbose: Annotated[
        bool, _switch(f"{_ALL} merge", "Show every invariant's status, and a log of the run.")
    ] = False

    @property
    def is_of_a_surface(self) -> bool:
        return bool(self.surface_url or self.redeem)

    @property
    def is_of_a_service(self) -> bool:
        """Does it check an HTTP service by other means than the cases of a `--target`?"""
        return self.command == "fuzz" or bool(self.openapi) or self.is_of_a_surface


# Each field that is a flag, with its type.
OPTIONS: dict[str, tuple[Any, Flag]] = {
    name: get_args(hint)
    for name, hint in Config.__annotations__.items()
    if hasattr(hint, "__metadata__")
}


def options_of(command: str) -> dict[str, tuple[Any, Flag]]:
    return {name: each for name, each in OPTIONS.items() if command in each[1].commands.split()}
