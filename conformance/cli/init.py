"""`conformance init`: start a contract folder from a schema."""

import os
import shlex
import shutil
from pathlib import Path
from typing import Any

import click

from conformance import limits
from conformance.cli.options import flags_of, keywords_of
from conformance.config.keywords import configure
from conformance.errors import InputError
from conformance.reports.console import show

_LISTED_ENTRIES = 8


@click.command("init")
@click.argument("schema")
@click.argument("folder", required=False, type=click.Path(path_type=Path))
@click.option(
    "--adapter",
    "language",
    type=click.Choice(["python", "node", "go", "java", "rust"]),
    default="python",
    show_default=True,
    help="The language of the adapter.",
)
@flags_of("init")
def command(schema: str, folder: Path | None, language: str, **flags: Any) -> None:
    """Write a contract folder for a schema, with an adapter to fill in.

    SCHEMA is a file, and may end in a JSON Pointer. FOLDER is NAME-contract by default.
    Nothing is ever overwritten.
    """
    from conformance.contracts.scaffold import plan, write_folder
    from conformance.contracts.scaffold.languages import LANGUAGES
    from conformance.phrases import first_few
    from conformance.reports.shell import command_line, program
    from conformance.reports.text import counted, inert
    from conformance.schema.load import split_location

    file = split_location(schema)[0]
    if file == "-" or (os.path.exists(file) and Path(file).is_fifo()):
        raise InputError("init copies its schema, so it takes a file, not standard input or a pipe")
    config = configure("init", keywords_of(flags))
    with limits.applied(config.limits):
        scaffold = plan(schema, language, config.ref, config.entry, config.role)
    folder = folder or Path(f"{Path(file).stem.removesuffix('.schema')}-contract")
    write_folder(scaffold.files, folder)

    spec = str(folder) if folder.is_absolute() else f".{os.sep}{folder}"
    chosen, prefix = LANGUAGES[language], spec + os.sep
    run = chosen.run(prefix)
    build = chosen.build(prefix) if chosen.build else None
    lines = [f"wrote {folder / name}" for name in scaffold.files]
    if scaffold.entries != ["#"]:
        lines.append(f"entry points: {first_few(scaffold.entries, _LISTED_ENTRIES)}")
    lines += [
        f"wrote the role {role} at {counted(len(places), 'place')}"
        for role, places in scaffold.roles.items()
    ]
    lines += ["", chosen.advice.format(file=prefix + next(iter(chosen.files))), chosen.needs]
    if not shutil.which(tool := (build or run)[0]):
        lines.append(f"There is no `{tool}` on PATH.")
    lines += ["", *([command_line(build)] if build else [])]
    lines.append(command_line([program(), "run", spec, "--target", f"cmd:{shlex.join(run)}"]))
    show("\n".join(map(inert, lines)))
