"""Waivers for the intended breaks of a release."""

from msgspec.structs import replace

from conformance.diff.changes import ReleaseChange
from conformance.diff.codes import ChangeCode
from conformance.diff.result import Diff
from conformance.engine.waivers.file import rewrite
from conformance.engine.waivers.waiver import Waiver, Waivers, matches
from conformance.reports.diff import subject
from conformance.reports.text import counted


def with_waivers(diffs: list[Diff], waivers: Waivers) -> list[Diff]:
    """`diffs` are of one release against earlier ones. Given a reason, the rest is waived too.

    A waiver that covers nothing is only noted: it is needless as soon as its change is merged,
    and must not fail the next one.
    """
    own = [w for w in waivers.listed if w.changes and matches(diffs[0].name, [w.contract])]
    valid = [each for each in own if not each.has_expired]
    failing = {change.id: (diff, change) for diff in diffs for change in _waivable(diff)}
    notes = [
        f"waiver {each.number} of {waivers.file} "
        + (f"expired on {each.expires}" if each.has_expired else "covers no change here")
        for each in own
        if each.has_expired or not any(matches(name, each.changes) for name in failing)
    ]
    if waivers.reason is not None:
        blank = Waiver(diffs[0].name, waivers.reason, waivers.expires)
        added = [
            (f"{subject(diff, change)}: {change.message}", replace(blank, changes=(name,)))
            for name, (diff, change) in failing.items()
            if not _covering(valid, change)
        ]
        if added:
            rewrite(waivers.file, added, ())
        valid += (waiver for _, waiver in added)
        notes.append(f"{waivers.file}: {counted(len(added), 'waiver')} added")

    def waived(diff: Diff) -> Diff:
        reasons = {id(each): _covering(valid, each) for each in _waivable(diff)}
        changes = tuple(replace(each, waiver=reasons.get(id(each))) for each in diff.changes)
        return replace(diff, changes=changes, notes=tuple(notes))

    return list(map(waived, diffs))


def _waivable(diff: Diff) -> list[ReleaseChange]:
    """A spent budget stands for changes that nobody has seen."""
    return [each for each in diff.failing if each.code is not ChangeCode.BUDGET_SPENT]


def _covering(waivers: list[Waiver], change: ReleaseChange) -> str | None:
    return next((each.grounds for each in waivers if matches(change.id, each.changes)), None)
