"""What a command is asked to do. Flags, settings files and keyword arguments all build a `Config`.

Each field is the one definition of a flag (`echo_at` is `--echo-at`), of a keyword of
`conformance.api` and, unless it is for one call only, of a key of the settings.
"""

from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from msgspec import Struct, field

from conformance.config.flags import COUNT, Bounds, Flag, Option, file, once, own, seconds, switch
from conformance.limits import Limits

EXAMPLES = {"run": 300, "replay": 0, "fuzz": 100}  # random cases, by default
BUDGETS = {"diff": 20.0, "history": 20.0, "audit": 60.0}  # seconds, by default

# What `--help` shows. `--help-all` has the rest.
_OF_DIFF = "direction members level include exclude waive report_dir"
EVERYDAY = {
    "run": "target entry role interop tolerate only seed record waive time_budget "
    "report_dir verbose",
    "replay": "corpus suite target openapi url only waive report_dir verbose",
    "fuzz": "url openapi header auth include exclude allow_write allow_delete dry_run seed waive "
    "time_budget report_dir verbose",
    "merge": "report_dir verbose",
    "export": "corpus context entry role",
    "matrix": "report_dir",
    "diff": f"{_OF_DIFF} entry",
    "history": f"tags revision since {_OF_DIFF}",
    "audit": "entry include exclude role budget",
    "generate": "random valid_only seed limit entry role",
    "validate": "context lines entry",
    "init": "entry role",
}

_ALL, _LOCAL, _FRESH = "run replay fuzz", "run replay", "run fuzz"
_API, _DIFFS, _STATIC = "fuzz replay", "diff history", "diff history audit"
_DOCUMENTS = "generate validate"
_RATE = Bounds("requests a second, or 0 for no limit", 0.001, 10**12, or_zero=True)
_Texts = tuple[str, ...]


