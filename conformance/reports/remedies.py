"""What a reader can do about each reason why something was not checked."""

from collections.abc import Iterator, Sequence

from conformance.reports.targets import ability_advice
from conformance.results import Result, Status

_UNSUPPORTED = (
    "To have it checked, give the target a reader for it. To leave it out, name only the "
    "contracts that the target implements, and choose among their entry points with --entry."
)
_NO_VERDICT = "Mend the problem that is named at the top, and run again."
_MEND_THE_CAUSE = "They are judged once that cause is fixed."
# By the words of a reason. One that names its own flag or cure needs no line here.
BY_REASON = {
    "crashed or hung": "Fix the crash or the hang, which is among the causes, and they are judged.",
    "for another cause": _MEND_THE_CAUSE,
    "a duplicate key gets through": _MEND_THE_CAUSE,
    "is wrong for every version": _MEND_THE_CAUSE,
    "could not be restarted": "Check it as a cmd:, python: or node: target, which can be.",
    "needs a target that is running": "Check it as a cmd: target, or name a canonical `profile`.",
    "was missing or unreadable": "Put the document's JSON text in `emitted` of every acceptance.",
    "could not be written back": "Write an adapter that gives the document's text in `emitted`.",
    "two validators disagree": "This is no fault of the target. Report the schema to this project.",
    "only the merge can tell": "Run `conformance merge` on the folders of all the shards.",
    "no case breaks": "Give the module of rules an example that breaks that rule alone.",
    "no vector breaks": "The suite's owner can add an example that breaks that rule alone.",
    "its run left out": "Run the whole suite, with no --only, --entry or --shard.",
    "its run tolerated": "Run the suite with no --tolerate.",
    "the run was cut short": "Let it run to its end.",
    "the time ran out": "Give it a larger --time-budget.",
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
    yield from (remedy for words, remedy in BY_REASON.items() if words in first.reason)
