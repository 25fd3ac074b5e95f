"""`diff`, `history` and `audit`: the commands that read schemas and need no target."""

from __future__ import annotations

import os
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from conformance import limits
from conformance.config import Config
from conformance.config.files import configured

if TYPE_CHECKING:
    from conformance.audit.run import Audit
    from conformance.diff.history import History
    from conformance.diff.inputs import Given
    from conformance.diff.result import Diff


def diff(old: Given, new: Given, **flags: Any) -> Diff:
    """Compare two releases. Each is a path, `REVISION:PATH`, a built-in name or a dict."""
    from conformance.diff import revisions, run

    config = configured("diff", flags)
    with limits.applied(config.limits), ExitStack() as checkouts:
        before, after = (
            checkouts.enter_context(revisions.checked_out(each)) if isinstance(each, str) else each
            for each in (old, new)
        )
        (result,) = _waived([run.diff(before, after, config)], config)
    _report(result, config)
    return result


def history(schema: str | os.PathLike[str], **flags: Any) -> History:
    """Compare a release with each earlier one: the versions of its manifest, or git's tags."""
    from conformance.diff.history import history as compared

    config = configured("history", flags)
    with limits.applied(config.limits):
        result = compared(os.fspath(schema), config)
    result = result.revised(lambda diffs: _waived(diffs, config))
    _report(result, config)
    return result


def audit(contract: Given, **flags: Any) -> Audit:
    """Show where a contract, a file of definitions or a description fails its own promises."""
    from conformance.audit import run

    config = configured("audit", flags)
    with limits.applied(config.limits):
        return run.audit(contract, config)


def _waived(diffs: list[Diff], config: Config) -> list[Diff]:
    asked = config.waivers, config.waive, config.expires
    if not diffs or asked == (None, None, None):
        return diffs
    from conformance.engine.waivers.changes import with_waivers
    from conformance.engine.waivers.file import open_waivers

    return with_waivers(diffs, open_waivers(*asked, no_waivers=config.no_waivers))


def _report(result: Diff | History, config: Config) -> None:
    if config.report_dir:
        from conformance.reports.diff_ci import write_files

        write_files(result, config.report_dir)
