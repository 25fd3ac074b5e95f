"""The commands as one click group. A command's module is imported only when it is called."""

import importlib

import click

from conformance.errors import InputError

# The module of each, and its line in the help. There it is `command`, or has its own name.
COMMANDS = {
    "run": ("checking", "Check a target: recorded cases, the sweep, then random cases."),
    "replay": ("checking", "Run the recorded cases alone."),
    "merge": ("checking", "Give the report of a whole run from those of its shards."),
    "export": ("publishing", "Write a contract's cases as a suite that any language can run."),
    "matrix": ("publishing", "Put separate runs side by side, by requirement, with badges."),
    "init": ("init", "Write a contract folder for a schema, with an adapter to fill in."),
    "corpus": ("corpus", "Look after a regression corpus."),
    "generate": ("generate", "Print valid and near-miss documents as JSON Lines."),
    "validate": ("validate", "Judge documents by a contract's schema and rules."),
    "canonical": ("canonical", "Print the canonical bytes of a document."),
    "diff": ("diff", "Prove that a schema change only adds, or show what it breaks."),
    "history": ("history", "Compare a schema with every earlier release."),
    "audit": ("audit", "Show where a schema fails to keep its own promises."),
    "fuzz": ("checking", "Fuzz a live endpoint, or a whole API."),
    "serve": ("serve", "Serve the reference implementations on 127.0.0.1."),
    "openapi": ("openapi", "Print a contract as an OpenAPI document."),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            module = vars(importlib.import_module(f"conformance.cli.{COMMANDS[cmd_name][0]}"))
            command: click.Command = module.get("command") or module[cmd_name]
            return command
        if ctx.resilient_parsing or cmd_name.startswith("-"):
            return None
        from conformance.phrases import suggestion

        advice = suggestion(cmd_name, COMMANDS) or f"; they are {', '.join(COMMANDS)}"
        raise InputError(f"there is no command {cmd_name!r}{advice}")

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """From the table, since click would import every command for its first sentence."""
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="schema-conformance")
def cli() -> None:
    """Check implementations against a JSON Schema contract."""
