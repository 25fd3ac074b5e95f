"""`conformance replay`."""

from pathlib import Path
from typing import Any

import click

from conformance.cli.run_options import FOLDER, context_option, target_options, verdict_options
from conformance.cli.running import check, load_contracts, read_context
from conformance.cli.signals import interruptible
from conformance.errors import NoVerdictError


@click.command()
@click.argument("specs", nargs=-1, metavar="[CONTRACT]...")
@click.option("--corpus", type=FOLDER, required=True, metavar="D", help="The recorded cases.")
@target_options
@context_option
@verdict_options
@interruptible()
def command(specs: tuple[str, ...], corpus: Path, context_file: str | None, **given: Any) -> None:
    """Run the recorded cases alone.

    With no CONTRACT, those that the corpus has cases for.
    """
    from conformance.corpus.store import Corpus, belongs_to, built_in_spec

    entries = list(Corpus(corpus).entries.values())
    contracts = load_contracts(specs or sorted(set(map(built_in_spec, entries))), given["refs"])
    recorded = [each for each in contracts if any(belongs_to(entry, each) for entry in entries)]
    if not entries:
        raise NoVerdictError(f"the corpus {corpus} holds no case")
    for contract in contracts:
        if all(each.name != contract.name for each in recorded):
            raise NoVerdictError(f"the corpus {corpus} holds no case for {contract.spec}")
    context, flags = read_context(context_file, recorded)
    flags += ["--corpus", str(corpus)]
    check(recorded, given, flags, corpus=corpus, replay=True, context=context)
