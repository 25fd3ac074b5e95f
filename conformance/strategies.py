"""Hypothesis strategies for a contract's documents, for use in your own tests."""

import os
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any

from hypothesis import strategies as st

from conformance.case import Case
from conformance.choices import SeededChoices
from conformance.contracts.contract import Contract
from conformance.contracts.load import Named, load_contract
from conformance.errors import InputError
from conformance.generate.cases import Generator
from conformance.generate.search import strategy
from conformance.schema.load import schema_from
from conformance.schema.verdict import Expect

Refs = Mapping[str, str | os.PathLike[str]]

_WARM_UP = 20


def valid(contract: Named, *, refs: Refs | None = None) -> st.SearchStrategy[Case]:
    """Cases that every implementation must accept.

    `contract` is what the command line takes, or a schema itself. `refs` is `--ref`.
    """
    return _cases(contract, refs, Expect.ACCEPT, lambda generator: generator.valid)


def near_misses(contract: Named, *, refs: Refs | None = None) -> st.SearchStrategy[Case]:
    """Cases that every implementation must refuse, each wrong at the one place `pointer`."""
    return _cases(contract, refs, Expect.REJECT, lambda generator: generator.near_miss)


def _cases(
    contract: Named, refs: Refs | None, expect: Expect, maker: Callable[[Generator], Any]
) -> st.SearchStrategy[Case]:
    hopeless = "nothing" if expect is Expect.ACCEPT else "everything"
    generators = [Generator(entry) for entry in _entries(contract, refs or {})]
    usable = [each for each in generators if each.coverage().accepts != hopeless]
    if not usable:
        raise InputError(f"the schema accepts {hopeless}, so there is no document to {expect}")
    # The first draws compile the schema, which Hypothesis would take for a slow strategy.
    for generator, number in product(usable, range(_WARM_UP)):
        maker(generator)(SeededChoices(number))
    return st.one_of([strategy(maker(generator), expect) for generator in usable])


def _entries(contract: Named, refs: Refs) -> Iterator[Contract]:
    paths = {uri: Path(path) for uri, path in refs.items()}
    if isinstance(contract, dict | bool):
        yield Contract("schema", "schema", schema_from(contract, paths))
    else:
        yield from load_contract(os.fspath(contract), paths)
