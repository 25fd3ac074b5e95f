"""The result of `diff`: its changes as one direction sees them, the verdict and the bump."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from conformance.diff.changes import DiffDirection, Effect, ReleaseChange, Verdict, once_each, worst
from conformance.diff.codes import ChangeCode
from conformance.errors import ExitStatus

BOTH = "both"
_STATUS = {
    Verdict.COMPATIBLE: ExitStatus.HOLDS,
    Verdict.BREAKING: ExitStatus.VIOLATION,
    Verdict.UNKNOWN: ExitStatus.NO_VERDICT,
}


class ChangeKind(StrEnum):
    """The gravest first."""

    BREAKING = "breaking"
    UNKNOWN = "unknown"
    NARROWING = "narrowing"
    ADDITION = "addition"
    HARMLESS = "harmless"
    NOTE = "note"


class Bump(StrEnum):
    MAJOR = "major"
    MINOR = "minor"
    PATCH = "patch"
    NONE = "none"


class Diff(Struct, frozen=True):
    name: str  # of NEW, as waivers give it
    direction: str  # "backward", "forward" or "both"
    members: str
    changes: tuple[ReleaseChange, ...]
    is_api: bool = False
    path: Path | None = None  # NEW's main file, or its folder
    versions: tuple[str | None, str | None] = None, None  # as the two releases state them
    notes: tuple[str, ...] = ()
    breaks_only_if_open: bool = False  # the verdict would be compatible with `--members declared`

    @property
    def directions(self) -> list[DiffDirection]:
        return list(DiffDirection) if self.direction == BOTH else [DiffDirection(self.direction)]

    @property
    def verdict(self) -> Verdict:
        """On the two releases, whatever is waived."""
        return self._verdict_of(self.changes)

    @property
    def exit_status(self) -> ExitStatus:
        return _STATUS[self._verdict_of(each for each in self.changes if not each.waiver)]

    @property
    def bump(self) -> Bump | None:
        """What semantic versioning calls for. None if that hangs on an undecided change."""
        if self.verdict is not Verdict.COMPATIBLE:
            return Bump.MAJOR if self.verdict is Verdict.BREAKING else None
        for change in self.changes:
            if change.code.deprecates or self.kind(change) is ChangeKind.ADDITION:
                return Bump.MINOR
        is_edited = any(each.code is not ChangeCode.ACCEPTS_EVERYTHING for each in self.changes)
        return Bump.PATCH if is_edited else Bump.NONE

    def needs_open_members(self, change: ReleaseChange) -> bool:
        """Whether only a writer of undeclared members shows that it fails."""
        effects = (change.effects[way] for way in self.directions)
        failing = [each for each in effects if each.verdict is not Verdict.COMPATIBLE]
        return bool(failing) and all(each.only_if_open for each in failing)

    @property
    def failing(self) -> list[ReleaseChange]:
        """The changes that break or are undecided, waived or not, the gravest first."""
        return self._of_kinds(ChangeKind.BREAKING, ChangeKind.UNKNOWN)

    @property
    def passing(self) -> list[ReleaseChange]:
        return self._of_kinds(*list(ChangeKind)[2:])

    def kind(self, change: ReleaseChange) -> ChangeKind:
        if change.level:
            return ChangeKind(change.level)
        if (verdict := change.verdict(*self.directions)) is not Verdict.COMPATIBLE:
            return ChangeKind(verdict)
        if change.verdict(DiffDirection.BACKWARD) is Verdict.BREAKING:
            return ChangeKind.NARROWING
        if change.verdict(DiffDirection.FORWARD) is Verdict.BREAKING or change.code.adds:
            return ChangeKind.ADDITION
        # Nothing is refused, but an old client may be ignored, or miss what it used to read.
        is_dropped = self.is_api and change.code.drops
        return ChangeKind.NOTE if change.code.is_note or is_dropped else ChangeKind.HARMLESS

    def effect(self, change: ReleaseChange) -> Effect:
        """The gravest in the chosen directions."""
        effects = (change.effects[each] for each in self.directions)
        return max(effects, key=lambda each: list(Verdict).index(each.verdict))

    def _of_kinds(self, *kinds: ChangeKind) -> list[ReleaseChange]:
        return [each for kind in kinds for each in self.changes if self.kind(each) is kind]

    def _verdict_of(self, changes: Iterable[ReleaseChange]) -> Verdict:
        return worst(*(change.verdict(*self.directions) for change in changes))


_WITH_A_BRANCH = {
    ChangeCode.BRANCH_ADDED: ChangeCode.TYPE_ADDED,
    ChangeCode.BRANCH_REMOVED: ChangeCode.TYPE_REMOVED,
}


def as_a_person_counts(changes: list[ReleaseChange]) -> list[ReleaseChange]:
    """One type for another is one change, and so is a required member that comes or goes."""
    twins: dict[tuple[str, ...], list[ReleaseChange]] = {}
    branches = [each for each in changes if each.code in _WITH_A_BRANCH]
    for change in changes:
        if not any(_is_due_to(change, branch) for branch in branches):
            twins.setdefault(_subject(change), []).append(change)
    return [each for group in twins.values() for each in _as_one(group)]


def _is_due_to(change: ReleaseChange, branch: ReleaseChange) -> bool:
    """A type that comes or goes with a branch of a union says nothing more than that."""
    if change.code is not _WITH_A_BRANCH[branch.code] or change.location.endswith("/type"):
        return False
    is_as_grave = once_each((branch, replace(branch, effects=change.effects))) == [branch]
    return is_as_grave and (change.scope, change.place) == (branch.scope, branch.place)


def _subject(change: ReleaseChange) -> tuple[str, ...]:
    where, side, code = change.full_location, change.scope.side, change.code
    fate = "added" if code in (ChangeCode.MEMBER_ADDED, ChangeCode.REQUIRED_ADDED) else "removed"
    if code in (ChangeCode.TYPE_ADDED, ChangeCode.TYPE_REMOVED):
        return side, where, "type"
    if code in (ChangeCode.MEMBER_ADDED, ChangeCode.MEMBER_REMOVED):
        holder, _, name = where.rpartition("/properties/")
        return side, holder, fate, name
    if code in (ChangeCode.REQUIRED_ADDED, ChangeCode.REQUIRED_REMOVED):
        return side, where.removesuffix("/required"), fate, change.detail
    return (str(id(change)),)


def _as_one(group: list[ReleaseChange]) -> Iterator[ReleaseChange]:
    if len(group) != 2 or group[0].code is group[1].code:
        yield from group
        return
    first, second = sorted(group, key=lambda each: each.code, reverse=True)
    if first.code is ChangeCode.TYPE_REMOVED:
        message = f"the type changed from {first.detail} to {second.detail}"
        one = replace(first, code=ChangeCode.TYPE_REPLACED, message=message, detail=second.detail)
    else:
        tense = "is" if first.code is ChangeCode.REQUIRED_ADDED else "was"
        message = f"{second.message}, and {tense} required"
        one = replace(first, message=message)
    yield from once_each((one, replace(one, effects=second.effects, sites=second.sites)))
