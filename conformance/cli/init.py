"""`conformance init`: start a contract folder from a schema."""

import os
import shlex
import shutil
import sys
from pathlib import Path

import click

from conformance.cli.options import limit_options, ref_option
from conformance.errors import InputError
from conformance.reports.console import show


@click.command("init")
@click.argument("schema")
@click.argument("folder", required=False, type=click.Path(path_type=Path))
@click.option(
    "--adapter",
    "language",
    type=click.Choice(["python", "node"]),
    default="python",
    show_default=True,
    help="The language of the adapter.",
)
@ref_option
@limit_options
def command(schema: str, folder: Path | None, language: str, refs: dict[str, Path]) -> None:
    """Write a contract folder for a schema, with an adapter that runs.

    SCHEMA is a file, and may end in a JSON Pointer. FOLDER is NAME-contract by default.
    Nothing is ever overwritten.
    """
    from conformance.contracts.scaffold import ADAPTERS, plan, write_folder
    from conformance.reports.shell import command_line, program
    from conformance.reports.text import counted, inert
    from conformance.schema.load import split_location

    file = split_location(schema)[0]
    if file == "-" or (os.path.exists(file) and Path(file).is_fifo()):
        raise InputError("init copies its schema, so it takes a file, not standard input or a pipe")
    scaffold = plan(schema, language, refs)
    folder = folder or Path(f"{Path(file).stem.removesuffix('.schema')}-contract")
    write_folder(scaffold.files, folder)

    spec = str(folder) if folder.is_absolute() else f".{os.sep}{folder}"
    adapter = os.path.join(spec, ADAPTERS[language][0])  # noqa: PTH118 (pathlib drops the "./")
    target = shlex.join([sys.executable if language == "python" else "node", adapter])
    lines = [f"wrote {folder / name}" for name in scaffold.files]
    if scaffold.entries != ["#"]:
        lines.append(f"entry points: {', '.join(scaffold.entries)}")
    lines += [
        f"inferred the role {role} at {counted(len(places), 'place')}"
        for role, places in scaffold.roles.items()
    ]
    lines += ["", f"{adapter} calls a stand-in validator until you put your own code in `read`."]
    if language == "python":
        lines.append("The stand-in needs jsonschema and regress, which the Python below has.")
    elif not shutil.which("node"):
        lines.append("It needs Node.js 18 or later, and there is no `node` on PATH.")
    lines += ["", command_line([program(), "run", spec, "--target", f"cmd:{target}"])]
    show("\n".join(map(inert, lines)))
