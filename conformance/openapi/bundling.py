"""A description as one document, in which every `$ref` is a pointer. Nothing is fetched."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, reduce
from pathlib import Path
from typing import TypeAlias
from urllib.parse import quote, unquote

from conformance import limits
from conformance.document.pointer import Steps, at, pointer, steps_to
from conformance.document.values import Json
from conformance.document.write import excerpt
from conformance.errors import InputError
from conformance.schema.place import Place
from conformance.schema.sources import Sources

Part: TypeAlias = dict[str, Json]

_FILES, _FILE_NAMES = "x-bundled", "x-bundled-names"
_DATA = frozenset(("example", "x-example", "x-examples", "const", "enum", "default", "value"))
_NAMING = frozenset(  # maps whose keys are the author's, so that they may look like keywords
    (
        *("properties", "patternProperties", "dependentSchemas", "$defs", "definitions"),
        *("schemas", "responses", "parameters", "headers", "requestBodies", "links", "encoding"),
    )
)
# Booleans as people type them. YAML 1.1 had `yes`, and many tools still take it.
_FLAGS = frozenset(
    (
        *("required", "deprecated", "explode", "allowReserved", "allowEmptyValue"),
        *("nullable", "x-nullable", "readOnly", "writeOnly"),
    )
)
_TRUTHS = dict.fromkeys(("true", "yes", "on", "1"), True)
_TRUTHS |= dict.fromkeys(("false", "no", "off", "0"), False)
_MOST_HOPS = 50


def bundled(description: Part, name: str, path: Path | None, refs: Mapping[str, Path]) -> Part:
    """`path` is its file, if it has one: only then may it refer to its neighbours."""
    return _Bundle(description, name, path, refs).whole()


def parts(value: Json, steps: Steps = ()) -> Iterator[tuple[Steps, Part]]:
    """The objects of a description, less examples and maps of names."""
    pending = [(steps, value, False)]
    for steps, value, naming in pending:
        if isinstance(value, dict) and not naming:
            yield steps, value
        pending += (((*steps, step), *rest) for step, *rest in _inside(value, naming))  # type: ignore[misc]


@limits.roomy
def transformed(document: Json, change: Callable[[Steps, Part], Part]) -> Json:
    """With `change` applied to each of its `parts`. What stays the same is shared, not copied."""

    def visit(value: Json, steps: Steps, naming: bool) -> Json:
        result = value
        for step, member, names in _inside(value, naming):
            if (changed := visit(member, (*steps, step), names)) is not member:
                result = value.copy() if result is value else result
                result[step] = changed
        return change(steps, result) if isinstance(value, dict) and not naming else result

    return visit(document, (), False)


def _inside(value: Json, naming: bool) -> list[tuple[str | int, Json, bool]]:
    if isinstance(value, list):
        return [(n, item, False) for n, item in enumerate(value) if isinstance(item, dict | list)]
    return [
        (name, member, not naming and name in _NAMING)
        for name, member in (value.items() if isinstance(value, dict) else ())
        if isinstance(member, dict | list)
        if naming or not (name in _DATA or (name == "examples" and isinstance(member, list)))
    ]


def fragment_of(steps: Steps) -> str:
    return "#" + quote(pointer(steps), safe="/~$", errors="surrogatepass")


def location_in(document: Part, steps: Steps) -> str:
    """A place of a bundled description, in the file where it was written."""
    if steps[:1] == (_FILES,) and steps[1:] and _FILE_NAMES in document:
        return f"{document[_FILE_NAMES][int(steps[1])]}#{pointer(steps[2:])}"
    return "#" + pointer(steps)


def target_of(document: Json, reference: str) -> Steps | None:
    """The place that a reference of a bundled description names."""
    return steps_to(document, unquote(reference[1:])) if reference.startswith("#/") else None


def resolved(document: Json, steps: Steps) -> tuple[Steps, Part]:
    """The object at a place, past any references. It is empty if there is none."""
    for _ in range(_MOST_HOPS):
        try:
            value = at(document, steps)
        except (LookupError, TypeError):
            break
        if not isinstance(value, dict):
            break
        if not isinstance(reference := value.get("$ref"), str):
            return steps, value
        if (target := target_of(document, reference)) is None:
            raise InputError(f"cannot resolve $ref {excerpt(reference, 500)}")
        steps = target
    return steps, {}


class _Bundle:
    def __init__(self, document: Part, name: str, path: Path | None, refs: Mapping[str, Path]):
        self._document = document
        self._origin = name, path, refs
        self._files: list[str] = []  # the URIs of those that are referred to
        self._is_plain = not any("$id" in part for _, part in parts(document))

    @cached_property
    def _sources(self) -> Sources:
        return Sources(self._document, *self._origin)

    def whole(self) -> Part:
        top: Part = transformed(self._document, lambda *part: self._localised(None, *part))
        # The list grows as each file is read.
        files = {str(number): self._file(uri) for number, uri in enumerate(self._files)}
        names = [self._sources.roots[uri].file.prefix for uri in self._files]
        return {**top, _FILES: files, _FILE_NAMES: names} if files else top

    def _file(self, uri: str) -> Json:
        root = self._sources.roots[uri]
        return transformed(root.value, lambda *part: self._localised(root, *part))

    def _localised(self, root: Place | None, steps: Steps, part: Part) -> Part:
        """`root` is None for the main file, which seldom needs the resolver at all."""

        def local(holder: Part, name: str, *inner: str) -> str:
            reference: str = holder[name]
            if root is None and self._is_plain and reference.startswith("#/"):
                return reference
            place = reduce(Place.__getitem__, (*steps, *inner), root or self._sources.main)
            return self._address(self._sources.follow(place, name))

        changes: Part = {
            name: _TRUTHS[spelt]
            for name in _FLAGS.intersection(part)
            if type(part[name]) in (str, int) and (spelt := str(part[name]).lower()) in _TRUTHS
        }
        if isinstance(part.get("$ref"), str) and (address := local(part, "$ref")) != part["$ref"]:
            changes["$ref"] = address
        if steps[-1:] == ("discriminator",) and isinstance(mapping := part.get("mapping"), dict):
            changes["mapping"] = {
                tag: local(mapping, tag, "mapping") if "/" in str(to) else to
                for tag, to in mapping.items()
            }
        if steps[-1:] == ("discriminator",) and "/" in str(part.get("defaultMapping")):
            changes["defaultMapping"] = local(part, "defaultMapping")
        if not (changes or "$id" in part):
            return part
        return {name: member for name, member in (part | changes).items() if name != "$id"}

    def _address(self, target: Place) -> str:
        if target.file is self._sources.main.file:
            return fragment_of(target.steps)
        if target.file.uri not in self._files:
            self._files.append(target.file.uri)
        return fragment_of((_FILES, str(self._files.index(target.file.uri)), *target.steps))
