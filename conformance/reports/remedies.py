"""What a reader can do about each reason why something was not checked."""

from collections.abc import Iterator, Sequence

from conformance.reports.targets import ability_advice
from conformance.results import Remedy, Result, Status

_UNSUPPORTED = (
    "To have it checked, give the target a reader for it. To leave it out, name only the "
    "contracts that the target implements, and choose among their entry points with --entry."
)
_NO_VERDICT = "Mend the problem that is named at the top, and run again."
# A reason that names its own flag or cure has none. `ability_advice` words the others.
WORDED: dict[str, str] = {
    Remedy.FIX_CRASH: "Fix the crash or the hang, which is among the causes, and they are judged.",
    Remedy.FIX_CAUSE: "They are judged once that cause is fixed.",
    Remedy.ALLOW_RESTART: "Check it as a cmd:, python: or node: target, which can be.",
    Remedy.RUN_TARGET: "Check it as a cmd: target, or name a canonical `profile`.",
    Remedy.EMIT_ALWAYS: "Put the document's JSON text in `emitted` of every acceptance.",
    Remedy.WRITE_ADAPTER: "Write an adapter that gives the document's text in `emitted`.",
    Remedy.REPORT_SCHEMA: "This is no fault of the target. Report the schema to this project.",
    Remedy.MERGE_SHARDS: "Run `conformance merge` on the folders of all the shards.",
    Remedy.ADD_EXAMPLE: "Give the module of rules an example that breaks that rule alone.",
    Remedy.ADD_VECTOR: "The suite's owner can add an example that breaks that rule alone.",
    Remedy.RUN_WHOLE: "Run the whole suite, with no --only, --entry or --shard.",
    Remedy.RUN_STRICTLY: "Run the suite with no --tolerate.",
    Remedy.RUN_TO_END: "Let it run to its end.",
    Remedy.ALLOW_TIME: "Give it a larger --time-budget.",
}


def remedies(results: Sequence[Result], *, is_unsupported: bool) -> list[str]:
    """For results that share a reason."""
    return list(dict.fromkeys(_remedies(results, is_unsupported)))


def _remedies(results: Sequence[Result], is_unsupported: bool) -> Iterator[str]:
    first = results[0]
    if first.status is Status.ERROR or first.unanswered:
        yield _NO_VERDICT
    elif is_unsupported:
        yield _UNSUPPORTED
    yield from ability_advice(results)
    yield from (WORDED[name] for each in results for name in each.remedies if name in WORDED)
