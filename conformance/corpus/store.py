"""A corpus folder. One file a case makes each write atomic, and safe beside other writers."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from msgspec.structs import replace

from conformance.case import Case, Invariant
from conformance.contracts.contract import Contract
from conformance.contracts.load import BUILT_IN
from conformance.corpus.entry import FORMAT, entry_of, fingerprint, slug, text_of
from conformance.corpus.stale import current_case, why_stale
from conformance.document.atomic import write_whole
from conformance.document.files import YAML_SUFFIXES, read_data, read_text
from conformance.document.values import Json, has_surrogate
from conformance.errors import InputError
from conformance.invariants.check import Failure
from conformance.invariants.exchange import Repeat
from conformance.schema.load import load_schema
from conformance.schema.oracle import Oracle
from conformance.shipped import SCHEMAS
from conformance.targets.http.variables import Variables, expanded

_TEXTS = ("text", "context", "spellings", "canonical", "fields")


class Corpus:
    def __init__(
        self, folder: Path, *, create: bool = False, variables: Variables | None = None
    ) -> None:
        self._variables = variables or Variables()
        self.folder = folder
        try:
            if create:
                folder.mkdir(parents=True, exist_ok=True)
            next(folder.iterdir(), None)
        except (OSError, ValueError) as error:
            raise self._error("use", error) from None

    def folder_of(self, contract: str) -> Path:
        return self.folder / slug(contract)

    def files(self) -> list[Path]:
        return sorted(filter(_is_case, self.folder.rglob("*")), key=lambda path: path.parts)

    @cached_property
    def entries(self) -> dict[Path, Json]:
        return {path: read_entry(path) for path in self.files()}

    def leave_out_private_cases(self, contract: str) -> list[Path]:
        """Forget those that hold a variable, whose value is a secret. Gives the contract's."""
        stored = {path: read_data(path) for path in self.files()}
        private = [p for p, each in stored.items() if type(each) is dict and "variables" in each]
        self.entries = {path: read_entry(path) for path in stored if path not in private}
        return [path for path in private if stored[path].get("contract") == contract]

    @cached_property
    def _fingerprints(self) -> set[str]:
        return set(map(fingerprint, self.entries.values()))

    def cases_for(self, contract: Contract) -> tuple[list[Case], list[tuple[Path, str]]]:
        """The cases that still hold, and the files of those that are stale, with the reason."""
        cases, stale = [], []
        needed = {name for entry in self.entries.values() for name in entry.get("after", ())}
        for path, entry in sorted(self.entries.items(), key=lambda e: e[1]["id"] not in needed):
            if belongs_to(entry, contract):
                if why := why_stale(entry, contract):
                    stale.append((path, why))
                else:
                    cases.append(current_case(entry, contract))
        return cases, stale

    def record(
        self,
        contract: Contract,
        invariant: Invariant,
        failure: Failure,
        control: Case | None,
        earlier: Sequence[Case] = (),
    ) -> None:
        """`earlier`: what a target must have seen before it fails."""
        case = failure.origin
        if failure.repeat is Repeat.SPELLING:
            case = replace(case, spellings=(failure.case.text,))
        if control and control.text != case.text:
            # Without a valid document beside it, a target that refuses all would pass the corpus.
            self.add(entry_of(control, contract, Invariant.VALIDATION))
        before = [entry_of(each, contract, invariant) for each in earlier]
        for entry in before:
            self.add(entry)
        after = {"after": [entry["id"] for entry in before]} if before else {}
        self.add(entry_of(case, contract, invariant) | after)

    def add(self, entry: Json) -> Path | None:
        """The new file, or None if the corpus has that case already."""
        if (known := fingerprint(entry)) in self._fingerprints:
            return None
        if (entry := self._with_names(entry)) is None:
            return None
        name: str = entry["id"].replace(":corpus:", "-") + ".json"
        path = self.folder_of(entry["contract"]) / name
        try:
            path.parent.mkdir(exist_ok=True)
            write_whole(path, text_of(entry).encode("ascii"))
        except OSError as error:
            raise self._error("write to", error) from None
        self._fingerprints.add(known)
        return path

    def _with_names(self, entry: Json) -> Json:
        """None for a near miss of a secret that no variable can stand for."""
        texts = {name: entry[name] for name in _TEXTS if name in entry}
        if (hidden := self._variables.hidden(texts)) == texts:
            return entry
        if self._variables.restored(hidden) != texts:
            return None
        names = [name for name in self._variables.names if f"${{{name}}}" in str(hidden)]
        entry = entry | hidden | {"variables": names}
        return entry | {"id": f"{entry['id'].rpartition('-')[0]}-{fingerprint(entry)}"}

    def _error(self, action: str, error: Exception) -> InputError:
        cause = getattr(error, "strerror", None) or str(error)
        return InputError(f"cannot {action} the corpus folder {self.folder}: {cause.lower()}")


def _is_case(path: Path) -> bool:
    """To pass over a case would be a silent loss, so a link that leads nowhere counts too."""
    if path.name.startswith(".") or (path.exists() and not path.is_file()):
        return False
    if path.suffix.lower() == ".txt":  # which Notepad adds, but which notes have too
        with suppress(InputError):
            return read_text(path).lstrip().startswith("{")
    return path.suffix.lower() in (".json", ".jsonc", *YAML_SUFFIXES)


def belongs_to(entry: Json, contract: Contract) -> bool:
    return (entry["contract"], entry["entry"]) == (contract.name, contract.entry)


def built_in_spec(entry: Json) -> str:
    """How to name the contract of an entry. A corpus never gives a path: that could run code."""
    name: str = entry["contract"]
    if name not in BUILT_IN:
        raise InputError(f"the corpus has cases for {name!r}; name that contract's file or folder")
    return f"{name}{entry['entry']}".removesuffix("#")


def read_entry(path: Path) -> Json:
    entry = read_data(path)
    for flaw in _flaws(entry):
        raise InputError(f"{path} is no corpus case: {flaw}")
    if templates := [f"${{{name}}}" for name in entry.get("variables", ())]:
        expanded("".join(templates), str(path))
        entry |= Variables(templates).restored({n: entry[n] for n in _TEXTS if n in entry})
    return entry


def _flaws(entry: Json) -> Iterator[str]:
    number = entry.get("format") if isinstance(entry, dict) else None
    if type(number) is int and number > FORMAT:
        yield f"it has format {number}, and this release reads format {FORMAT}"
    if not _format().is_valid(entry):
        for violation in _format().violations(entry):
            yield f"{violation.pointer}: {violation.message}".removeprefix(": ")
    elif any(map(has_surrogate, [entry["text"], *entry.get("spellings", ())])):
        yield "a text holds a lone surrogate, which may stand in it only as an escape"


@cache
def _format() -> Oracle:
    return Oracle(load_schema(str(SCHEMAS / "corpus.schema.json")))
