"""From the subschemas of any draft to the graph of nodes."""

from typing import TypeAlias

from conformance import limits
from conformance.document.values import Json
from conformance.errors import InputError, LimitError
from conformance.regex.dialects import as_meant, foreign
from conformance.regex.match import check_pattern
from conformance.regex.python import python_refusal
from conformance.schema import keywords, metaschema
from conformance.schema.node import CONTENT_SCHEMA, JSON, JSON_IN_BASE64, Node, reachable_from
from conformance.schema.place import RECURSIVE, Place
from conformance.schema.sources import Sources, UnresolvedError

# For each dynamic anchor, the outermost subschema that has set it on the way here.
_Scope: TypeAlias = tuple[tuple[str, Place], ...]
_UNMATCHED = ("additionalProperties", "unevaluatedProperties")


class Graph:
    """The nodes of one set of files. Entry points share those that they have in common."""

    def __init__(self, sources: Sources, *, tolerant: bool = False, legacy: bool = False) -> None:
        """`legacy` enforces `dependencies` also in the drafts that dropped it."""
        self.sources = sources
        self.tolerant = tolerant
        self._legacy = legacy
        self._nodes: dict[tuple[Place, _Scope], Node] = {}
        self._unfilled: list[tuple[Node, Place, _Scope]] = []
        self.places: dict[Node, Place] = {}

    def roots(self, entries: list[Place]) -> list[Node]:
        if all((entry, ()) in self._nodes for entry in entries):  # built and checked before
            return [self._nodes[entry, ()] for entry in entries]
        known = dict(self._nodes)
        self._unfilled = []
        try:
            roots = [self._node(entry, ()) for entry in entries]
            for node, place, scope in self._unfilled:  # it grows meanwhile
                self._fill(node, place, scope)
            _check_expansion(roots, self.places)
        except InputError:
            self._nodes = known  # another entry must not meet half-made nodes
            raise
        return roots

    def _node(self, place: Place, scope: _Scope) -> Node:
        if anchors := place.resource.dynamic_anchors:
            scope = tuple(sorted((anchors | dict(scope)).items()))
        if (place, scope) not in self._nodes:
            if len(self._nodes) >= limits.current().max_subschemas:
                raise limits.exceeded("max_subschemas", self.sources.main.file.name)
            node = self._nodes[place, scope] = Node(place.location, place.value)
            self.places[node] = place
            self._unfilled.append((node, place, scope))
        return self._nodes[place, scope]

    def _fill(self, node: Node, place: Place, scope: _Scope) -> None:
        metaschema.check(place, self.sources.checked)
        if isinstance(place.value, bool):
            node.never = not place.value
            return
        active = place.dialect.active(place.value)
        if gaps := _check_patterns(place, active, self.tolerant):
            node.gaps.update(gaps)
            dropped = {*gaps, *(_UNMATCHED if "patternProperties" in gaps else ())}
            active = {key: value for key, value in active.items() if key not in dropped}
        for keyword, value in active.items():
            if keyword in keywords.REFERENCES:
                self._refer(node, place, keyword, scope)
            elif keyword == "dependencies":
                self._dependencies(node, place[keyword], scope)
            elif name := _modern_name(keyword, active):
                if name != keyword:
                    node.spelled[name] = keyword
                self._set(node, name, value, place, keyword, scope)
        if self._legacy and has_legacy_dependencies(place):
            self._dependencies(node, place["dependencies"], scope)
        _apply_dialect(node, place, active)
        if not self.tolerant:  # an audit is about the patterns as they are written
            _translate_patterns(node)

    def _set(
        self, node: Node, name: str, value: Json, place: Place, keyword: str, scope: _Scope
    ) -> None:
        if name in keywords.ONE_SCHEMA:
            value = self._node(place[keyword], scope)
        elif name in keywords.SCHEMA_LISTS:
            value = [self._node(item, scope) for item in place[keyword].members()]
        elif name in keywords.SCHEMA_MAPS:
            value = {key: self._node(place[keyword][key], scope) for key in value}
        elif name in keywords.COUNTS:
            value = int(value)
        elif name == "type":
            value = (value,) if isinstance(value, str) else tuple(value)
        elif name == "const":
            value = (value,)
        setattr(node, keywords.FIELDS[name], value)

    def _dependencies(self, node: Node, dependencies: Place, scope: _Scope) -> None:
        for name, value in dependencies.value.items():
            if isinstance(value, list):
                node.dependent_required = {**node.dependent_required, name: value}
                node.spelled["dependentRequired"] = "dependencies"
            else:
                node.dependent_schemas[name] = self._node(dependencies[name], scope)
                node.spelled["dependentSchemas"] = "dependencies"

    def _refer(self, node: Node, place: Place, keyword: str, scope: _Scope) -> None:
        try:
            node.refs.append(self._node(self._target(place, keyword, scope), scope))
        except UnresolvedError as error:
            if not self.tolerant:
                raise
            node.gaps[keyword] = str(error)

    def _target(self, place: Place, keyword: str, scope: _Scope) -> Place:
        target = self.sources.resolve(place, keyword)
        if keyword == "$ref":
            return target
        name = RECURSIVE if keyword == "$recursiveRef" else place.value[keyword].partition("#")[2]
        return dict(scope).get(name, target) if target.dynamic_anchor == name else target


