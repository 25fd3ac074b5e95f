"""Comparing what a user names: two schemas, two contracts, or two folders of schemas."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from conformance.contracts.load import BUILT_IN, load_contract
from conformance.contracts.manifest import FILE_NAME
from conformance.diff.compare import Comparison, Effect, Verdict, change_of, compare
from conformance.document.write import write
from conformance.errors import InputError
from conformance.schema.load import Schema
from conformance.solve.search import Miss, found
from conformance.solve.solver import Solver
from conformance.solve.translate import Translator

_SUFFIXES = (".json", ".yaml", ".yml")


def compare_named(
    old: str, new: str, refs: Mapping[str, Path], budget: float
) -> dict[str, Comparison]:
    """A comparison for each file or entry point. Its name is empty if it is the only one."""
    if _is_plain_folder(old) != _is_plain_folder(new):
        folder, other = (old, new) if _is_plain_folder(old) else (new, old)
        raise InputError(f"{folder} is a folder of schemas, but {other} is not")
    olds, news = dict(_schemas(old, refs)), dict(_schemas(new, refs))
    if not _is_plain_folder(old) and len(olds) == len(news) == 1:
        (before,), (after,) = olds.values(), news.values()
        return {"": compare(before, after, budget)}
    if not _is_plain_folder(old) and "#" in olds | news:  # a contract, and its bare schema file
        olds, news = _at_entries(olds, news), _at_entries(news, olds)
    return {
        name: compare(olds[name], news[name], budget)
        if name in olds and name in news
        else _one_sided(olds.get(name) or news[name], is_new=name in news)
        for name in olds | news
    }


def _is_plain_folder(spec: str) -> bool:
    is_folder = spec not in BUILT_IN and os.path.isdir(spec)
    return is_folder and not Path(spec, FILE_NAME).exists()


def _schemas(spec: str, refs: Mapping[str, Path]) -> Iterator[tuple[str, Schema]]:
    if not _is_plain_folder(spec):
        yield from ((contract.entry, contract.schema) for contract in load_contract(spec, refs))
        return
    names = sorted(
        path.relative_to(spec)
        for path in Path(spec).rglob("*")
        if path.suffix.lower() in _SUFFIXES and path.is_file()
    )
    names = [name for name in names if not any(part.startswith(".") for part in name.parts)]
    if not names:
        raise InputError(f"the folder {spec} holds no .json or .yaml file")
    for name in names:
        yield name.as_posix(), load_contract(str(spec / name), refs)[0].schema


def _at_entries(schemas: dict[str, Schema], others: dict[str, Schema]) -> dict[str, Schema]:
    if list(schemas) != ["#"]:
        return schemas
    return {entry: schemas["#"].at(entry) for entry in others}


def _one_sided(schema: Schema, is_new: bool) -> Comparison:
    """Where there is no schema, no document is accepted."""
    document = Solver(formats=False).solve(Translator().formula(schema.root))
    if found(document):
        effect = Effect(Verdict.BREAKING, write(document))
    else:
        effect = Effect(Verdict.COMPATIBLE if document is Miss.EMPTY else Verdict.UNKNOWN)
    if is_new:
        return Comparison((change_of("#", "this schema is new", forward=effect),))
    return Comparison((change_of("#", "this schema was removed", backward=effect),))
