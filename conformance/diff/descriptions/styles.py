"""What changed in how a value is written: a parameter's style, or a form's `encoding`."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from conformance.diff.changes import BREAKS, Effect, ReleaseChange, Scope, Verdict
from conformance.diff.codes import ChangeCode
from conformance.diff.descriptions import media_types
from conformance.diff.descriptions.pair import OperationPair
from conformance.diff.descriptions.release import ApiOperation
from conformance.document.values import Json
from conformance.document.write import excerpt, write
from conformance.openapi.directions import Direction
from conformance.openapi.operation import MULTIPART, Content, Parameter, essence
from conformance.schema.node import Node, conjuncts
from conformance.solve.atoms import IS, Contains, Matches, holding_some
from conformance.solve.formula import TRUE, any_of, both

_PREFIXED = {"label", "matrix"}
_RESERVED = both(IS["string"], Matches(r"[:/?@!$'()*+,;=\[\]]", True))
_HOLDS_RESERVED = any_of(
    (_RESERVED, both(IS["array"], Contains(0, _RESERVED, 1, None)), holding_some(TRUE, _RESERVED))
)
_KEYS = ("contentType", "style", "explode", "allowReserved")


class Written(NamedTuple):
    """A parameter or a field of a form, in one release."""

    end: ApiOperation
    parameter: Parameter
    types: tuple[str, ...] = ()  # if it is a document of one of these media types, in no style
    may_be_empty: bool = False

    @classmethod
    def of(cls, end: ApiOperation, parameter: Parameter) -> "Written":
        source = end.api.description.resolved(parameter.steps)[1] if parameter.steps else {}
        types = (parameter.media_type,) if parameter.media_type else ()
        return cls(end, parameter, types, source.get("allowEmptyValue") is True)

    @property
    def style(self) -> str:
        own = self.parameter
        is_exploded = own.explode and own.style != "deepObject"
        return ", ".join(self.types) or (f"{own.style} with explode" if is_exploded else own.style)

    @property
    def is_unescaped(self) -> bool:
        return self.parameter.allow_reserved and self.parameter.location != "header"

    def __str__(self) -> str:
        flags = {"allowReserved": self.is_unescaped, "allowEmptyValue": self.may_be_empty}
        return " and ".join((self.style, *(name for name, is_set in flags.items() if is_set)))


def restyled(
    pair: OperationPair, code: ChangeCode, scope: Scope, subject: str, old: Written, new: Written
) -> Iterator[ReleaseChange]:
    refused = {}
    for own, other in ((old, new), (new, old)) if str(old) != str(new) else ():
        for value in _misread(own, other, pair.reading(scope.side)):
            if code is ChangeCode.BODY_ENCODING_CHANGED:
                refused[own.end] = BREAKS
            else:
                request = own.end.request(own.parameter, value)
                refused[own.end] = Effect(Verdict.BREAKING, write(value), scope, "", request)
            break
    if refused:
        message = f"{subject} was written as {old}, and is now written as {new}"
        yield pair.change(code, scope, new.parameter.steps, message, refused, str(new))


def _misread(own: Written, other: Written, reading: Direction) -> Iterator[Json]:
    """Values that one release writes in a way that the other does not expect."""
    api, styles = own.end.api, {own.parameter.style, other.parameter.style}
    if own.style != other.style:
        value = api.example(own.parameter, reading, several=True)
        if own.types and other.types:
            is_misread = not all(media_types.closest(other.types, each) for each in own.types)
        else:  # a style matters to a scalar only where it adds a prefix
            is_prefixed = len(styles) > 1 and bool(styles & _PREFIXED)
            is_misread = (
                bool(own.types or other.types) or is_prefixed or isinstance(value, list | dict)
            )
        if is_misread:
            yield value
    if own.is_unescaped and not other.is_unescaped:
        yield from api.values(own.parameter, reading, _HOLDS_RESERVED)
    if own.may_be_empty and not other.may_be_empty:
        yield ""


def encodings(
    pair: OperationPair, scope: Scope, old: Content, new: Content
) -> Iterator[ReleaseChange]:
    """Of the fields of a form. One that has no `encoding` is written in the usual way."""
    reading = pair.reading(scope.side)
    for name in {**old.fields, **new.fields}:
        before, after = _field(pair.old, old, name, reading), _field(pair.new, new, name, reading)
        if before and after:
            own, subject = replace(scope, part=f"{scope.part} {name}"), f"the field {excerpt(name)}"
            yield from restyled(pair, ChangeCode.BODY_ENCODING_CHANGED, own, subject, before, after)
            if not (pair.old.api.is_swagger or pair.new.api.is_swagger):
                yield from pair.rest(own, before.parameter.steps, after.parameter.steps, _KEYS)


def _field(end: ApiOperation, form: Content, name: str, reading: Direction) -> Written | None:
    member = end.api.members(form.schema, reading).get(name)
    if member is None or form.schema is None:
        return None
    field = form.fields.get(name, Parameter(name, "query"))
    steps = field.steps or (*form.schema[:-1], "encoding", name)
    source = end.api.description.resolved(steps)[1]
    field = replace(field, schema=member.steps, steps=steps, media_type=None)
    field = replace(field, allow_reserved=source.get("allowReserved") is True)
    is_styled = "in" in source or source.keys() & set(_KEYS[1:])
    is_a_part = essence(form.media_type) == MULTIPART
    nodes = conjuncts([member.node, *(n.items for n in conjuncts([member.node]) if n.items)])
    if "contentType" in source and (is_a_part or not is_styled):
        types = sorted(each.strip().lower() for each in str(source["contentType"]).split(","))
    elif is_a_part and any(map(_is_a_file, nodes)):
        types = ["*/*"]
    else:
        is_object = any("object" in (n.types or ()) or n.properties for n in nodes)
        types = ["application/json"] if is_object and not is_styled else []
    return Written.of(end, field)._replace(types=() if types == ["text/plain"] else tuple(types))


def _is_a_file(node: Node) -> bool:
    return node.format == "binary" or (
        isinstance(node.source, dict) and "contentMediaType" in node.source
    )
