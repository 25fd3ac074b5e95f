"""Write the reference page of cause codes from the catalogue."""

from pathlib import Path

from conformance.codes import CODES, Harm

PAGE = Path(__file__).resolve().parents[1] / "docs" / "reference" / "cause-codes.md"
_INTRODUCTION = """\
# Cause codes

<!-- Written by scripts/cause_codes.py from conformance/codes.py. -->

Every cause and every finding has one of these codes. A code never changes its name, whereas the
wording of a message may, so use codes in [waivers](../how-to/waivers.md) and in programs that
read `report.json`. Reports list causes in the order of this page, which goes by harm, and put
waived causes last.

A *habit* is a mistake of the target's parser, validator or writer, and is one cause wherever it
shows. A *slip* is a mistake at one place, so a target may have several causes with its code.
[How it works](../concepts/how-it-works.md#causes) explains how they are told apart.

An invariant from [another package](../how-to/plugins.md) may bring codes of its own. They count as
habits, and are listed after all of these."""


def render() -> str:
    blocks = [_INTRODUCTION]
    for harm in Harm:
        rows = [
            f"| `{code.name}` | {code.meaning[0].upper()}{code.meaning[1:]} "
            f"| {'Slip' if code.is_local else 'Habit'} |"
            for code in CODES.values()
            if code.harm is harm
        ]
        table = "\n".join(["| Code | Meaning | Kind |", "|---|---|---|", *rows])
        blocks += [f"## {harm.meaning}", table]
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render(), "utf-8")
