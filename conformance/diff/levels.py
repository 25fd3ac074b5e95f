"""`--level CODE=breaking|note`: a team's own choice of what breaks."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from conformance.diff.changes import DiffDirection, Effect, Level, ReleaseChange
from conformance.diff.codes import ChangeCode
from conformance.errors import InputError
from conformance.phrases import suggestion

Levels = Mapping[ChangeCode, Level]


def read_levels(given: Iterable[str]) -> Levels:
    levels = {}
    for text in given:
        code, _, level = (each.strip() for each in text.partition("="))
        if level not in set(Level):
            raise InputError(f"--level takes CODE=breaking or CODE=note, not {text!r}")
        if code not in set(ChangeCode):
            advice = suggestion(code, [each.value for each in ChangeCode])
            raise InputError(f"--level: no change has the code {code!r}{advice}")
        if ChangeCode(code).stands_for_others and level == Level.NOTE:
            raise InputError(
                f"--level: {code} stands for changes that were not seen, so it is no note"
            )
        levels[ChangeCode(code)] = Level(level)
    return levels


def levelled(change: ReleaseChange, levels: Levels) -> ReleaseChange:
    """A required member that is gone has one code for both, and each part keeps its own level."""
    backward = change.effects[DiffDirection.BACKWARD]
    is_excused = levels.get(ChangeCode.MEMBER_REMOVED) is Level.NOTE
    if change.code is ChangeCode.REQUIRED_REMOVED and backward.is_silent and is_excused:
        change = replace(change, effects=change.effects | {DiffDirection.BACKWARD: Effect()})
    return replace(change, level=levels.get(change.code))
