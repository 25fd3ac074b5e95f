"""Write docs/reference/commands.md and schemas/settings.schema.json from the options."""

import inspect
import json
import math
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

import click

from conformance.cli.group import cli
from conformance.cli.options import SHOWS_ALL
from conformance.config import OPTIONS
from conformance.config.files import COMMANDS
from conformance.config.flags import COUNT, Bounds, Option
from conformance.limits import Limits

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "reference" / "commands.md"
SETTINGS = ROOT / "schemas" / "settings.schema.json"
FEWEST_SHARED = 5  # fewer flags than this are repeated under each command that takes them
PREAMBLE = """\
# Commands

<!-- `python scripts/commands.py` writes this page from the help of each command. -->

This page has the text of `conformance COMMAND --help-all` for every command. A default stands in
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
    context.meta[SHOWS_ALL] = True
    records = (each.get_help_record(context) for each in context.command.params)
    ranges = "  ["  # click adds each range of numbers, in a notation of its own
    return [
        (spelling, text.partition(ranges)[0])
        for spelling, text in filter(None, records)
        if spelling.startswith("-") and spelling != "--help-all"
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


def bounded(bounds: Bounds | None) -> dict[str, object]:
    if bounds is None:
        return {}
    lower = "exclusiveMinimum" if bounds.is_above else "minimum"
    upper = {"maximum": bounds.most} if bounds.most < math.inf else {}
    return {lower: 0 if bounds.or_zero else bounds.least, **upper}


def setting(option: Option) -> dict[str, object]:
    if option.is_list:
        return {"$ref": "#/$defs/strings"}
    if option.choices:
        return {"enum": option.choices}
    if option.name == "ref":
        return {"type": "object", "additionalProperties": {"type": "string"}}
    text = ["string", "integer"] if option.flag.metavar == "LIST" else "string"
    kinds = {bool: "boolean", int: "integer", float: "number", str: text}
    return {"type": kinds[option.scalar], **bounded(option.flag.range)}


def render_settings() -> str:
    """One key a line."""
    keys = {
        "format": {"const": 1, "description": "1 if it is left out."},
        "contracts": {"$ref": "#/$defs/strings"},
        **{
            name: setting(each) | {"description": each.flag.help}
            for name, each in OPTIONS.items()
            if each.flag.is_setting
        },
        **{each.name: {"type": "integer", **bounded(COUNT)} for each in fields(Limits)},
        **{name: {"$ref": "#", "description": f"For `{name}` alone."} for name in COMMANDS},
    }
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$comment": "`python scripts/commands.py` writes this file.",
        "title": "Conformance settings",
        "description": "conformance.toml, or [tool.conformance] in pyproject.toml. Each key is the "
        "default of the flag of that name. Paths are relative to the file.",
        "type": "object",
        "additionalProperties": False,
        "$defs": {"strings": {"type": ["string", "array"], "items": {"type": "string"}}},
    }
    head = "".join(f'  "{key}": {json.dumps(value)},\n' for key, value in schema.items())
    lines = (f'    "{key.replace("_", "-")}": {json.dumps(value)}' for key, value in keys.items())
    return "{\n" + head + '  "properties": {\n' + ",\n".join(lines) + "\n  }\n}\n"


if __name__ == "__main__":
    PAGE.write_text(render(), "utf-8")
    SETTINGS.write_text(render_settings(), "utf-8")
