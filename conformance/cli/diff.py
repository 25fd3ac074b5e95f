"""`conformance diff`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from conformance.cli.options import budget_seconds, limit_options, ref_option
from conformance.errors import ExitStatus

if TYPE_CHECKING:
    from conformance.diff.compare import Change, Direction

_STATUS = {
    "compatible": ExitStatus.HOLDS,
    "breaking": ExitStatus.VIOLATION,
    "unknown": ExitStatus.NO_VERDICT,
}
_REFUSED = {
    "backward": "new readers refuse some old documents",
    "forward": "old readers refuse some new documents",
}
_PROVED = {
    "backward": "every document that is valid under OLD is valid under NEW",
    "forward": "every document that is valid under NEW is valid under OLD",
    "both": "OLD and NEW accept the same documents",
}


@click.command("diff")
@click.argument("old")
@click.argument("new")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option(
    "--direction",
    type=click.Choice(list(_PROVED)),
    default="backward",
    help="What fails: refusing old documents (backward, the default), new ones, or either.",
)
@click.option(
    "--budget",
    type=float,
    callback=budget_seconds,
    metavar="S",
    help="Seconds for each pair of schemas, after which the verdict is unknown (20).",
)
@ref_option
@limit_options
def command(
    old: str, new: str, as_json: bool, direction: str, budget: float | None, refs: dict[str, Path]
) -> None:
    """Is every document that is valid under OLD valid under NEW?

    Each is a contract or a folder of schemas, on disk or as REVISION:PATH in git.
    Exits 0 if that is proved, 1 with a document that refutes it, and 3 if it is unknown.
    """
    from conformance.diff.compare import DEFAULT_BUDGET, Direction, worst
    from conformance.diff.revisions import checked_out
    from conformance.diff.sets import compare_named
    from conformance.document.write import write_ascii
    from conformance.reports.console import show
    from conformance.reports.text import inert

    with checked_out(old) as before, checked_out(new) as after:
        compared = compare_named(before, after, refs, DEFAULT_BUDGET if budget is None else budget)
    directions = list(Direction) if direction == "both" else [Direction(direction)]
    verdict = worst(*(each.verdict(*directions) for each in compared.values()))
    changes = [(name, change) for name, each in compared.items() for change in each.changes]
    if as_json:
        listed = [_as_json(name, change, directions) for name, change in changes]
        show(write_ascii({"verdict": verdict.value, "direction": direction, "changes": listed}))
    else:
        for name, change in changes:
            for line in _as_lines(name, change, directions):
                show(inert(line))
        endings = {
            "compatible": _PROVED[direction],
            "breaking": "see each document above",
            "unknown": "nothing was proved or refuted; --budget or --max-document-size may help",
        }
        show(f"{verdict}: {endings[verdict]}")
    sys.exit(_STATUS[verdict])


def _kind(change: "Change", directions: list["Direction"]) -> str:
    for verdict in ("breaking", "unknown"):
        if any(change.effects[each].verdict == verdict for each in directions):
            return verdict
    shown = [each for each, effect in change.effects.items() if effect.witness]
    if shown:
        return "addition" if shown == ["forward"] else "narrowing"
    return "note" if change.is_note else "harmless"


def _message(change: "Change") -> str:
    consequences = [
        _REFUSED[direction] if effect.witness else f"not decided: whether {_REFUSED[direction]}"
        for direction, effect in change.effects.items()
        if effect.verdict != "compatible"
    ]
    return "; ".join((change.message, *consequences))


def _as_json(name: str, change: "Change", directions: list["Direction"]) -> dict[str, object]:
    witnesses = (change.effects[each].witness for each in directions)
    return {
        "pointer": change.location.removeprefix("#"),
        "message": _message(change),
        "witness": next(filter(None, witnesses), None),
        "kind": _kind(change, directions),
        "place": change.place,
        "witnesses": {each.value: effect.witness for each, effect in change.effects.items()},
    } | ({"schema": name} if name else {})


def _as_lines(name: str, change: "Change", directions: list["Direction"]) -> Iterator[str]:
    from conformance.reports.text import shortened

    indent = " " * 11
    yield f"{_kind(change, directions):<10} {change.place or '(the document)'}: {_message(change)}"
    yield f"{indent}at {'' if name.startswith('#') else name}{change.location}"
    for direction, effect in change.effects.items():
        if effect.witness:
            side = "OLD" if direction == "backward" else "NEW"
            yield f"{indent}valid under {side} only: {shortened(effect.witness, 2_000)}"
