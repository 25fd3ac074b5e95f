"""Slips in a description. Each is read as it was meant, or refused: none is taken for absent."""

from collections.abc import Collection
from difflib import get_close_matches

from conformance.document.pointer import Steps
from conformance.document.write import excerpt
from conformance.errors import InputError
from conformance.openapi.bundling import Part, location_in

METHODS = ("get", "put", "post", "patch", "delete", "head", "options", "trace", "query")

_SERIALISED = {
    "required": bool,
    "schema": object,
    "content": dict,
    "style": str,
    "explode": bool,
    "allowReserved": bool,
    "allowEmptyValue": bool,
    "collectionFormat": str,
}
# For each kind of object, the fields that decide what is sent or judged, with their types.
_FIELDS: dict[str, dict[str, type]] = {
    "description": {"paths": dict, "security": list, "consumes": list, "produces": list},
    "path": {"parameters": list, "additionalOperations": dict, **dict.fromkeys(METHODS, dict)},
    "operation": {
        "parameters": list,
        "requestBody": dict,
        "responses": dict,
        "security": list,
        "consumes": list,
        "produces": list,
    },
    "parameter": {"name": str, "in": str, **_SERIALISED},
    "header": _SERIALISED,
    "request body": {"required": bool, "content": dict},
    "response": {"content": dict, "headers": dict, "schema": object},
    "media type": {"schema": object, "itemSchema": object, "encoding": dict},
}
# Other fields of OpenAPI: those that look like one of these, and the commonest, to save time.
_OTHERS = frozenset(
    (
        *("schemes", "$schema", "itemEncoding", "prefixEncoding", "contentType", "contentEncoding"),
        *("description", "summary", "tags", "operationId", "example", "examples", "type"),
    )
)
_NAMES = {bool: "true or false", str: "a string", list: "a list", dict: "a map"}
_ALIKE = 0.85


def check_part(document: Part, steps: Steps, part: Part, kind: str) -> None:
    """Raises `InputError` for a field that would be passed over, though it was meant to count."""
    fields = _FIELDS[kind]
    for name, value in part.items():
        if name in fields and not (value is None or isinstance(value, fields[name])):
            problem = f"`{name}` must be {_NAMES[fields[name]]}, not {excerpt(value)}"
        elif name not in fields and (meant := _meant(name, fields.keys() - part.keys())):
            problem = f"{excerpt(name)} is no field of this {kind}; did you mean `{meant}`?"
        else:
            continue
        raise InputError(f"{location_in(document, steps)}: {problem}")


def _meant(name: str, fields: Collection[str]) -> str | None:
    if name.startswith("x-") or name in _OTHERS:
        return None
    by_lower_case = {each.lower(): each for each in fields}
    close = get_close_matches(name.lower(), by_lower_case, 1, _ALIKE)
    return by_lower_case[close[0]] if close else None


def check_paths(document: Part) -> None:
    for path in document["paths"]:
        if not path.startswith(("/", "x-")):
            raise InputError(f"the path {excerpt(path)} must start with a slash")
