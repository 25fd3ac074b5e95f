"""Write docs/reference/commands.md from the command line's own help."""

import inspect
from collections.abc import Iterator
from pathlib import Path

import click

from conformance.cli.group import cli

PAGE = Path(__file__).resolve().parents[1] / "docs" / "reference" / "commands.md"
PREAMBLE = """\
# Commands

<!-- `python scripts/commands.py` writes this page from the help of each command. -->

This page has the text of `conformance COMMAND --help` for every command. A default stands in
parentheses. A flag that several commands take is described once, under
[shared flags](#shared-flags).
[Reports](reports.md#statuses) explains the exit statuses."""


def commands(group: click.Group, parent: click.Context) -> Iterator[click.Context]:
    for name in group.list_commands(parent):
        context = click.Context(group.get_command(parent, name), parent, name)
        if isinstance(context.command, click.Group):
            yield from commands(context.command, context)
        else:
            yield context


def flags(context: click.Context) -> list[tuple[str, str]]:
    records = (each.get_help_record(context) for each in context.command.params)
    ranges = "  ["  # click adds each range of numbers, in a notation of its own
    return [
        (spelling, text.partition(ranges)[0])
        for spelling, text in filter(None, records)
        if spelling.startswith("-")
    ]


def table(heads: list[str], rows: list[list[str]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join("| " + " | ".join(c.replace("|", "\\|") for c in row) + " |" for row in lines)


def escaped(text: str) -> str:
    return text.replace("*", "\\*").replace("<", "\\<").replace("$", "\\$").replace("\b\n", "")


def render() -> str:
    found = {
        context.command_path.removeprefix("conformance "): context
        for context in commands(cli, click.Context(cli, info_name="conformance"))
    }
    takers: dict[tuple[str, str], list[str]] = {}
    for name, context in found.items():
        for flag in flags(context):
            takers.setdefault(flag, []).append(name)
    blocks = [PREAMBLE]
    for name, context in found.items():
        usage = " ".join(context.command.collect_usage_pieces(context))
        blocks += [f"## {name}", f"```console\nconformance {name} {usage}\n```"]
        blocks.append(escaped(inspect.cleandoc(context.command.help)))
        if own := [flag for flag in flags(context) if takers[flag] == [name]]:
            blocks.append(table(["Flag", "Meaning"], [[f"`{a}`", escaped(b)] for a, b in own]))
    shared = [
        [f"`{spelling}`", named(names, list(found)), escaped(text)]
        for (spelling, text), names in takers.items()
        if len(names) > 1
    ]
    return (
        "\n\n".join([*blocks, "## Shared flags", table(["Flag", "For", "Meaning"], shared)]) + "\n"
    )


def named(some: list[str], every: list[str]) -> str:
    others = [name for name in every if name not in some]
    if len(others) < len(some):
        return "all but " + ", ".join(others) if others else "all"
    return ", ".join(some)


if __name__ == "__main__":
    PAGE.write_text(render(), "utf-8")
