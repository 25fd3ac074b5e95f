"""`diff`, `history` and `audit`: the commands that read schemas and need no target."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from conformance import limits
from conformance.errors import InputError

if TYPE_CHECKING:
    from conformance.audit.run import Audit
    from conformance.diff.history import History
    from conformance.diff.inputs import Given
    from conformance.diff.result import Diff
    from conformance.diff.run import DiffOptions

File: TypeAlias = str | os.PathLike[str]
Several: TypeAlias = str | Sequence[str]

_SELECTION = ("entry", "include", "exclude", "budget", "ref")
_GATE = (
    *_SELECTION,
    "direction",
    "members",
    "level",
    "report_dir",
    "waivers",
    "no_waivers",
    "waive",
    "expires",
)


def diff(old: Given, new: Given, **options: Any) -> Diff:
    """Compare two releases. Each is a path, `REVISION:PATH`, a built-in name or a dict."""
    from conformance.diff import revisions, run

    with _limited("diff", options, _GATE), ExitStack() as checkouts:
        before, after = (
            checkouts.enter_context(revisions.checked_out(each)) if isinstance(each, str) else each
            for each in (old, new)
        )
        (result,) = _waived([run.diff(before, after, _diff_options(options))], options)
    _report(result, options)
    return result


def history(
    schema: File,
    *,
    tags: Several = (),
    revision: Several = (),
    since: str | None = None,
    allow_untagged: bool = False,
    **options: Any,
) -> History:
    """Compare a release with each earlier one: the versions of its manifest, or git's tags."""
    from conformance.diff.history import history as compared

    with _limited("history", options, _GATE):
        named = _listed("tags", tags), _listed("revision", revision)
        result = compared(
            os.fspath(schema), _diff_options(options), *named, since, allow_untagged=allow_untagged
        )
    result = result.revised(lambda diffs: _waived(diffs, options))
    _report(result, options)
    return result


def audit(contract: Given, *, steps: int | None = None, **options: Any) -> Audit:
    """Show where a contract, a file of definitions or a description fails its own promises."""
    from conformance.audit import run
    from conformance.audit.budget import SECONDS, STEPS, Budget
    from conformance.config.keywords import checked_count, references

    with _limited("audit", options, _SELECTION):
        most = STEPS if steps is None else checked_count("steps", steps)
        entries, include, exclude = _selection(options)
        budget, refs = (
            Budget(_seconds(options, SECONDS), most),
            references(options.get("ref") or {}),
        )
        return run.audit(contract, refs, budget, entries=entries, include=include, exclude=exclude)


def _limited(
    command: str, options: dict[str, Any], known: Sequence[str]
) -> AbstractContextManager[None]:
    from conformance.config.keywords import refuse_unknown, split_limits

    bounds, others = split_limits(options)
    refuse_unknown(command, others, known)
    return limits.applied(bounds)


def _diff_options(options: dict[str, Any]) -> DiffOptions:
    from conformance.config.keywords import references
    from conformance.diff.assumptions import DEFAULT_BUDGET, MemberPolicy
    from conformance.diff.changes import DiffDirection
    from conformance.diff.levels import read_levels
    from conformance.diff.result import BOTH
    from conformance.diff.run import DiffOptions

    for name, choices in (("direction", [*DiffDirection, BOTH]), ("members", [*MemberPolicy])):
        if options.get(name) not in (None, *choices):
            raise InputError(f"{name} is one of {', '.join(choices)}, not {options[name]!r}")
    return DiffOptions(
        options.get("direction") or DiffDirection.BACKWARD.value,
        MemberPolicy(options["members"]) if options.get("members") else None,
        _seconds(options, DEFAULT_BUDGET),
        references(options.get("ref") or {}),
        read_levels(_listed("level", options.get("level") or ())),
        *_selection(options),
    )


def _waived(diffs: list[Diff], options: dict[str, Any]) -> list[Diff]:
    file, reason, expires = map(options.get, ("waivers", "waive", "expires"))
    if not diffs or (file, reason, expires) == (None, None, None):
        return diffs
    from conformance.engine.waivers.changes import with_waivers
    from conformance.engine.waivers.file import open_waivers

    path, last_day = Path(file) if file else None, None if expires is None else str(expires)
    is_refused = bool(options.get("no_waivers"))
    return with_waivers(diffs, open_waivers(path, reason, last_day, no_waivers=is_refused))


def _report(result: Diff | History, options: dict[str, Any]) -> None:
    if folder := options.get("report_dir"):
        from conformance.reports.diff_ci import write_files

        write_files(result, Path(folder))


def _selection(options: dict[str, Any]) -> list[tuple[str, ...]]:
    return [_listed(name, options.get(name) or ()) for name in ("entry", "include", "exclude")]


def _listed(name: str, given: object) -> tuple[str, ...]:
    """As in a settings file, one value may stand for a list of it."""
    listed: Sequence[Any] = given if isinstance(given, list | tuple) else [given]
    if not all(isinstance(each, str) for each in listed):
        raise InputError(f"{name} takes text, or a list of it, not {given!r}")
    return tuple(listed)


def _seconds(options: dict[str, Any], default: float) -> float:
    if (budget := options.get("budget")) is None:
        return default
    if not (isinstance(budget, int | float) and budget >= 0):  # nor is NaN
        raise InputError(f"--budget takes seconds, 0 or more, not {budget!r}")
    return budget
