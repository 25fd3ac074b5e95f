"""The `conformance` command. Its `--help` does without click, which is slow to import."""

import sys

# Each is the `command` of the module of that name.
COMMANDS = {
    "run": "Check a target: recorded cases, the sweep, then random cases.",
    "replay": "Run the recorded cases alone.",
    "merge": "Give the report of a whole run from those of its shards.",
    "init": "Write a contract folder for a schema, with an adapter that runs.",
    "corpus": "Look after a regression corpus.",
    "generate": "Print valid and near-miss documents as JSON Lines.",
    "validate": "Judge documents by a contract's schema and rules.",
    "canonical": "Print the canonical bytes of a document.",
    "diff": "Prove that a schema change only adds, or show what it breaks.",
    "audit": "Show where a schema fails to keep its own promises.",
    "fuzz": "Fuzz a live endpoint, or a whole API.",
    "serve": "Serve the reference implementations on 127.0.0.1.",
    "openapi": "Print a contract as an OpenAPI document.",
}
HELP_FLAGS = ("-h", "--help")

_OVERVIEW = """\
Usage: conformance [OPTIONS] COMMAND [ARGS]...

  Check implementations against a JSON Schema contract.

Options:
  --version   Show the version and exit.
  -h, --help  Show this message and exit. Each command has its own.

Commands:
"""


def overview() -> str:
    return _OVERVIEW + "\n".join(f"  {name:<10} {summary}" for name, summary in COMMANDS.items())


def main() -> None:
    arguments = sys.argv[1:]
    if len(arguments) == 1 and arguments[0] in HELP_FLAGS and _printed(overview()):
        return
    from conformance.cli.ending import prepare_process, status_of

    prepare_process()
    sys.exit(status_of(arguments))


def _printed(text: str) -> bool:
    try:
        print(text, flush=True)
    except OSError:  # the long way round says why
        return False
    return True