def has_legacy_dependencies(place: Place) -> bool:
    """Later drafts dropped `dependencies`, but let a validator go on enforcing it."""
    written = place.value.get("dependencies") if isinstance(place.value, dict) else None
    return place.dialect.year > 7 and isinstance(written, dict)


def _modern_name(keyword: str, active: dict[str, Json]) -> str | None:
    """The 2020-12 keyword that takes this one's value, if any does."""
    is_tuple = isinstance(active.get("items"), list)
    if keyword == "items" and is_tuple:
        return "prefixItems"
    if keyword == "additionalItems":
        return "items" if is_tuple else None
    if keyword in ("minimum", "maximum"):
        exclusive = "exclusive" + keyword.title()
        return exclusive if active.get(exclusive) is True else keyword
    if keyword.startswith("exclusive") and isinstance(active[keyword], bool):
        return None
    if keyword in ("then", "else") and "if" not in active:
        return None
    if keyword in ("minContains", "maxContains") and "contains" not in active:
        return None
    return keyword if keyword in keywords.FIELDS else None


def _apply_dialect(node: Node, place: Place, active: dict[str, Json]) -> None:
    year = place.dialect.year
    if node.types and active.get("nullable") is True and "null" not in node.types:
        node.types = (*node.types, "null")
    if year == 4 and node.types:
        node.draft4_integer = "integer" in node.types and "number" not in node.types
    node.content = _content(place.value)
    node.contains_evaluates = year == 2020 or node.contains is None


def _content(schema: dict[str, Json]) -> tuple[str, ...]:
    encoding, media_type = (
        value.partition(";")[0].strip().lower() if isinstance(value, str) else ""
        for value in (schema.get("contentEncoding"), schema.get("contentMediaType"))
    )
    if media_type != JSON and not media_type.endswith("+json"):
        return (encoding,) if encoding else ()
    if schema.get(CONTENT_SCHEMA, True) not in (True, {}):
        return (CONTENT_SCHEMA,)
    return ({"": JSON, "base64": JSON_IN_BASE64}.get(encoding, encoding),)


def _check_patterns(place: Place, active: dict[str, Json], tolerant: bool) -> dict[str, str]:
    """The keywords whose pattern is tolerated though it is not ECMA-262, and why it is not."""
    gaps = {}
    patterns = [(pattern, "patternProperties") for pattern in active.get("patternProperties", ())]
    if "pattern" in active:
        patterns.append((active["pattern"], "pattern"))
    for pattern, keyword in patterns:
        try:
            check_pattern(pattern if tolerant else as_meant(pattern))
        except LimitError as error:
            raise LimitError(f"{place.describe(keyword)}: {error}") from None
        except InputError as error:
            if not tolerant or python_refusal(pattern):
                raise place.invalid(str(error), keyword) from None
            gaps[keyword] = str(error)
    return gaps


def _translate_patterns(node: Node) -> None:
    for pattern in (node.pattern, *node.pattern_properties):
        if pattern and (found := foreign(pattern)):
            node.foreign[found.meant] = found
    if node.foreign:
        node.pattern = node.pattern and as_meant(node.pattern)
        members: dict[str, Node] = {}
        for pattern, child in node.pattern_properties.items():
            meant = as_meant(pattern)
            while meant in members:  # two spellings of one pattern stay two keys
                meant += "(?:)"
            members[meant] = child
        node.pattern_properties = members


def _check_expansion(roots: list[Node], places: dict[Node, Place]) -> None:
    """Refuse references that loop on one value, or multiply the work on it past the limit."""
    sizes: dict[Node, int] = {}
    heights: dict[Node, int] = {}
    most = limits.current()
    for start in reachable_from(roots):
        path = {start: iter(start.in_place())}
        while path:
            node = next(reversed(path))
            child = next((child for child in path[node] if child not in sizes), None)
            if child in path:
                loop = [*list(path)[list(path).index(child) :], child]
                route = " -> ".join(step.location for step in loop[:10])
                raise places[child].invalid(f"its references loop on the same value: {route}")
            if child:
                path[child] = iter(child.in_place())
                continue
            del path[node]
            children = node.in_place()
            sizes[node] = 1 + sum(sizes[child] for child in children)
            heights[node] = 1 + max((heights[child] for child in children), default=0)
            if sizes[node] > most.max_subschemas:
                raise limits.exceeded("max_subschemas", places[node].describe())
            if heights[node] > most.max_depth:
                subject = f"the chain of references from {places[node].describe()}"
                raise limits.exceeded("max_depth", subject)
