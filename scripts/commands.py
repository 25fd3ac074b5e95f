"""Write docs/reference/commands.md from the command line's own help."""

import inspect
from collections.abc import Iterator
from pathlib import Path

import click

from conformance.cli.group import cli

PAGE = Path(__file__).resolve().parents[1] / "docs" / "reference" / "commands.md"
FEWEST_SHARED = 5  # fewer flags than this are repeated under each command that takes them
PREAMBLE = """\
# Commands

<!-- `python scripts/commands.py` writes this page from the help of each command. -->

This page has the text of `conformance COMMAND --help` for every command. A default stands in
parentheses. The large sets of flags that commands share are described once, at the end.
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


def table(flags: list[tuple[str, str]]) -> str:
    rows = [("Flag", "Meaning"), ("---", "---"), *((f"`{a}`", escaped(b)) for a, b in flags)]
    return "\n".join("| " + " | ".join(c.replace("|", "\\|") for c in row) + " |" for row in rows)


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
    groups: dict[tuple[str, ...], list[tuple[str, str]]] = {}
    for flag, names in takers.items():
        groups.setdefault(tuple(names), []).append(flag)
    shared = [names for names in groups if names[1:] and len(groups[names]) >= FEWEST_SHARED]
    shared.sort(key=lambda names: -len(groups[names]))
    titles = {names: f"Flags of {named(names, list(found))}" for names in shared}
    blocks = [PREAMBLE]
    for name, context in found.items():
        usage = " ".join(context.command.collect_usage_pieces(context))
        blocks += [f"## {name}", f"```console\nconformance {name} {usage}\n```"]
        blocks.append(escaped(inspect.cleandoc(context.command.help)))
        if own := [flag for flag in flags(context) if tuple(takers[flag]) not in titles]:
            blocks.append(table(own))
        if links := [link(title) for names, title in titles.items() if name in names]:
            blocks += ["It also takes these:", "\n".join(links)]
    for names, title in titles.items():
        blocks += [f"## {title}", table(groups[names])]
    return "\n\n".join(blocks) + "\n"


def named(some: tuple[str, ...], every: list[str]) -> str:
    others = [name for name in every if name not in some]
    start, (*first, last) = ("every command but ", others) if len(others) < 4 else ("", some)
    return start + (f"{', '.join(first)} and {last}" if first else last)


def link(title: str) -> str:
    return f"- [{title}](#{title.lower().replace(',', '').replace(' ', '-')})"


if __name__ == "__main__":
    PAGE.write_text(render(), "utf-8")
