"""`conformance corpus`."""

import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from conformance.cli.options import entry_option, help_all, limit_options, ref_option
from conformance.errors import ExitStatus, InputError, NoVerdictError

if TYPE_CHECKING:
    from conformance.contracts.contract import Contract

_folder_option = click.option(
    "--corpus",
    "folder",
    type=click.Path(path_type=Path),
    default="corpora",
    metavar="D",
    help="The folder (corpora).",
)


@click.group()
@help_all(hidden=True)
def command() -> None:
    """Look after a regression corpus."""


@command.command()
@click.argument("specs", nargs=-1, metavar="[CONTRACT]...")
@_folder_option
@ref_option
@limit_options
def lint(specs: tuple[str, ...], folder: Path, refs: dict[str, Path]) -> None:
    """Name the cases that are malformed, repeated, or stale after a change of the contract.

    Name each CONTRACT of the corpus that is not built in.
    """
    from conformance.contracts.load import load_contracts
    from conformance.corpus.lint import flaws
    from conformance.corpus.store import Corpus, belongs_to, built_in_spec
    from conformance.reports.console import show
    from conformance.reports.text import counted, inert

    corpus = Corpus(folder)
    named = load_contracts(specs, refs)
    built_in = cache(lambda spec: load_contracts([spec], refs)[0])

    def contract_of(entry: Any) -> "Contract":
        found = next((each for each in named if belongs_to(entry, each)), None)
        return found or built_in(built_in_spec(entry))

    cases = len(corpus.files())
    if not cases:
        raise NoVerdictError(f"the corpus {folder} holds no case")
    found = list(flaws(corpus, contract_of))
    show(
        "\n".join([*map(inert, found), f"{counted(cases, 'case')}, {counted(len(found), 'flaw')}"])
    )
    sys.exit(ExitStatus.VIOLATION if found else ExitStatus.HOLDS)


@command.command()
@click.argument("spec", metavar="CONTRACT")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@_folder_option
@click.option("--context", "context_file", metavar="FILE", help="The context of the documents.")
@click.option(
    "--expect",
    type=click.Choice(["accept", "reject", "either"]),
    help="Add nothing unless the contract says this of each document.",
)
@entry_option
@ref_option
@limit_options
def add(
    spec: str,
    files: tuple[str, ...],
    folder: Path,
    context_file: str | None,
    expect: str | None,
    entry: tuple[str, ...],
    refs: dict[str, Path],
) -> None:
    """Add your own documents, each with the answer that the contract gives it.

    Each line of a .jsonl or .ndjson file is a document.
    """
    from conformance.contracts.load import load_contracts
    from conformance.corpus.documents import case_from, documents_in
    from conformance.corpus.entry import entry_of
    from conformance.corpus.store import Corpus
    from conformance.document.files import read_data
    from conformance.reports.console import show
    from conformance.reports.text import inert

    contract, *others = load_contracts([spec], refs, entries=entry)
    if others:
        raise InputError(f"{spec} has several entry points; name one, such as {contract.spec}")
    context = None
    if context_file is not None:
        context = read_data(context_file)
        contract.check_context(context, context_file)
    entries = []
    for file, name, text in (document for each in files for document in documents_in(each)):
        case = case_from(contract, name, text, context)
        if expect and case.expect != expect:
            raise InputError(f"{file}: the contract says {case.expect}, not {expect}")
        entries.append((file, entry_of(case, contract, case.invariant)))
    corpus = Corpus(folder, create=True)
    for file, recorded in entries:
        path = corpus.add(recorded)
        outcome = f"added as {path}" if path else "already there"
        show(inert(f"{file}: {recorded['expect']}, {outcome}"))