class Config(Struct, frozen=True, kw_only=True):
    command: str = "run"
    contracts: tuple[Any, ...] = ()  # names, paths or schemas
    limits: Limits = field(default_factory=Limits)
    has_usual_examples: bool = False  # `examples` was not given

    # What is checked.
    target: Annotated[
        tuple[Any, ...],
        own(
            _LOCAL,
            "T",
            "cmd:COMMAND, python:MODULE:ATTR, node:MODULE:EXPORT, http://URL and so on. Repeats. "
            "By default, the contract's reference implementation.",
        ),
    ] = ()
    entry: Annotated[
        _Texts,
        own(
            f"{_ALL} {_STATIC} {_DOCUMENTS} init export",
            "GLOB",
            "Just the entry points or definitions with this name. Repeats.",
        ),
    ] = ()
    role: Annotated[
        _Texts,
        Flag(
            f"{_ALL} audit generate init export",
            "ROLE=SUBSCHEMA",
            "Declare a role, as a manifest does. Repeats.",
        ),
    ] = ()
    url: Annotated[
        str | None, own(_API, "URL", "The POST endpoint; with --openapi, the API's base.")
    ] = None
    openapi: Annotated[
        str | None, own(_API, "SPEC", "A whole API's description: a file or a URL.")
    ] = None
    include: Annotated[
        _Texts,
        own(
            f"{_API} {_STATIC}",
            "OPERATION",
            "Just these: 'POST /orders', a path, a method, an id, tag:NAME or a glob. Repeats.",
        ),
    ] = ()
    exclude: Annotated[
        _Texts, own(f"{_API} {_STATIC}", "OPERATION", "Leave these operations out. Repeats.")
    ] = ()
    allow_delete: Annotated[
        bool,
        switch(
            _API, "Call DELETE operations on what the run has made, and clean up.", repeated=True
        ),
    ] = False
    allow_write: Annotated[
        _Texts,
        Flag(_API, "OPERATION", "These may change what the run has not made. Repeats."),
    ] = ()
    public: Annotated[
        _Texts,
        Flag(_API, "OPERATION", "Any user may call these on what another has made. Repeats."),
    ] = ()
    param: Annotated[
        _Texts,
        own(
            _API,
            "NAME=VALUE",
            "A real value for a parameter. ${NAME} is read from the environment. Repeats.",
        ),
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
        float,
        Flag(
            _API,
            "S",
            "Seconds that a write may take to show in a GET. By default, none.",
            Bounds("seconds, from 0 to 86,400", 0, 86_400),
        ),
    ] = 0.0
    skip_auth_checks: Annotated[
        bool, switch(_API, "Send no request with missing or wrong credentials.", repeated=True)
    ] = False
    other_methods: Annotated[
        bool, switch(_API, "Also send methods that a path does not have.", repeated=True)
    ] = False
    strict_statuses: Annotated[
        bool,
        switch(_API, "Fail on an undocumented 400, 404 and the like, too.", repeated=True),
    ] = False
    surface_url: Annotated[
        str | None,
        own(_FRESH, "URL", "GET this, and hold the body to the contract and its rules."),
    ] = None
    redeem: Annotated[
        bool,
        switch(
            _FRESH, "Also try the contract's live actions. This spends points.", is_setting=False
        ),
    ] = False

    # Which cases are sent.
    seed: Annotated[
        int | None,
        own(f"{_FRESH} generate", "N", "For the random cases. By default, a new one.").but(
            generate="For the random cases (0)."
        ),
    ] = None
    examples: Annotated[
        int,
        own(
            _FRESH,
            "N",
            f"Random cases for each entry point ({EXAMPLES['run']}), or with fuzz for each "
            f"operation ({EXAMPLES['fuzz']}). Many definitions get fewer each. 0 turns them off.",
            COUNT,
        ),
    ] = 0
    interop: Annotated[
        bool,
        switch(
            _LOCAL,
            "Send what each target writes to every other target, which must read it alike.",
            repeated=True,
        ),
    ] = False
    newer: Annotated[
        str | None,
        file(
            "run",
            "A later release of the contract: show what it adds that the target refuses or loses.",
            "CONTRACT",
        ),
    ] = None
    only: Annotated[_Texts, own(_ALL, "ID", "Just the cases with this id or glob. Repeats.")] = ()
    context: Annotated[
        Any,
        file(
            f"{_ALL} validate export",
            "Fit the cases to this context, rather than making up contexts.",
        ).but(
            validate="What the rules are judged against. A .jsonl file has one for each document."
        ),
    ] = None
    corpus: Annotated[
        Path | None,
        file(
            f"{_ALL} export",
            "The recorded cases. For run, by default the shipped ones, or corpora with --record.",
            "D",
        ).but(export="The recorded cases to publish (corpora, and the shipped ones)."),
    ] = None
    suite: Annotated[
        Path | None, file("replay", "A published suite, to run in place of a corpus.", "DIR")
    ] = None
    record: Annotated[bool, switch(_FRESH, "Add each shrunk failure to the corpus.")] = False
    set: Annotated[
        _Texts,
        Flag(
            _ALL,
            "/POINTER=VALUE",
            "Pin a member to a real value; * stands for every item, "
            "and ${NAME} is read from the environment. Repeats.",
        ),
    ] = ()
    ref: Annotated[
        dict[str, Path],
        Flag(
            f"{_ALL} {_STATIC} {_DOCUMENTS} init export",
            "URI=FILE",
            "Read this $ref from a file, or all that start with URI from a folder. Repeats.",
        ),
    ] = field(default_factory=dict)

    # How a target is run.
    timeout: Annotated[float, seconds(_ALL, "Seconds to wait for one reply (10).")] = 10.0
    start_timeout: Annotated[
        float, seconds(_LOCAL, "Seconds to wait for a target to start (30).")
    ] = 30.0
    python: Annotated[str | None, Flag(_LOCAL, "PATH", "The interpreter of a python: target.")] = (
        None
    )
    target_dir: Annotated[
        str | None, file(_LOCAL, "Start each target's process in this folder.", "D")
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
    auth: Annotated[
        str | None,
        file(_ALL, "Users and their logins, in the format of Web Fuzzing Commons."),
    ] = None
    cacert: Annotated[
        str | None, file(_ALL, "Trust this CA, in PEM, rather than the system's.")
    ] = None
    cert: Annotated[str | None, file(_ALL, "A client certificate, in PEM.")] = None
    key: Annotated[str | None, file(_ALL, "Its key, unless --cert holds that too.")] = None
    echo: Annotated[
        bool, switch(_ALL, "The body of a 2xx is the document, written back.", repeated=True)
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
        bool, switch(_ALL, "Show whole responses, not just the offending place.", repeated=True)
    ] = False
    rate: Annotated[
        float | None,
        Flag(_ALL, "N", "HTTP requests a second (50; on loopback 0, which is no limit).", _RATE),
    ] = None
    max_retry_after: Annotated[
        float, seconds(_ALL, "Seconds to wait for one Retry-After, at most (30).")
    ] = 30.0
    dry_run: Annotated[
        bool, switch(_ALL, "Say what would be sent, and send nothing.", is_setting=False)
    ] = False

    # Time.
    workers: Annotated[
        int,
        Flag(
            _ALL,
            "N",
            "Processes of a target, or HTTP requests in flight, at once (1).",
            Bounds("a count from 1 to 64", 1, 64),
        ),
    ] = 1
    time_budget: Annotated[
        float | None,
        seconds(
            _ALL,
            "Seconds for the whole run, shared among its entry points. "
            "By default there is no limit, but for an hour of requests to one URL.",
        ),
    ] = None
    allow_partial: Annotated[
        bool,
        switch(_ALL, "What --time-budget cuts short, or the target lacks, does not exit 3."),
    ] = False
    shard: Annotated[
        str | None, once(_LOCAL, "I/N", "Send one part of N; `conformance merge` joins the parts.")
    ] = None

    # The verdict.
    tolerate: Annotated[
        _Texts,
        Flag(
            _ALL,
            "NAME,...",
            "What the target does on purpose: unknown-members, defaults, null-as-absent, "
            "timestamps, binary64, coercion, trimming.",
        ),
    ] = ()
    require: Annotated[
        _Texts, own(_ALL, "INVARIANT,...", "No verdict unless these were checked in full.")
    ] = ()
    waivers: Annotated[
        Path | None,
        file(
            f"{_ALL} {_DIFFS}",
            "Known failures, which do not fail the run "
            "(conformance-waivers.toml, if there is one).",
            repeated=False,
        ),
    ] = None
    no_waivers: Annotated[
        bool, switch(f"{_ALL} {_DIFFS}", "Let every failure fail.", is_setting=False)
    ] = False
    waive: Annotated[
        str | None,
        once(
            f"{_ALL} {_DIFFS}",
            "REASON",
            "Write waivers for this run's failures, and remove those that are no longer needed.",
        ).but(**dict.fromkeys(_DIFFS.split(), "Write waivers for the changes that fail.")),
    ] = None
    expires: Annotated[
        str | None, once(f"{_ALL} {_DIFFS}", "YYYY-MM-DD", "The last day of the waivers written.")
    ] = None
    report_dir: Annotated[
        Path | None,
        file(
            f"{_ALL} merge matrix {_DIFFS}",
            "Where the report files go (reports).",
            "D",
            repeated=False,
        ).but(
            **dict.fromkeys(_DIFFS.split(), "Write diff.md, diff.json and diff.junit.xml there.")
        ),
    ] = None
    verbose: Annotated[
        bool, switch(f"{_ALL} merge", "Show every invariant's status, and a log of the run.")
    ] = False

    # Comparing and auditing schemas.
    direction: Annotated[
        Literal["backward", "forward", "both"],
        Flag(
            _DIFFS,
            "backward|forward|both",
            "What must not break: old documents and clients (backward), new ones on an old "
            "reader or server, or either.",
        ),
    ] = "backward"
    members: Annotated[
        Literal["open", "declared"] | None,
        Flag(
            _DIFFS,
            "open|declared",
            "Whether a writer may add any member that its schema allows (open, for schemas), "
            "or sends only those that an object lists (declared, for descriptions).",
        ),
    ] = None
    level: Annotated[
        _Texts,
        Flag(_DIFFS, "CODE=breaking|note", "The kind of every change with that code. Repeats."),
    ] = ()
    tags: Annotated[
        _Texts, Flag("history", "GLOB", "The git tags that are releases. Repeats.")
    ] = ()
    revision: Annotated[
        _Texts,
        Flag("history", "REVISION", "A git revision to compare with, such as HEAD. Repeats."),
    ] = ()
    since: Annotated[
        str | None, Flag("history", "RELEASE", "Leave out the releases before this one.")
    ] = None
    allow_untagged: Annotated[
        bool, switch("history", "A clone with no tag yet does not exit 3.")
    ] = False
    budget: Annotated[
        float,
        Flag(
            _STATIC,
            "S",
            f"Seconds for each pair of schemas, after which it is unknown ({BUDGETS['diff']:g}).",
            Bounds("seconds, 0 or more", 0),
        ).but(
            audit=f"Stop after this long, and say what is left undecided ({BUDGETS['audit']:g})."
        ),
    ] = 0.0
    steps: Annotated[
        int, Flag("audit", "N", "At most N steps of search on any one question (20,000).", COUNT)
    ] = 20_000

    # Making and judging documents.
    random: Annotated[int | None, once("generate", "N", "N random cases.", COUNT)] = None
    valid_only: Annotated[
        bool, switch("generate", "Only cases that must be accepted.", is_setting=False)
    ] = False
    limit: Annotated[int | None, once("generate", "N", "Stop after N cases.", COUNT)] = None
    hypothesis: Annotated[
        bool,
        switch(
            "generate", "Take some random cases from Hypothesis, as `run` does.", is_setting=False
        ),
    ] = False
    coverage: Annotated[
        bool, switch("generate", "List the keywords that the sweep did not meet.", is_setting=False)
    ] = False
    lines: Annotated[
        bool,
        switch(
            "validate", "Each line is a document, as in a .jsonl or .ndjson file.", is_setting=False
        ),
    ] = False

    @property
    def is_of_a_surface(self) -> bool:
        return bool(self.surface_url or self.redeem)

    @property
    def is_of_a_service(self) -> bool:
        """Does it check an HTTP service by other means than the cases of a `--target`?"""
        return self.command == "fuzz" or bool(self.openapi) or self.is_of_a_surface


OPTIONS = {
    name: Option(name, *get_args(hint))
    for name, hint in Config.__annotations__.items()
    if hasattr(hint, "__metadata__")
}


def options_of(command: str) -> dict[str, Option]:
    return {name: each for name, each in OPTIONS.items() if command in each.flag.commands.split()}
