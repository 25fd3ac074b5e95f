"""Checking a schema against its metaschema, and telling the draft of one that names none."""

from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from functools import cache

import jsonschema_rs

from conformance import limits
from conformance.document.pointer import at
from conformance.document.values import TYPES, Json
from conformance.document.write import excerpt
from conformance.errors import InputError
from conformance.schema.dialect import (
    ASSERTING,
    DRAFTS,
    HOLDS_SCHEMAS,
    NAMES_SCHEMAS,
    Dialect,
)
from conformance.schema.place import Place, SchemaFile

_TYPE_NAMES = (*TYPES, "integer")
# They assert nothing, so a malformed one is no reason to refuse the schema.
ANNOTATIONS = {
    "$comment",
    "title",
    "description",
    "examples",
    "deprecated",
    "readOnly",
    "writeOnly",
}
ANNOTATIONS |= {"contentEncoding", "contentMediaType"}


def check(schema: Place, checked: set[Place]) -> None:
    """Check a subschema and all inside it, each by itself, since each may have its own draft."""
    pending = [schema]
    while pending:
        place = pending.pop()
        if place not in checked:
            _check_one(place)
            checked.add(place)
            depth = len(place.steps)
            known = place.dialect.keywords
            pending += [sub for sub in reversed(place.subschemas) if sub.steps[depth] in known]


def infer_draft(file: SchemaFile, document: Json) -> Dialect:
    """The newest draft that knows every keyword of the document, and finds it valid."""
    used = {key for schema in _objects(document) for key in schema if key in ASSERTING}
    if not any(isinstance(schema.get("items"), list) for schema in _objects(document)):
        used.discard("additionalItems")  # it has no effect in any draft
    drafts = [draft for draft in DRAFTS if used <= draft.keywords]
    if not drafts:
        old = ", ".join(sorted(used - DRAFTS[0].keywords))
        raise InputError(f"{file.name} mixes {old} with keywords of a later draft; add a $schema")
    if isinstance(document, dict) and "$id" in document:
        drafts = [draft for draft in drafts if draft.year != 4]
    elif isinstance(document, dict) and isinstance(document.get("id"), str):
        drafts.sort(key=lambda draft: draft.year != 4)
    for draft in drafts:
        with suppress(InputError):
            for place in Place(file, document, draft, None).walk():  # `$defs` too, in any draft
                _check_one(place)
            return draft
    return drafts[0]


def allows(dialect: Dialect, keyword: str, value: Json) -> bool:
    """Whether a keyword could have this value."""
    try:
        return _validator(dialect.metaschema).is_valid({keyword: _hollow(keyword, value)})
    except ValueError:
        return False


def _objects(schema: Json) -> Iterator[dict[str, Json]]:
    """All that any draft would take for a subschema."""
    pending = [schema]
    for value in pending:
        if isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            yield value
            for key, member in value.items():
                if key in HOLDS_SCHEMAS:
                    pending.append(member)
                elif key in NAMES_SCHEMAS and isinstance(member, dict):
                    pending += member.values()


@cache
def _validator(uri: str) -> jsonschema_rs.Validator:
    schema = {"$schema": uri, "allOf": [{"$ref": uri}]}
    return jsonschema_rs.validator_for(schema, validate_formats=False, offline=True)


def _check_one(place: Place) -> None:
    if isinstance(place.value, bool):
        return
    if not isinstance(place.value, dict):
        raise place.invalid(f"a schema is an object or a boolean, not {excerpt(place.value)}")
    own = {key: _hollow(key, value) for key, value in place.value.items() if key not in ANNOTATIONS}
    if "nullable" in place.dialect.keywords and not isinstance(own.get("nullable", False), bool):
        raise place.invalid(f"{excerpt(own['nullable'])} is not true or false", "nullable")
    if not isinstance(own.get("$ref", ""), str):  # draft 4's metaschema leaves it out
        raise place.invalid(f"{excerpt(own['$ref'])} is not a string", "$ref")
    try:
        _validator(place.dialect.metaschema).validate(own)
    except jsonschema_rs.ValidationError as error:
        raise place.invalid(_explain(place, error), *error.instance_path) from None
    except ValueError:  # a lone surrogate, or deep nesting in an example, is beyond that library
        _check_slowly(place, own)


@limits.roomy
def _check_slowly(place: Place, own: dict[str, Json]) -> None:
    import jsonschema

    kind = jsonschema.validators.validator_for({"$schema": place.dialect.metaschema})
    for error in kind(kind.META_SCHEMA).iter_errors(own):
        raise place.invalid(error.message[:200], *error.absolute_path)


def _hollow(keyword: str, value: Json) -> Json:
    """The value of a keyword, with each of its subschemas emptied."""

    def empty(member: Json) -> Json:
        return {} if isinstance(member, dict) else member

    if keyword in HOLDS_SCHEMAS:
        return [empty(item) for item in value] if isinstance(value, list) else empty(value)
    if keyword in NAMES_SCHEMAS and isinstance(value, dict):
        return {name: empty(member) for name, member in value.items()}
    return value


def _explain(place: Place, error: jsonschema_rs.ValidationError) -> str:
    if error.instance_path == ["type"]:
        given = place.value["type"]
        for name in given if isinstance(given, list) else [given]:
            if name not in _TYPE_NAMES:
                close = get_close_matches(str(name).lower(), _TYPE_NAMES, 1)
                hint = f'; did you mean "{close[0]}"?' if close else ""
                return f"{excerpt(name)} is not a type{hint}"
    if error.kind.name == "anyOf" or len(error.message) > 200:
        value = at(place.value, tuple(error.instance_path))
        return f"{place.dialect.title} does not allow {excerpt(value)} here"
    return f"{error.message} ({place.dialect.title})"
