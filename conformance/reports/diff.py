"""A comparison of releases as JSON, and for the terminal."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from conformance.diff.changes import DiffDirection, Effect, Level, ReleaseChange, Scope, Verdict
from conformance.diff.codes import ChangeCode
from conformance.diff.result import BOTH, ChangeKind, Diff
from conformance.document.parse import parse
from conformance.document.pointer import at, pointer, steps_to
from conformance.document.values import Json
from conformance.document.write import write
from conformance.errors import ExitStatus
from conformance.phrases import first_few
from conformance.reports.console import styled
from conformance.reports.text import counted, inert, shortened

if TYPE_CHECKING:
    from conformance.diff.history import History

FORMAT = 1
_INDENT = " " * 11
_LONG = 200  # characters of a witness
_OTHERS_SHOWN, _USERS_NAMED = 30, 5
_COLOURS = {ChangeKind.BREAKING: "red", ChangeKind.UNKNOWN: "yellow"}
_CONSEQUENCES = {  # by whether it is about an API
    (False, DiffDirection.BACKWARD): "new readers refuse some old documents",
    (False, DiffDirection.FORWARD): "old readers refuse some new documents",
    (True, DiffDirection.BACKWARD): "old clients can fail on a new server",
    (True, DiffDirection.FORWARD): "new clients can fail on an old server",
}
_PROVED = {
    (False, "backward"): "every document that is {} under OLD is valid under NEW",
    (False, "forward"): "every document that is {} under NEW is valid under OLD",
    (False, BOTH): "OLD and NEW accept each other's documents",
    (True, "backward"): "a client of OLD can use a server of NEW",
    (True, "forward"): "a client of NEW can use a server of OLD",
    (True, BOTH): "a client of either release can use a server of the other",
}


def as_json(diff: Diff) -> Json:
    return {
        "format": FORMAT,
        "verdict": diff.verdict.value,
        "direction": diff.direction,
        "members": diff.members,
        "bump": diff.bump,
        "only_if_open": diff.breaks_only_if_open,
        "changes": [_item(diff, change) for change in diff.changes],
        "notes": list(diff.notes),
    }


def _item(diff: Diff, change: ReleaseChange) -> Json:
    effect, (scope, place) = diff.effect(change), shown_at(diff, change)
    optional = {
        "schema": scope.schema,
        "operation": scope.operation,
        "side": scope.side,
        "part": scope.part,
        "request": effect.request,
        "reaches": list(change.reaches),
        "only_if_open": effect.only_if_open,
        "level": change.level,
        "waiver": change.waiver,
    }
    return {
        "code": change.code.value,
        "id": change.id,
        "exact_ids": list(change.exact_ids),
        "kind": diff.kind(change).value,
        "pointer": change.location.removeprefix("#"),
        "place": place,
        "message": message(diff, change),
        "witness": effect.witness,
        "witnesses": {each.value: its.witness for each, its in change.effects.items()},
        **{key: value for key, value in optional.items() if value},
    }


def shown_at(diff: Diff, change: ReleaseChange) -> tuple[Scope, str]:
    """Where its witness applies, or else its nearest use."""
    effects = (diff.effect(change), *change.effects.values())
    shown = next((each for each in effects if each.scope), None)
    return (shown.scope, shown.place) if shown and shown.scope else (change.scope, change.place)


def message(diff: Diff, change: ReleaseChange) -> str:
    parts = [change.message]
    for direction, effect in () if change.code.is_unread else change.effects.items():
        words = _CONSEQUENCES[diff.is_api, direction]
        if effect.verdict is Verdict.UNKNOWN:
            parts.append(f"not decided: whether {words}")
        elif effect.verdict is Verdict.BREAKING:
            if effect.is_silent and not diff.is_api:
                words = "new readers ignore it in old documents"
            hint = "but not with --members declared" if effect.only_if_open else ""
            parts.append(", ".join(filter(None, (words, effect.proviso, hint))))
    if change.level:
        parts.append(f"--level makes it {'a note' if change.level is Level.NOTE else 'breaking'}")
    return "; ".join(parts)


def subject(diff: Diff, change: ReleaseChange) -> str:
    """As in `POST /orders request body application/json /sku`."""
    scope, place = shown_at(diff, change)
    part = f"{scope.side} {scope.part}" if scope.part else ""
    return " ".join(filter(None, (scope.name, part, place))) or "(the document)"


def details(diff: Diff, change: ReleaseChange) -> Iterator[str]:
    if change.code.stands_for_others:
        return  # it has no place, and cannot be waived
    yield f"at {change.full_location}"
    if others := [name for name in change.reaches if name != shown_at(diff, change)[0].name]:
        yield f"also in {first_few(others, _USERS_NAMED)}"
    for direction, effect in change.effects.items():
        if direction in diff.directions or not diff.is_api:
            yield from _evidence(diff, change, direction, effect)
    if change.waiver:
        yield f"waived: {change.waiver}"
    elif change.verdict(*diff.directions) is not Verdict.COMPATIBLE:
        first, *others = (each for each in change.exact_ids if each not in change.waived_ids)
        if change.waived_ids:
            yield f"waived for {len(change.waived_ids):,} of its uses, and not for this one"
        yield f"id: {first}" + (
            f" (and {len(others):,} more, as it has other uses)" if others else ""
        )


def _evidence(
    diff: Diff, change: ReleaseChange, direction: DiffDirection, effect: Effect
) -> Iterator[str]:
    if effect.request and (change.scope.side == "request" or effect.witness):
        yield f"request: {shortened(effect.request)}"
    if effect.witness and not (effect.request and "parameter" in change.scope.part):
        by_server = (change.scope.side == "response") != change.scope.inverted
        is_old = (direction is DiffDirection.BACKWARD) != (
            by_server and not change.code.is_of_an_operation
        )
        text = shortened(effect.witness, 1_000)
        yield f"valid under {'OLD' if is_old else 'NEW'} only: {text}"
        if len(effect.witness) > _LONG and effect.place:
            yield from _value_at(parse(effect.witness), effect.place)


def _value_at(document: Json, place: str) -> Iterator[str]:
    """The part of a long witness that matters."""
    if steps := steps_to(document, place.replace("/*", "/0")):
        yield f"where {pointer(steps)} is {shortened(write(at(document, steps)), _LONG)}"


def conclusion(diff: Diff) -> list[str]:
    """The verdict comes last."""
    counts = Counter("waived" if each.waiver else diff.kind(each).value for each in diff.changes)
    listed = ", ".join(f"{counts[n]:,} {n}" for n in (*ChangeKind, "waived") if counts[n])
    lines = [*diff.notes]
    if diff.changes and diff.bump:
        old, new = diff.versions
        stated = f" (the version {_step(old, new)})" if old and new else ""
        total = counted(len(diff.changes), "change")
        lines.append(f"{total}: {listed}. Version bump: {diff.bump}{stated}")
    return [*lines, f"{diff.verdict}: {_ending(diff)}"]


def _step(old: str, new: str) -> str:
    return f"is still {old}" if old == new else f"went from {old} to {new}"


def _ending(diff: Diff) -> str:
    if diff.verdict is Verdict.COMPATIBLE:
        how = "written with declared members" if diff.members == "declared" else "valid"
        is_excused = any(each.level for each in diff.changes)
        but = ", but for what --level makes a note" if is_excused else ""
        return _PROVED[diff.is_api, diff.direction].format(how) + but
    if not diff.exit_status:
        return "but each such change is waived"
    if all(each.code.is_unread for each in diff.failing if not each.waiver):
        return "not all could be read"
    if diff.exit_status is ExitStatus.NO_VERDICT:
        return "nothing was proved or refuted; --budget or --max-document-size may help"
    if diff.breaks_only_if_open:
        return "only for a writer that sends undeclared members; --members declared says compatible"
    count = sum(not each.waiver for each in diff.failing)
    return f"{counted(count, 'change')} to undo, or to accept with --waive REASON"


def as_lines(diff: Diff, *, every_change: bool) -> Iterator[str]:
    """What fails comes last, where a terminal leaves it in sight."""
    others = diff.passing
    shown = others if every_change else others[:_OTHERS_SHOWN]
    for change in shown:
        yield from _block(diff, change)
    if hidden := len(others) - len(shown):
        yield f"{_INDENT}and {hidden:,} more that break nothing: --all lists them"
    for change in sorted(diff.failing, key=lambda each: not each.waiver):
        yield from _block(diff, change)
    yield from map(inert, conclusion(diff))


def _block(diff: Diff, change: ReleaseChange) -> Iterator[str]:
    kind = diff.kind(change)
    colour = None if change.waiver else _COLOURS.get(kind)
    label = styled(f"{'waived' if change.waiver else kind:<10}", colour, bold=bool(colour))
    yield f"{label} " + inert(f"{subject(diff, change)}: {message(diff, change)}")
    yield from (_INDENT + inert(line) for line in details(diff, change))


def history_as_json(history: "History") -> Json:
    first = history.first_broken
    return {
        "format": FORMAT,
        "schema": history.spec,
        "verdict": history.verdict.value,
        "first_broken": first.name if first else None,
        "releases": [
            {"name": each.name, "binding": each.binding} | as_json(each.diff)
            for each in history.releases
        ],
    }


def history_as_lines(history: "History") -> Iterator[str]:
    """A line for each release, after the changes that fail against the first that does."""
    if first := history.first_failed:
        for change in filter(lambda each: not each.waiver, first.diff.failing):
            yield from _block(first.diff, change)
    notes = dict.fromkeys(note for each in history.releases for note in each.diff.notes)
    yield from map(inert, (*notes, *history_in_brief(history)))


def history_in_brief(history: "History") -> Iterator[str]:
    """The verdict comes last."""
    releases, spec, first = history.releases, history.spec, history.first_failed
    for each in releases:
        is_waived = each.diff.failing and not each.diff.exit_status
        remark = "" if each.binding else ", before a new major version under a new `$id`"
        label = "waived" if is_waived else each.diff.verdict
        unseen = (c.message for c in each.diff.changes if c.code is ChangeCode.RELEASE_UNSEEN)
        said = counted(len(each.diff.changes), "change")
        yield f"{label:<10} {each.name}: {said if each is first else next(unseen, said)}{remark}"
    if first and history.first_broken:
        hint = "; --members declared says compatible" * first.diff.breaks_only_if_open
        yield f"breaking: the first release that {spec} breaks is {first.name}{hint}"
    elif first:
        yield f"unknown: it was not decided whether {spec} breaks {first.name}"
    elif releases:
        but = ", but for what is waived" * (history.verdict is not Verdict.COMPATIBLE)
        yield f"{spec} holds against {counted(len(releases), 'earlier release')}{but}"
    else:
        yield f"{spec} is in no earlier release, so it breaks none"
