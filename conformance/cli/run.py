"""`conformance run`."""

import os
from pathlib import Path
from typing import Any

import click

from conformance.cli.running import (
    FOLDER,
    check,
    interruptible,
    load_contracts,
    target_options,
    verdict_options,
)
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
@click.option("--record", is_flag=True, help="Add each shrunk failure to the corpus.")
@click.option(
    "--context",
    "context_file",
    metavar="FILE",
    help="Fit the cases to this context, rather than making up contexts.",
)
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
    from conformance.document.files import read_document

    contracts = load_contracts(specs or BUILT_IN, given["refs"])
    flags, context = [], None
    if context_file:
        context = read_document(context_file)
        for contract in contracts:
            contract.check_context(context, context_file)
        flags += ["--context", context_file]
    if corpus or record:
        corpus = corpus or Path("corpora")
        flags += ["--corpus", str(corpus)]
    elif context is None and all(spec.partition("#")[0] in BUILT_IN for spec in specs):
        corpus = CORPORA if CORPORA.is_dir() else None
    check(
        contracts,
        given,
        flags,
        seed=int.from_bytes(os.urandom(3)) if seed is None else seed,
        examples=examples,
        corpus=corpus,
        record=record,
        context=context,
    )
