"""A description as one document, in which every `$ref` is a pointer. Nothing is fetched."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial, reduce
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
_Scope: TypeAlias = frozenset[tuple[str, Place]]  # what each dynamic anchor stands for

_FILES, _FILE_NAMES = "x-bundled", "x-bundled-names"
_DATA = frozenset(
    ("example", "x-example", "x-examples", "const", "enum", "default", "value", "dataValue")
)
_NAMING = frozenset(  # maps whose keys are the author's, so that they may look like keywords
    (
        *("properties", "patternProperties", "dependentSchemas", "$defs", "definitions"),
        *("schemas", "responses", "parameters", "headers", "requestBodies", "links", "encoding"),
        *("examples", "callbacks", "webhooks", "pathItems", "mediaTypes", "securitySchemes"),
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
_BASES = frozenset(("$id", "$self"))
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
        name = document[_FILE_NAMES][int(steps[1])]
        return f"{name}{'' if '#' in name else '#'}{pointer(steps[2:])}"
    return "#" + pointer(steps)


def target_of(document: Json, reference: str) -> Steps | None:
    """The place that a reference of a bundled description names."""
    return steps_to(document, unquote(reference[1:])) if reference.startswith("#/") else None


def resolved(document: Json, steps: Steps) -> tuple[Steps, Part]:
    """The object at a place, past any references. It is empty if there is none."""
    *_, (steps, value) = hops(document, steps)
    return steps, value


def hops(document: Json, steps: Steps) -> Iterator[tuple[Steps, Part]]:
    """The object at a place, and each that its `$ref` leads to."""
    for _ in range(_MOST_HOPS):
        try:
            value = at(document, steps)
        except (LookupError, TypeError):
            break
        if not isinstance(value, dict):
            break
        yield steps, value
        if not isinstance(reference := value.get("$ref"), str):
            return
        if (target := target_of(document, reference)) is None:
            raise InputError(f"cannot resolve $ref {excerpt(reference, 500)}")
        steps = target
    yield steps, {}


class _Bundle:
    """A generic schema, which has a `$dynamicRef`, is copied for each way that it is filled in."""

    def __init__(self, document: Part, name: str, path: Path | None, refs: Mapping[str, Path]):
        self._document = document
        self._origin = name, path, refs
        self._files: list[tuple[Place, _Scope]] = []  # those that are referred to, and the copies
        self._generic: dict[Place, bool] = {}
        marks = ("$id", "$dynamicAnchor")
        self._is_plain = not any(each in part for _, part in parts(document) for each in marks)

    @cached_property
    def _sources(self) -> Sources:
        return Sources(self._document, *self._origin)

    def whole(self) -> Part:
        top: Part = transformed(self._document, partial(self._localised, None, frozenset()))
        files = {
            str(number): transformed(root.value, partial(self._localised, root, scope))
            for number, (root, scope) in enumerate(self._files)  # it grows as each is read
        }
        names = [root.location if scope else root.file.prefix for root, scope in self._files]
        return {**top, _FILES: files, _FILE_NAMES: names} if files else top

    def _localised(self, root: Place | None, scope: _Scope, steps: Steps, part: Part) -> Part:
        """`root` is None for the main file, which seldom needs the resolver at all."""

        def place(*inner: str) -> Place:
            return reduce(Place.__getitem__, (*steps, *inner), root or self._sources.main)

        def local(holder: Part, name: str, *inner: str) -> str:
            reference: str = holder[name]
            if root is None and self._is_plain and reference.startswith("#/"):
                return reference
            try:
                target = self._sources.follow(place(*inner), name)
            except InputError:
                if not any(str(each).startswith("x-") for each in steps):
                    raise
                return reference  # an extension may mean anything by it, and is seldom used
            return self._address(target, _scope_at(place(), scope))

        def mapped(holder: Part, name: str, *inner: str) -> Json:
            """The name of a schema stays. `cat.json` is one only if a schema has it."""
            if not isinstance(to := holder[name], str):
                return to
            if "/" in to:
                return local(holder, name, *inner)
            if "." in to and to not in resolved(self._document, ("components", "schemas"))[1]:
                with suppress(InputError):
                    return local(holder, name, *inner)
            return to

        changes: Part = {
            name: _TRUTHS[spelt]
            for name in _FLAGS.intersection(part)
            if type(part[name]) in (str, int) and (spelt := str(part[name]).lower()) in _TRUTHS
        }
        dropped = part.keys() & _BASES
        if isinstance(part.get("$ref"), str) and (address := local(part, "$ref")) != part["$ref"]:
            changes["$ref"] = address
        if isinstance(part.get("$dynamicRef"), str) and (filled := self._filled(place(), scope)):
            dropped.add("$dynamicRef")
            reference = {"$ref": filled}
            changes |= (
                {"allOf": [*part.get("allOf", ()), reference]} if "$ref" in part else reference
            )
        if steps[-1:] == ("discriminator",) and isinstance(mapping := part.get("mapping"), dict):
            changes["mapping"] = {tag: mapped(mapping, tag, "mapping") for tag in mapping}
        if steps[-1:] == ("discriminator",) and "defaultMapping" in part:
            changes["defaultMapping"] = mapped(part, "defaultMapping")
        if not (changes or dropped):
            return part
        return {name: member for name, member in (part | changes).items() if name not in dropped}

    def _filled(self, place: Place, outer: _Scope) -> str | None:
        """Where a `$dynamicRef` leads. If nowhere, that is reported when its schema is used."""
        if place.dialect.year < 2020:
            return None
        scope, name = _scope_at(place, outer), place.value["$dynamicRef"].partition("#")[2]
        target = dict(scope).get(name)
        with suppress(InputError):
            written = self._sources.follow(place, "$dynamicRef")
            target = target if target and written.dynamic_anchor == name else written
        return self._address(target, scope) if target else None

    def _is_generic(self, target: Place) -> bool:
        if target not in self._generic:
            found, self._generic[target] = [target], False
            for place in (inner for each in found for inner in each.walk()):
                source = place.value if isinstance(place.value, dict) else {}
                self._generic[target] |= "$dynamicRef" in source
                with suppress(InputError):
                    if (
                        "$ref" in source
                        and (to := self._sources.follow(place, "$ref")) not in found
                    ):
                        found.append(to)
        return self._generic[target]

    def _address(self, target: Place, scope: _Scope) -> str:
        if scope and not scope <= _scope_at(target, frozenset()) and self._is_generic(target):
            key, steps = (target, scope), target.steps[:0]
        elif target.file is self._sources.main.file:
            return fragment_of(target.steps)
        else:
            key, steps = (self._sources.roots[target.file.uri], frozenset()), target.steps
        if key not in self._files:
            self._files.append(key)
        return fragment_of((_FILES, str(self._files.index(key)), *steps))


def _scope_at(place: Place, outer: _Scope) -> _Scope:
    """The outermost anchor counts. A schema with no `$id` is taken to set those of its `$defs`."""
    anchors = {} if place.resource.is_api else dict(place.resource.dynamic_anchors)
    has_definitions = isinstance(place.value, dict) and "$defs" in place.value
    for each in (place, *(place["$defs"].members() if has_definitions else ())):
        name = each.value.get("$dynamicAnchor") if isinstance(each.value, dict) else None
        if isinstance(name, str) and "$id" not in each.value:
            anchors.setdefault(name, each)
    return frozenset((anchors | dict(outer)).items())
