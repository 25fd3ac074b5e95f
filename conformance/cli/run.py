"""`conformance run`."""

from pathlib import Path
from typing import Any

import click

from conformance.cli.http import surface_options
from conformance.cli.run_options import FOLDER, context_option, target_options, verdict_options
from conformance.cli.running import check, load_contracts, new_seed, read_context
from conformance.cli.signals import interruptible
from conformance.shipped import CORPORA

DEFAULT_EXAMPLES = 300


@click.command()
@click.argument("specs", nargs=-1, metavar="[CONTRACT]...")
@target_options
@click.option("--seed", type=int, metavar="N", help="For the random cases. By default, a new one.")
@click.option(
    "--examples",
    type=click.IntRange(min=0),
    default=DEFAULT_EXAMPLES,
    metavar="N",
    help=f"Random cases for each entry point ({DEFAULT_EXAMPLES}); 0 turns them off.",
)
@click.option(
    "--corpus",
    type=FOLDER,
    metavar="D",
    help="Recorded cases to run first. By default the shipped ones, or corpora with --record.",
)
@click.option("--record/--no-record", help="Add each shrunk failure to the corpus.")
@context_option
@surface_options
@verdict_options
@interruptible()
def command(
    specs: tuple[str, ...],
    seed: int | None,
    examples: int,
    corpus: Path | None,
    record: bool,
    context_file: str | None,
    **given: Any,
) -> None:
    """Check a target: recorded cases, the sweep, then random cases.

    With no CONTRACT, all the built-in ones.
    """
    from conformance.contracts.load import BUILT_IN

    contracts = load_contracts(specs or BUILT_IN, given["refs"])
    context, flags = read_context(context_file, contracts)
    is_as_shipped = context is None and not given["pins"]
    if corpus or record:
        corpus = corpus or Path("corpora")
        flags += ["--corpus", str(corpus)]
    elif is_as_shipped and all(spec.partition("#")[0] in BUILT_IN for spec in specs):
        corpus = CORPORA if CORPORA.is_dir() else None
    check(
        contracts,
        given,
        flags,
        seed=new_seed(seed),
        examples=examples,
        corpus=corpus,
        record=record,
        context=context,
    )
