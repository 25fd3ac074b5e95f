"""The `conformance` command. A command's module imports its machinery only when it runs."""

import importlib
import sys

import click

from conformance.errors import ConformanceError

# Each is the `command` of the module of that name.
COMMANDS = (
    "run",
    "replay",
    "init",
    "corpus",
    "generate",
    "validate",
    "canonical",
    "diff",
    "audit",
    "fuzz",
    "serve",
    "openapi",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"conformance.cli.{cmd_name}").command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="schema-conformance")
def cli() -> None:
    """Check implementations against a JSON Schema contract."""


def main() -> None:
    try:
        cli(prog_name="conformance")
    except ConformanceError as error:
        click.echo(f"conformance: {error}", err=True)
        sys.exit(error.status)
