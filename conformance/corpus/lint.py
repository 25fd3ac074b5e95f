"""What is wrong with the files of a corpus."""

from collections.abc import Callable, Iterator
from pathlib import Path

from conformance.contracts.contract import Contract
from conformance.corpus.entry import fingerprint
from conformance.corpus.stale import why_stale
from conformance.corpus.store import Corpus, read_entry
from conformance.document.values import Json
from conformance.errors import InputError


def flaws(corpus: Corpus, contract_of: Callable[[Json], Contract]) -> Iterator[str]:
    """`contract_of` gives the contract of an entry, or raises `InputError`."""
    ids: dict[tuple[str, ...], Path] = {}
    requests: dict[str, Path] = {}
    for path in corpus.files():
        try:
            entry = read_entry(path)
        except InputError as error:
            yield str(error)
            continue
        same_id = ids.setdefault((entry["contract"], entry["entry"], entry["id"]), path)
        same_case = requests.setdefault(fingerprint(entry), path)
        if same_id != path:
            yield f"{path} has the same id as {same_id}"
        elif same_case != path:
            yield f"{path} is the same case as {same_case}"
        if why := why_stale(entry, contract_of(entry)):
            yield f"{path} is stale: {why}"
