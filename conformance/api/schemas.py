"""`diff`, `history` and `audit`: the commands that read schemas and need no target."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from conformance import limits
from conformance.errors import InputError
from conformance.phrases import suggestion

if TYPE_CHECKING:
    from conformance.audit.run import Audit
    from conformance.diff.history import History
    from conformance.diff.inputs import Given
    from conformance.diff.result import Diff
    from conformance.diff.run import DiffOptions

File: TypeAlias = str | os.PathLike[str]
Several: TypeAlias = str | Sequence[str]
Refs: TypeAlias = Mapping[str, File] | None


def diff(
    old: "Given",
    new: "Given",
    *,
    direction: str = "backward",
    members: str | None = None,
    entry: Several = (),
    include: Several = (),
    exclude: Several = (),
    budget: float | None = None,
    ref: Refs = None,
    report_dir: File | None = None,
    **limit: int,
) -> "Diff":
    """Compare two releases. Each is a path, `REVISION:PATH`, a built-in name or a dict."""
    from conformance.diff import revisions, run

    options = _options(direction, members, entry, include, exclude, budget, ref)
    with _limited(limit), ExitStack() as checkouts:
        before, after = (
            checkouts.enter_context(revisions.checked_out(each)) if isinstance(each, str) else each
            for each in (old, new)
        )
        result = run.diff(before, after, options)
    _report(result, report_dir)
    return result


def history(
    schema: File,
    *,
    tags: Several = (),
    revision: Several = (),
    since: str | None = None,
    direction: str = "backward",
    members: str | None = None,
    entry: Several = (),
    include: Several = (),
    exclude: Several = (),
    budget: float | None = None,
    ref: Refs = None,
    report_dir: File | None = None,
    **limit: int,
) -> "History":
    """Compare a release with each earlier one: the versions of its manifest, or git's tags."""
    from conformance.diff.history import history as compared

    options = _options(direction, members, entry, include, exclude, budget, ref)
    with _limited(limit):
        result = compared(os.fspath(schema), options, _listed(tags), _listed(revision), since)
    _report(result, report_dir)
    return result


def audit(
    contract: "Given",
    *,
    entry: Several = (),
    include: Several = (),
    exclude: Several = (),
    budget: float | None = None,
    steps: int | None = None,
    ref: Refs = None,
    **limit: int,
) -> "Audit":
    """Show where a contract, a file of definitions or a description fails its own promises."""
    from conformance.audit import run
    from conformance.audit.budget import SECONDS, STEPS, Budget

    allowed = Budget(_seconds(budget, SECONDS), STEPS if steps is None else _count("steps", steps))
    with _limited(limit):
        chosen = {"entries": entry, "include": include, "exclude": exclude}
        return run.audit(
            contract, _paths(ref), allowed, **{k: _listed(v) for k, v in chosen.items()}
        )


def _report(result: "Diff | History", folder: File | None) -> None:
    if folder is not None:
        from conformance.reports.diff_ci import write_files

        write_files(result, Path(folder))


def _options(
    direction: str,
    members: str | None,
    entry: Several,
    include: Several,
    exclude: Several,
    budget: float | None,
    ref: Refs,
) -> "DiffOptions":
    from conformance.diff.changes import Direction
    from conformance.diff.result import BOTH
    from conformance.diff.run import DiffOptions
    from conformance.diff.terms import DEFAULT_BUDGET, Members

    for name, value, choices in (
        ("direction", direction, [*Direction, BOTH]),
        ("members", members or Members.OPEN, [*Members]),
    ):
        if value not in choices:
            raise InputError(f"{name} is one of {', '.join(choices)}, not {value!r}")
    chosen = map(_listed, (entry, include, exclude))
    seconds = _seconds(budget, DEFAULT_BUDGET)
    return DiffOptions(
        direction, Members(members) if members else None, seconds, _paths(ref), *chosen
    )


def _listed(given: Several) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _paths(ref: Refs) -> dict[str, Path]:
    return {uri: Path(file) for uri, file in (ref or {}).items()}


def _seconds(budget: object, default: float) -> float:
    if budget is None:
        return default
    if not (isinstance(budget, int | float) and budget >= 0):
        raise InputError(f"budget takes seconds, 0 or more, not {budget!r}")
    return budget


def _count(name: str, value: object) -> int:
    if type(value) is not int or value < 0:
        raise InputError(f"{name} takes a whole number, 0 or more, not {value!r}")
    return value


@contextmanager
def _limited(given: Mapping[str, int]) -> Iterator[None]:
    known = [each.name for each in fields(limits.Limits)]
    for name in given.keys() - known:
        raise InputError(f"there is no option {name!r}{suggestion(name, known)}")
    checked = {name: _count(name, value) for name, value in given.items()}
    with limits.applied(replace(limits.current(), **checked)):
        yield
