"""Waivers for the intended breaks of a release."""

from itertools import chain

from msgspec.structs import replace

from conformance.diff.changes import ReleaseChange
from conformance.diff.result import Diff
from conformance.engine.waivers.file import rewrite
from conformance.engine.waivers.waiver import Waiver, Waivers, is_glob, matches
from conformance.reports.diff import subject
from conformance.reports.text import counted


def with_waivers(diffs: list[Diff], waivers: Waivers) -> list[Diff]:
    """`diffs` are of one release against earlier ones. Given a reason, the rest is waived too.

    A waiver that covers nothing is only noted: it is needless as soon as its change is merged,
    and must not fail the next one.
    """
    own = [w for w in waivers.listed if w.changes and matches(diffs[0].name, [w.contract])]
    valid = [each for each in own if not each.has_expired]
    failing = [(diff, change) for diff in diffs for change in _waivable(diff)]
    notes = [
        f"waiver {each.number} of {waivers.file} "
        + (f"expired on {each.expires}" if each.has_expired else "covers no change here")
        for each in own
        if each.has_expired or not any(any(_covers([each], c).values()) for _, c in failing)
    ]
    notes += (
        f"waiver {each.number} of {waivers.file} is for {each.contract}, not for {diffs[0].name}"
        for each in waivers.listed
        if each.changes and each not in own
        if any(c.exact_ids.keys() & each.changes for _, c in failing)
    )
    if waivers.reason is not None:
        blank, added = Waiver(diffs[0].name, waivers.reason, waivers.expires), []
        for diff, change in failing:
            if bare := tuple(name for name, its in _covers(valid, change).items() if not its):
                valid.append(replace(blank, changes=bare))
                added.append((f"{subject(diff, change)}: {change.message}", valid[-1]))
        if added:
            rewrite(waivers.file, added, ())
        notes.append(f"{waivers.file}: {counted(len(added), 'waiver')} added")

    def waived(diff: Diff) -> Diff:
        revised = {id(each): _waived(valid, each) for each in _waivable(diff)}
        changes = tuple(revised.get(id(each), each) for each in diff.changes)
        return replace(diff, changes=changes, notes=tuple(notes))

    return list(map(waived, diffs))


def _waivable(diff: Diff) -> list[ReleaseChange]:
    return [each for each in diff.failing if not each.code.stands_for_others]


def _waived(waivers: list[Waiver], change: ReleaseChange) -> ReleaseChange:
    """It is waived only if it is so wherever it is used."""
    covers = _covers(waivers, change)
    if all(covers.values()):
        return replace(change, waiver=next(filter(None, covers.values())).grounds)
    return replace(change, waived_ids=tuple(name for name, its in covers.items() if its))


def _covers(waivers: list[Waiver], change: ReleaseChange) -> dict[str, Waiver | None]:
    """The waiver for each exact id. One that has the change's own id covers every use of it."""
    named = {pattern: each for each in reversed(waivers) for pattern in each.changes}
    globs = [(each, [p for p in each.changes if is_glob(p)]) for each in waivers]

    def covering(exact: str, short: str) -> Waiver | None:
        by_name = (named[name] for name in (exact, change.id, short) if name in named)
        by_glob = (w for w, own in globs if own and (matches(short, own) or matches(exact, own)))
        return next(chain(by_name, by_glob), None)

    return {exact: covering(exact, short) for exact, short in change.exact_ids.items()}
