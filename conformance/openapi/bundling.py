"""An API description with every `$ref` turned into a pointer within it. Nothing is fetched."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import quote, unquote, urldefrag, urljoin, urlsplit

from conformance import limits
from conformance.document.files import read_data
from conformance.document.parse import parse
from conformance.document.pointer import Steps, names_in, pointer, steps_to
from conformance.document.values import Json
from conformance.document.write import excerpt, write_ascii
from conformance.errors import InputError
from conformance.schema.locate import given_file

_FILES = "x-bundled"
_DATA = ("example", "const", "enum", "default", "value")  # a `$ref` in these is no reference
_NAMING = ("properties", "patternProperties", "responses", "schemas", "$defs", "definitions")


def bundled(description: Json, path: Path | None, refs: Mapping[str, Path]) -> Json:
    """`path` is its file, if it has one: only then may it refer to its neighbours."""
    return _Bundle(path, refs).of(description)


def parts(value: Json, steps: Steps = (), naming: bool = False) -> Iterator[tuple[Steps, Json]]:
    """The objects of a description, outermost first, less examples and maps of names."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from parts(item, (*steps, index))
    elif isinstance(value, dict):
        if not naming:
            yield steps, value
        for name, member in list(value.items()):
            is_data = name in _DATA or (name == "examples" and isinstance(member, list))
            if naming or not is_data:
                yield from parts(member, (*steps, name), not naming and name in _NAMING)


def fragment_of(steps: Steps) -> str:
    return "#" + quote(pointer(steps), safe="/~$")


def copied(value: Json) -> Json:
    """YAML aliases share their objects; a copy through text shares none."""
    return parse(write_ascii(value))


class _Bundle:
    def __init__(self, path: Path | None, refs: Mapping[str, Path]) -> None:
        self._uri = path.resolve().as_uri() if path else "https://description.invalid/"
        self._refs = refs
        self._files: dict[str, Json] = {}
        self._known: dict[str, Steps] = {}  # where each file, `$id` and anchor now is
        self._pending: list[tuple[dict[str, Json], str, str]] = []  # holder, member, base URI

    @limits.roomy
    def of(self, description: Json) -> Json:
        top = {**copied(description), _FILES: self._files}
        self._index(top, (), self._uri)
        for holder, member, base in self._pending:  # it grows as files are added
            steps = self._resolve(holder[member], base)
            if steps is None or steps_to(top, pointer(steps)) is None:
                raise InputError(f"cannot resolve $ref {excerpt(holder[member], 500)}")
            holder[member] = fragment_of(steps)
        return top

    def _index(self, document: Json, at: Steps, uri: str) -> None:
        self._known[uri] = at
        bases = {at: uri}
        for steps, part in parts(document, at):
            base = next(bases[steps[:n]] for n in range(len(steps), -1, -1) if steps[:n] in bases)
            if isinstance(part.get("$id"), str):
                base = bases[steps] = urldefrag(urljoin(base, part.pop("$id"))).url
                self._known.setdefault(base, steps)
            if isinstance(part.get("$anchor"), str):
                self._known[f"{base}#{part.pop('$anchor')}"] = steps
            if isinstance(part.get("$ref"), str):
                self._pending.append((part, "$ref", base))
            mapping = part.get("mapping") if steps[-1:] == ("discriminator",) else None
            for name, target in mapping.items() if isinstance(mapping, dict) else ():
                if "/" in str(target):
                    self._pending.append((part["mapping"], name, base))
            part.pop("externalValue", None)  # an example that schemathesis would fetch
            if not str(part.get("operationRef", "#")).startswith("#"):
                part["operationRef"] = "#/" + _FILES

    def _resolve(self, reference: str, base: str) -> Steps | None:
        address, _, fragment = reference.partition("#")
        try:
            uri = urljoin(base, address) if address else base
        except ValueError:
            return None
        if uri not in self._known:
            name = str(len(self._files))
            self._files[name] = copied(read_data(self._file(uri, reference)))
            self._index(self._files[name], (_FILES, name), uri)
        if fragment and not fragment.startswith("/"):
            return self._known.get(f"{uri}#{fragment}")
        return (*self._known[uri], *names_in(unquote(fragment)))

    def _file(self, uri: str, reference: str) -> Path:
        if given := given_file(uri, self._refs, list(self._known)):
            return given
        if uri.startswith("file:") and self._uri.startswith("file:"):
            return Path(unquote(urlsplit(uri).path))
        raise InputError(
            f"cannot resolve $ref {excerpt(reference, 500)}: nothing is fetched; "
            "give it with --ref URI=FILE"
        )
