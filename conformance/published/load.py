"""From a published suite to contracts that run no code of their owner's."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from msgspec import convert, field
from msgspec.structs import replace

from conformance.case import Case, Invariant, Role
from conformance.clusters import by_key
from conformance.contracts.authoring import Rule
from conformance.contracts.canonical_form import CanonicalForm
from conformance.contracts.contract import Contract, Version
from conformance.contracts.definitions import check_globs, is_chosen
from conformance.document.parse import parse
from conformance.document.values import Json
from conformance.document.write import write
from conformance.errors import InputError
from conformance.published.folder import INDEX, VECTORS, digest_of, read_index, read_vectors
from conformance.published.known import KnownRules, known_texts
from conformance.published.schemas import load_copy
from conformance.published.vectors import BY_FUNCTION, case_of
from conformance.schema.load import Schema


class Published(Contract, eq=False, dict=True):
    """One entry point of a published suite."""

    digest: str = ""
    vectors: list[Json] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)  # another spelling is part of its first's case
    gaps: list[tuple[str, Invariant | None, str | None]] = field(default_factory=list)


def load_suite(folder: Path, globs: Sequence[str] = ()) -> list[Contract]:
    index, vectors = read_index(folder), read_vectors(folder)
    if digest_of(vectors) != index["digest"]:
        raise InputError(
            f"{folder / VECTORS} is not the one that {INDEX} describes: export it again"
        )
    entries = {each["entry"]: each for each in index["entries"]}
    own = {alike[0]["entry"]: alike for alike in by_key(vectors, lambda each: each["entry"])}
    for entry in own.keys() - entries.keys():
        raise InputError(f"{folder / INDEX} lacks the entry point {entry}, which has vectors")
    check_globs(globs, entries)
    loader = _Loader(folder, index)
    chosen = [entry for entry in entries if is_chosen(entry, globs)]
    contracts = [loader.contract(entries[entry], own.get(entry, [])) for entry in chosen]
    for contract in contracts if len(chosen) < len(entries) else ():
        contract.gaps.append(("--entry leaves out other entry points of the suite", None, None))
    return list(contracts)


class _Loader:
    def __init__(self, folder: Path, index: Json) -> None:
        self._folder = folder
        self._index = index
        self._whole = cache(lambda described: load_copy(folder, parse(described)))

    def contract(self, described: Json, vectors: list[Json]) -> Published:
        index, entry = self._index, described["entry"]
        rules = [_rule(each) for each in index["requirements"] if entry in each.get("entries", ())]
        roles = {location: Role(role) for location, role in index["roles"].items()}
        gaps = described.get("gaps", ())
        return Published(
            name=index["contract"],
            spec=index["contract"] + entry.removesuffix("#"),
            schema=self._schema(index, entry),
            roles=None if index["infers_roles"] else roles,
            given_roles=roles,
            remarks=tuple(described.get("notes", ())),
            version=index["version"],
            versions=tuple(
                Version(each["name"], self._schema(each, entry), each.get("note", ""))
                for each in described.get("versions", ())
            ),
            rulebook=KnownRules(rules, vectors, has_code=described.get("has_code", False)),
            is_definition=described.get("is_definition", False),
            folder=self._folder,
            canonical=self._form(vectors),
            digest=index["digest"],
            vectors=vectors,
            cases=self._cases(vectors, {rule.id: rule.name for rule in rules}),
            gaps=[
                (
                    g["reason"],
                    Invariant(g["invariant"]) if "invariant" in g else None,
                    g.get("remedy"),
                )
                for g in gaps
            ],
        )

    def _schema(self, described: Json, entry: str) -> Schema:
        files = {name: described[name] for name in ("schema", "refs") if name in described}
        return self._whole(write(files)).at(entry.replace("%", "%25"))

    def _form(self, vectors: list[Json]) -> CanonicalForm:
        if self._index["canonical"].get("profile") == BY_FUNCTION:
            return CanonicalForm(function=known_texts(vectors))
        return convert(self._index["canonical"], CanonicalForm)

    def _cases(self, vectors: list[Json], rules: dict[str, str]) -> list[Case]:
        cases: dict[str, Case] = {}
        for vector in vectors:
            first, requirement = vector.get("same_as"), vector.get("requirement")
            for named, known in ((first, cases), (requirement, rules)):
                if named and named not in known:
                    where = self._folder / VECTORS
                    raise InputError(f"{where}: {vector['id']} names {named}, which is unknown")
            if first:
                spellings = (*cases[first].spellings, vector["text"])
                cases[first] = replace(cases[first], spellings=spellings)
            else:
                cases[vector["id"]] = case_of(vector, rules.get(requirement))
        return list(cases.values())


def _rule(described: Json) -> Rule:
    names = ("name", "source", "hint", "needs_context", "id", "level", "url")
    return Rule(**{name: described[name] for name in names}, check=lambda _: None, binding=True)
