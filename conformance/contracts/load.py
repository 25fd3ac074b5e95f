"""From what a user calls a contract to its entry points."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeAlias

from msgspec import convert

from conformance.case import Role
from conformance.contracts.canonical_form import CanonicalForm
from conformance.contracts.contract import Contract, Version
from conformance.contracts.declarations import location_of
from conformance.contracts.definitions import check_globs, defined_in, definitions_of, is_chosen
from conformance.contracts.layout import Layout
from conformance.contracts.manifest import FILE_NAME, read_manifest
from conformance.contracts.modules import import_function, import_rules
from conformance.contracts.rules import Rulebook
from conformance.document.pointer import names_in
from conformance.document.values import Json
from conformance.errors import InputError, LimitError
from conformance.phrases import suggestion
from conformance.schema.load import Schema, load_schema, schema_from
from conformance.schema.locate import given_file
from conformance.shipped import SCHEMAS

BUILT_IN = ("verid", "loyumi", "velox", "wazuh")

Named: TypeAlias = str | os.PathLike[str] | dict[str, Any] | bool  # the last two are a schema
_UNNAMED = "schema"
_NO_REFS: Mapping[str, Path] = MappingProxyType({})


def load_contracts(
    specs: Iterable[Named],
    refs: Mapping[str, Path] = _NO_REFS,
    *,
    entries: Sequence[str] = (),
    tolerant: bool = False,
    runs_code: bool = True,
) -> list[Contract]:
    """The entry points of several contracts, each once.

    `entries` are globs that choose among them by name. Each must match in some contract, and
    what none matches is not even built. Without `runs_code`, no module that a manifest names
    is imported, so the contracts have no rules.
    """
    sources = [_open(spec, refs, tolerant, runs_code, by_name=bool(entries)) for spec in specs]
    check_globs(entries, (entry for source in sources for entry in source.entries))
    loaded = (
        source.contract(entry)
        for source in sources
        for entry in source.entries
        if is_chosen(entry, entries)
    )
    return list({contract.spec: contract for contract in loaded}.values())


def load_contract(
    spec: Named,
    refs: Mapping[str, Path] = _NO_REFS,
    *,
    entries: Sequence[str] = (),
    tolerant: bool = False,
    runs_code: bool = True,
) -> list[Contract]:
    """One `Contract` for each entry point of a built-in name, a folder or a schema file.

    Those of a file of definitions are its definitions; `FILE#` names its root instead.
    """
    return load_contracts([spec], refs, entries=entries, tolerant=tolerant, runs_code=runs_code)


def _open(
    spec: Named, refs: Mapping[str, Path], tolerant: bool, runs_code: bool, *, by_name: bool
) -> "_File | _Folder":
    if isinstance(spec, dict | bool):
        return _File(_UNNAMED, schema_from(spec, refs), by_name)
    if not isinstance(spec, str | os.PathLike):
        raise InputError(f"a contract is a name, a path or a schema, not {spec!r}")
    spec = os.fspath(spec)
    location, entry = split_spec(spec)
    path = SCHEMAS / location if location in BUILT_IN else Path(location)
    if os.path.isdir(path) and location:
        if not (path / FILE_NAME).exists():
            raise InputError(f"the folder {location} holds no {FILE_NAME}")
        return _Folder(path / FILE_NAME, location, entry, refs, tolerant, runs_code)
    if path.name.lower().endswith((".toml", ".toml.txt")):
        return _Folder(path, location, entry, refs, tolerant, runs_code)
    if location != "-" and not path.suffix and len(path.parts) < 2 and not _exists(location):
        advice = suggestion(location, BUILT_IN) or f"; the built-in ones are {', '.join(BUILT_IN)}"
        raise InputError(f"unknown contract {location!r}: there is no such file or folder{advice}")
    return _File(spec, load_schema(spec, refs, tolerant=tolerant), by_name)


def _exists(location: str) -> bool:
    return os.path.exists(location)


def split_spec(spec: str) -> tuple[str, str | None]:
    """The location and the entry point. A path may itself hold a `#`."""
    if "#" not in spec or _exists(spec):
        return spec, None
    marks = [index for index, character in enumerate(spec) if character == "#"]
    cut = next((index for index in reversed(marks) if _exists(spec[:index])), marks[0])
    return spec[:cut], spec[cut:]


def _fragment(entry: str) -> str:
    """An entry point as a user writes it, where `%` begins an escape."""
    return entry.replace("%", "%25")


class _File:
    """A schema with no manifest. Any definition of it can be chosen `by_name`."""

    def __init__(self, spec: str, schema: Schema, by_name: bool) -> None:
        location, entry = split_spec(spec)
        self._name = Path(location).stem.removesuffix(".schema")
        self._spec = spec
        self._schema = schema
        defined = defined_in if by_name else definitions_of
        self.entries = (defined(schema) if entry is None else []) or [schema.entry]

    def contract(self, entry: str) -> Contract:
        if entry == self._schema.entry:
            return Contract(self._name, self._spec, self._schema)
        fragment = _fragment(entry)
        return Contract(
            self._name, self._spec + fragment, self._schema.at(fragment), is_definition=True
        )


class _Folder:
    """A manifest, with the files that it names. `entry` is the one that the user named, if any."""

    def __init__(
        self,
        path: Path,
        location: str,
        entry: str | None,
        refs: Mapping[str, Path],
        tolerant: bool,
        runs_code: bool,
    ) -> None:
        self.path = path
        self.tolerant = tolerant
        self.runs_code = runs_code
        self.location = location
        self.manifest = read_manifest(path)
        declared = {
            **{each["uri"]: each["file"] for each in self.manifest.get("stand_ins", [])},
            **self.manifest.get("refs", {}),
        }
        overridden = {uri: file for uri in declared if (file := _given_for(uri, refs))}
        self.refs = (
            {uri: path.parent / file for uri, file in declared.items()} | {**refs} | overridden
        )
        self.stand_ins = [
            s for s in self.manifest.get("stand_ins", []) if s["uri"] not in overridden
        ]
        written = self.manifest.get("entries", [])
        self.first = self._schema(self.manifest["schema"], *written[:1])
        self._definitions = [] if written else definitions_of(self.first)
        written = written or list(map(_fragment, self._definitions)) or ["#"]
        self.declared = {each: self.first.at(each) for each in written}
        offered = [self.first.at(entry)] if entry else self.declared.values()
        self.entries = {schema.entry: schema for schema in offered}
        self.roles = self._roles()
        self._canonical = self._canonical_form()
        self._as_written = {its.entry: name for name, its in reversed(self.declared.items())}

    def _declared(self, schema: Schema) -> str | None:
        """The entry point as the manifest spells it."""
        return self._as_written.get(schema.entry)

    def contract(self, entry: str) -> Contract:
        schema = self.entries[entry]
        context = self.manifest.get("context_schema")
        is_the_only = len(self.declared) == 1 and self._declared(schema)
        contract = Contract(
            name=self.manifest.get("name", self.path.resolve().parent.name),
            spec=self.location + ("" if is_the_only else _fragment(entry)),
            schema=schema,
            roles=self.roles,
            remarks=self._remarks(schema),
            stand_ins=self._stand_ins_used(schema),
            version=self.manifest.get("version"),
            versions=self._versions(schema.entry),
            context_schema=self._schema(context) if context else None,
            is_definition=bool(self._definitions),
            audit=self.manifest.get("audit", {}),
            reference=self.manifest.get("reference"),
            phases=tuple(self.manifest.get("phases", ())),
            folder=self.path.parent,
            canonical=self._canonical,
        )
        if (name := self._rules_module(self._declared(schema))) and self.runs_code:
            members = vars(import_rules(name, self.path.parent))
            contract.rulebook = Rulebook(
                members, name, lambda doc: contract.oracle.is_valid(doc), contract.layout
            )
        return contract

    def _schema(self, file: str, entry: str = "#") -> Schema:
        path = str(self.path.parent / file)
        if not _exists(path):
            raise InputError(f"{self.path} names {path}, which does not exist")
        return load_schema(path + entry.removesuffix("#"), self.refs, tolerant=self.tolerant)

    def _rules_module(self, entry: str | None) -> str | None:
        rules = self.manifest.get("rules")
        by_entry = rules if isinstance(rules, dict) else dict.fromkeys(self.declared, rules)
        for named in by_entry:
            if named not in self.declared:
                advice = suggestion(named, self.declared)
                raise InputError(f"{self.path}: rules: {named!r} is not in entries{advice}")
        return by_entry.get(entry or "")

    def _versions(self, entry: str) -> tuple[Version, ...]:
        versions = []
        for release in self.manifest.get("versions", []):
            whole = self._schema(release["schema"])
            try:
                versions.append(
                    Version(release["name"], whole.at(_fragment(entry)), release.get("note", ""))
                )
            except LimitError:
                raise
            except InputError:
                if versions:  # an entry point may be younger than a release, but may not vanish
                    raise
        return tuple(versions)

    def _stand_ins_used(self, schema: Schema) -> dict[str, str]:
        used = {}
        for each in self.stand_ins:
            locations = (node.location for node in schema.root.reachable())
            if first := next((at for at in locations if _names(at.partition("#")[0], each)), None):
                used[first] = (
                    f"{each['uri']} is a stand-in: {each['note']}; "
                    f"--ref {each['uri']}=FILE takes the real one"
                )
        return used

    def _remarks(self, schema: Schema) -> tuple[str, ...]:
        remarks = list(self._stand_ins_used(schema).values())
        if "rules" in self.manifest and not self._declared(schema):
            remarks.append(f"{schema.entry} is not a declared entry point, so no rule applies")
        return tuple(remarks)

    def _canonical_form(self) -> CanonicalForm:
        table = dict(self.manifest.get("canonical", {}))
        if spec := table.pop("function", None):
            if table:
                raise InputError(f"{self.path}: canonical: `function` goes with no other key")
            if not self.runs_code:
                return CanonicalForm()
            function = import_function(spec, self.path.parent, "canonical function")
            return CanonicalForm(function=function)
        form = convert(table, CanonicalForm)
        if form.of and not any(_may_have(each, form.of) for each in self.declared.values()):
            raise InputError(f"{self.path}: canonical: of: the schema has no place {form.of}")
        return form

    def _roles(self) -> dict[str, Role] | None:
        if "roles" not in self.manifest:
            return None
        roles: dict[str, Role] = {}
        for role, places in self.manifest["roles"].items():
            for place in places:
                try:
                    location = location_of(place, list(self.declared.values()))
                except InputError as error:
                    raise InputError(f"{self.path}: roles: {error}") from error
                if roles.setdefault(location, Role(role)) != role:
                    raise InputError(f"{self.path}: roles: {place!r} has two roles")
        return roles


def _may_have(schema: Schema, place: str) -> bool:
    """An object that declares members is taken to have no others, so that a slip is caught."""
    layout, nodes = Layout(schema.root), [schema.root]
    for name in names_in(place):
        is_record = any(node.properties for node in layout.applying(nodes))
        nodes = layout.inside(nodes, name) or layout.inside(
            nodes, int(name) if name.isdecimal() else name
        )
        if is_record and all(node.never for node in nodes):
            return False
    return True


def _given_for(uri: str, refs: Mapping[str, Path]) -> Path | None:
    """The file that `--ref` gives for a URI, which it may name by any ending."""
    return given_file(uri, refs, [uri[: at + 1] for at, c in enumerate(uri) if c == "/"] or [""])


def _names(location: str, stand_in: Json) -> bool:
    file_names = (Path(stand_in["file"]).name, stand_in["uri"].rpartition("/")[2])
    return location.endswith(file_names)
