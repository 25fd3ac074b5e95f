"""The fields of a description that a run of a whole API does not act on, so that it can say so."""

from collections.abc import Iterator

from conformance.openapi.bundling import Part, parts

# By a field, or by the map that its object is in and the field.
_UNCHECKED: dict[object, str] = {
    "webhooks": "webhooks",
    "externalValue": "examples in `externalValue`",
    "serializedValue": "examples in `serializedValue`",
    "xml": "`xml`",
    ("links", "requestBody"): "the `requestBody` of links",
    ("links", "server"): "the `server` of links",
    ("securitySchemes", "bearerFormat"): "`bearerFormat`",
    **dict.fromkeys(
        (("securitySchemes", name) for name in ("flows", "openIdConnectUrl", "oauth2MetadataUrl")),
        "OAuth flows and scopes",
    ),
    ("securityDefinitions", "flow"): "OAuth flows and scopes",
}


def unread_notes(document: Part) -> Iterator[str]:
    found = {
        _UNCHECKED[key]: None
        for steps, part in parts(document)
        for name, value in part.items()
        for key in (name, (*steps[-2:-1], name))
        if key in _UNCHECKED and value
    }
    if found:
        yield f"these parts of the description were not used or checked: {'; '.join(found)}"
