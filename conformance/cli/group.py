"""The commands as one click group. A command's module imports its machinery only when it runs."""

import importlib

import click

from conformance.cli import COMMANDS, HELP_FLAGS, overview
from conformance.errors import InputError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            command: click.Command = importlib.import_module(f"conformance.cli.{cmd_name}").command
            return command
        if ctx.resilient_parsing or cmd_name.startswith("-"):
            return None
        from conformance.phrases import suggestion

        advice = suggestion(cmd_name, COMMANDS) or f"; they are {', '.join(COMMANDS)}"
        raise InputError(f"there is no command {cmd_name!r}{advice}")

    def get_help(self, ctx: click.Context) -> str:
        return overview()


@click.group(cls=_Commands, context_settings={"help_option_names": list(HELP_FLAGS)})
@click.version_option(package_name="schema-conformance")
def cli() -> None:
    pass
