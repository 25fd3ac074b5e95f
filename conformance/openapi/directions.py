"""What OpenAPI adds to JSON Schema, rewritten as plain keywords for one direction.

Where the specification or common practice leaves a choice, there are two readings. A document that
is valid under the strict one must be accepted; one that is invalid under the lenient one must be
refused. Every subschema keeps its pointer, though a use of one may get a copy.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from functools import cached_property
from itertools import product

from conformance.clusters import by_key
from conformance.document.pointer import Steps, at
from conformance.document.values import Json
from conformance.errors import InputError
from conformance.openapi.bundling import Part, fragment_of, parts, resolved, target_of, transformed

_NAMED = (("components", "schemas"), ("definitions",))
VARIANTS = "x-variants"
EXCUSED = "x-excused"  # copies of schemas, for the uses that mark some of their members
_UNIONS = ("oneOf", "anyOf")
_NO_DEMAND = frozenset(("title", "description", "type"))
_ALL_BUT_NULL = ("allOf", *_UNIONS, "not", "$ref")


class Direction(StrEnum):
    """Each is the keyword that marks the members which it does not carry."""

    REQUEST = "readOnly"
    RESPONSE = "writeOnly"


class Rewriter:
    def __init__(self, document: Part, version: str) -> None:
        self._document = document
        self._version = version
        self._marks: dict[tuple[Steps, str], frozenset[str]] = {}
        self._numbers: dict[tuple[Steps, frozenset[str]], int] = {}
        self._origins: dict[str, Steps] = {}  # by the reference to each copy

    def rewritten(self, direction: Direction, *, lenient: bool, null_as_meant: bool) -> Part:
        """`null_as_meant` gives the strict reading a lenient `nullable`, before OpenAPI 3.1."""
        excused, relaxed = self._excused(direction, lenient)
        copies: dict[tuple[Steps, frozenset[str]], Part] = {}

        def change(steps: Steps, part: Part, more: frozenset[str] = frozenset()) -> Part:
            written, names = at(self._document, steps), more | excused.get(steps, set())
            part = _modernised(part if lenient else _with_marked_members(part, written))
            if names:
                part = _without(part, names, direction, lenient)
            if steps in relaxed or (more and self._demands_in_a_branch(steps, more)):
                part = _relaxed(part, written, lenient)
            part = self._untagged(part) if lenient else self._tagged(steps, part)
            if names and not lenient:
                part = redirected(part, names)
            return self._nullable(part, lenient or (null_as_meant and self._version < "3.1"))

        def redirected(part: Part, names: frozenset[str]) -> Part:
            """What it refers to may have other users, who do need the members."""
            target = target_of(self._document, str(part.get("$ref", "")))
            if not (target and (names := self._unexcused(target, names, direction))):
                return part
            key = target, names
            number = self._numbers.setdefault(key, len(self._numbers))
            reference = fragment_of((EXCUSED, number, target[-1]))
            self._origins[reference] = target
            if key not in copies:
                own = dict.fromkeys(self._conjuncts(target, or_branches=True), names)

                def inside(steps: Steps, each: Part) -> Part:
                    return change((*target, *steps), each, own.get((*target, *steps), frozenset()))

                copies[key] = {}  # it may lead back to itself
                copies[key] = transformed(at(self._document, target), inside)
            is_emptied = part.keys() == {"$ref"} and copies[key].keys() <= _NO_DEMAND
            return copies[key] if is_emptied else part | {"$ref": reference}

        document: Part = transformed(self._document, change)
        if lenient:
            return document
        made = {
            str(self._numbers[target, names]): {str(target[-1]): _sharing(copy, target, document)}
            for (target, names), copy in copies.items()
        }
        return {**document, VARIANTS: self._variants(), EXCUSED: made}

    def origin_of(self, steps: Steps) -> Steps:
        """Where a part of a copy was written."""
        origin = self._origins.get(fragment_of(steps[:3]))
        return (*origin, *steps[3:]) if origin else steps

    @cached_property
    def one_way_members(self) -> frozenset[str]:
        marked = (self._marked(steps, mark) for steps in self._objects for mark in Direction)
        return frozenset().union(*marked)

    @cached_property
    def _objects(self) -> list[Steps]:
        marks = ("properties", "allOf", "required", *_UNIONS)
        return [at for at, part in parts(self._document) if any(each in part for each in marks)]

    def _resolved(self, steps: Steps) -> tuple[Steps, Part]:
        with suppress(InputError):  # it is reported when that schema is used
            return resolved(self._document, steps)
        return steps, {}

    def _conjuncts(self, steps: Steps, *, or_branches: bool = False) -> list[Steps]:
        """A subschema, and all that it takes in through `$ref` and `allOf`, or may in a branch."""
        found = [steps]
        for each in found:
            if not isinstance(schema := at(self._document, each), dict):
                continue
            branches = schema["allOf"] if isinstance(schema.get("allOf"), list) else ()
            more: list[Steps | None] = [(*each, "allOf", n) for n in range(len(branches))]
            more.append(target_of(self._document, str(schema.get("$ref", ""))))
            more += ((*each, *inner) for inner in (_branches_in(schema) if or_branches else ()))
            found += [part for part in more if part and part not in found]
        return found

    def _declarations(self, steps: Steps) -> Iterator[tuple[str, Steps]]:
        for each in self._conjuncts(steps):
            schema = at(self._document, each)
            members = schema.get("properties") if isinstance(schema, dict) else None
            for name in members if isinstance(members, dict) else ():
                yield name, (*each, "properties", name)

    def _members(self, steps: Steps) -> Iterator[tuple[str, list[Part]]]:
        """Each declared member, with the subschemas that it must satisfy."""
        for name, place in self._declarations(steps):
            found = (at(self._document, each) for each in self._conjuncts(place))
            yield name, [part for part in found if isinstance(part, dict)]

    def _marked(self, steps: Steps, mark: str) -> frozenset[str]:
        """By the subschema itself, or by every branch of one of its unions."""
        if (steps, mark) not in self._marks:
            self._marks[steps, mark] = frozenset()  # a branch may lead back here
            names = {
                name
                for name, schemas in self._members(steps)
                if any(each.get(mark) is True for each in schemas)
            }
            for each, keyword in product(self._conjuncts(steps), _UNIONS):
                schema = at(self._document, each)
                if isinstance(schema, dict) and isinstance(union := schema.get(keyword), list):
                    marks = [self._marked((*each, keyword, n), mark) for n in range(len(union))]
                    names |= frozenset.intersection(*marks) if marks else set()
            self._marks[steps, mark] = frozenset(names)
        return self._marks[steps, mark]

    def _excused(
        self, direction: Direction, lenient: bool
    ) -> tuple[dict[Steps, set[str]], set[Steps]]:
        """A branch may demand what is marked outside it. With the unions that have such a one."""
        excused: dict[Steps, set[str]] = defaultdict(set)
        relaxed: set[Steps] = set()
        if not any(part.get(direction) is True for _, part in parts(self._document)):
            return excused, relaxed
        for steps in self._objects:
            if lenient:  # or a branch may mark what is demanded outside it
                every = self._conjuncts(steps, or_branches=True)
                marked = {name for each in every for name in self._marked(each, direction)}
                for each in self._conjuncts(steps) if marked else ():
                    excused[each] |= marked & self._required(each)
            for place, names in self._markings(steps, direction):
                for each in self._conjuncts(place, or_branches=True) if names else ():
                    # The strict reading copies what is referred to.
                    if lenient or each[: len(steps)] == steps:
                        excused[each] |= names
                        relaxed.update([each] if self._demands_in_a_branch(each, names) else ())
        return excused, relaxed

    def _markings(self, steps: Steps, mark: str) -> Iterator[tuple[Steps, frozenset[str]]]:
        """What is marked in an object, and in each member that several of its parts declare."""
        yield steps, self._marked(steps, mark)
        for alike in by_key(self._declarations(steps), lambda declared: declared[0]):
            if alike[1:]:
                names = frozenset().union(*(self._marked(place, mark) for _, place in alike))
                yield from ((place, names) for _, place in alike)

    def _unexcused(self, steps: Steps, names: frozenset[str], mark: str) -> frozenset[str]:
        """Those of the names that a schema demands or declares, and does not itself mark."""
        found: set[str] = set()
        for each in self._conjuncts(steps, or_branches=True):
            found |= self._required(each) | {name for name, _ in self._declarations(each)}
        return (names & found) - self._marked(steps, mark)

    def _required(self, steps: Steps) -> set[str]:
        schema = at(self._document, steps)
        listed = schema.get("required") if isinstance(schema, dict) else None
        return set(map(str, listed)) if isinstance(listed, list) else set()

    def _demands_in_a_branch(self, steps: Steps, names: frozenset[str]) -> bool:
        schema = at(self._document, steps)
        branches = _branches_in(schema) if isinstance(schema, dict) else ()
        inner = (each for branch in branches for each in self._conjuncts((*steps, *branch)))
        return any(names & self._required(each) for each in inner)

    def _nullable(self, part: Part, lenient: bool) -> Part:
        """`nullable` adds to `type` alone, but most tools let it override the other keywords."""
        own = part.get("nullable") is True and self._version.startswith("3.0")
        extension = part.get("x-nullable") is True and self._version < "3.1"
        meant = lenient and True in (part.get("nullable"), part.get("x-nullable"))
        if not (own or extension or meant):
            return part
        part = {name: member for name, member in part.items() if name != "nullable"}
        if isinstance(part.get("type"), str) and part["type"] != "null":
            part["type"] = [part["type"], "null"]
        if isinstance(part.get("enum"), list) and None not in part["enum"] and lenient:
            part["enum"] = [*part["enum"], None]
        if lenient or (extension and "$ref" in part):
            others = {name: part.pop(name) for name in _ALL_BUT_NULL if name in part}
            part |= {"anyOf": [others, {"enum": [None]}]} if others else {}
        return part

    def _untagged(self, part: Part) -> Part:
        """A server that goes by the tag does not mind that another branch holds too."""
        if _tag_name(part) is None or "oneOf" not in part or "anyOf" in part:
            return part
        return {("anyOf" if name == "oneOf" else name): member for name, member in part.items()}

    def _tagged(self, steps: Steps, part: Part) -> Part:
        if (name := _tag_name(part)) is not None:
            for keyword in filter(lambda each: isinstance(part.get(each), list), _UNIONS):
                part = part | {keyword: self._branches(part[keyword], name, part)}
        if self._heirs and "$ref" in part and steps[-2:-1] != ("allOf",):
            target = target_of(self._document, str(part["$ref"]))
            if target in self._heirs:
                return part | {"$ref": fragment_of((VARIANTS, target[-1]))}
        return part

    def _branches(self, listed: list[Json], name: str, union: Part) -> list[Json]:
        """That of `defaultMapping` takes a value with no tag, or with one that no other has."""
        references = (each.get("$ref") if isinstance(each, dict) else None for each in listed)
        written = map(str, references)
        targets = [self._origins.get(each) or target_of(self._document, each) for each in written]
        held = union["discriminator"]
        default = held.get("defaultMapping") if isinstance(held, dict) else None
        branches = []
        for branch, target in zip(listed, targets, strict=True):
            if target is None:
                branches.append(branch)
            elif self._is_named(target, default):
                others = (each for each in targets if each and each != target)
                taken = sorted({tag for each in others for tag in self._tags(each, union)})
                tag = {"properties": {name: {"not": {"enum": taken}}}} if taken else {}
                branches.append({"allOf": [branch], **tag})
            else:
                branches.append(self._branch(branch, target, name, union))
        return branches

    def _is_named(self, target: Steps, name_or_reference: Json) -> bool:
        to = name_or_reference
        return to == target[-1] or target_of(self._document, str(to)) == target

    def _branch(self, branch: Json, target: Steps, name: str, union: Part) -> Json:
        tags = self._tags(target, union)
        listed = [
            each["enum"] if isinstance(each.get("enum"), list) else [each["const"]]
            for member, schemas in self._members(target)
            for each in (schemas if member == name else ())
            if isinstance(each.get("enum"), list) or "const" in each
        ]
        allowed = [tag for tag in tags if all(tag in values for values in listed)]
        tag = {"properties": {name: {"enum": allowed}}} if allowed else {}
        return {"allOf": [branch], "required": [name], **tag}

    def _tags(self, target: Steps, union: Part) -> list[str]:
        """Those that the mapping gives a schema, or else its name."""
        held = union["discriminator"]
        mapping = held.get("mapping") if isinstance(held, dict) else None
        tags = [
            tag
            for tag, to in (mapping.items() if isinstance(mapping, dict) else ())
            if self._is_named(target, to)
        ]
        own = self._resolved(target)[1].get("x-discriminator-value", target[-1])
        return tags or ([own] if target[:-1] in _NAMED else [])

    @cached_property
    def _heirs(self) -> dict[Steps, list[Steps]]:
        """For each base schema with a discriminator, the named or mapped schemas that extend it."""
        named = {
            (*group, name): schema
            for group in _NAMED
            for name, schema in self._resolved(group)[1].items()
            if isinstance(schema, dict)
        }
        bases = {at for at, s in named.items() if _tag_name(s) and not s.keys() & set(_UNIONS)}
        heirs: dict[Steps, list[Steps]] = {}
        held = (named[base]["discriminator"] for base in bases)
        mappings = (each.get("mapping") for each in held if isinstance(each, dict))
        mapped = (to for each in mappings if isinstance(each, dict) for to in each.values())
        others = filter(None, (target_of(self._document, str(to)) for to in mapped))
        for steps in dict.fromkeys((*named, *sorted(others, key=str))) if bases else ():
            for base in bases.intersection(self._conjuncts(steps)[1:]):
                heirs.setdefault(base, []).append(steps)
        return heirs

    def _variants(self) -> Part:
        """A base schema stands for any one of those that extend it."""
        variants: Part = {}
        for steps, heirs in self._heirs.items():
            base = at(self._document, steps)
            references = [{"$ref": fragment_of(each)} for each in heirs]
            branches = self._branches(references, _tag_name(base) or "", base)
            variants[str(steps[-1])] = {"anyOf": branches}
        return variants


def _tag_name(part: Part) -> str | None:
    held = part.get("discriminator")
    name = held.get("propertyName") if isinstance(held, dict) else held
    return name if isinstance(name, str) else None


def _branches_in(schema: Part) -> Iterator[Steps]:
    """The subschemas that apply to the same value in some cases."""
    yield from ((name,) for name in ("then", "else") if name in schema)
    for name in (*_UNIONS, "dependentSchemas"):
        if isinstance(held := schema.get(name), list):
            yield from ((name, number) for number in range(len(held)))
        elif isinstance(held, dict):
            yield from ((name, member) for member in held)


def _relaxed(part: Part, written: Part, lenient: bool) -> Part:
    """A union whose branches demand less than is written, so that several may hold at once."""
    for name in (each for each in _UNIONS if isinstance(written.get(each), list)):
        # A branch that demanded nothing but one-way members is for the other direction.
        emptied = [
            isinstance(new, dict) and new != old and new.keys() <= _NO_DEMAND
            for new, old in zip(part[name], written[name], strict=True)
        ]
        if not (lenient or all(emptied)):
            pairs = zip(part[name], emptied, strict=True)
            part = part | {name: [{"not": {}} if is_empty else new for new, is_empty in pairs]}
        elif "anyOf" not in part:
            part = {("anyOf" if key == name else key): member for key, member in part.items()}
    return part


def _sharing(copy: Part, origin: Steps, document: Part) -> Json:
    """A copy refers to the members of its original, which is where their roles are declared."""

    def change(steps: Steps, part: Part) -> Part:
        if not isinstance(members := part.get("properties"), dict):
            return part
        references = {name: fragment_of((*origin, *steps, "properties", name)) for name in members}
        shared = {name: {"$ref": to} for name, to in references.items() if target_of(document, to)}
        return part | {"properties": members | shared}

    return transformed(copy, change)


def _with_marked_members(part: Part, written: Part) -> Part:
    """`required: true` on a member is no keyword, but is meant as one. A server may hold to it."""
    members, listed = written.get("properties"), part.get("required", [])
    marked = [
        name
        for name, each in (members.items() if isinstance(members, dict) else ())
        if isinstance(each, dict) and each.get("required") is True
    ]
    if not marked:
        return part
    listed = listed if isinstance(listed, list) else []
    return part | {"required": [*listed, *(name for name in marked if name not in listed)]}


def _modernised(part: Part) -> Part:
    """A Swagger 2.0 parameter is its own schema, once its `required` and `file` are out of it."""
    if isinstance(part.get("required"), bool) or part.get("required") == []:
        part = {name: member for name, member in part.items() if name != "required"}
    if part.get("type") == "file":
        part = part | {"type": "string", "format": "binary"}
    return part


def _without(part: Part, names: frozenset[str], direction: Direction, lenient: bool) -> Part:
    """A server may refuse a read-only member of a request, or ignore it whatever it holds."""
    part = dict(part)
    if isinstance(part.get("required"), list):
        part["required"] = [name for name in part["required"] if str(name) not in names]
        if not part["required"]:
            del part["required"]
    if isinstance(dependent := part.get("dependentRequired"), dict):
        part["dependentRequired"] = {
            name: [n for n in each if str(n) not in names] if isinstance(each, list) else each
            for name, each in dependent.items()
        }
    if direction is Direction.REQUEST and isinstance(members := part.get("properties"), dict):
        kept = {name: member for name, member in members.items() if name not in names}
        part["properties"] = kept | ({name: {} for name in sorted(names)} if lenient else {})
    return part
