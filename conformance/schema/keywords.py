"""The keywords of draft 2020-12 by the shape of their value, and the `Node` field of each."""

import re

REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
COUNTS = tuple(
    end + what for what in ("Length", "Items", "Contains", "Properties") for end in ("min", "max")
)
SCHEMA_MAPS = ("properties", "patternProperties", "dependentSchemas")
SCHEMA_LISTS = ("prefixItems", "allOf", "anyOf", "oneOf")
ONE_SCHEMA = (
    *("additionalProperties", "propertyNames", "unevaluatedProperties"),
    *("items", "contains", "unevaluatedItems"),
    *("not", "if", "then", "else"),
)
_OTHERS = ("multipleOf", "pattern", "format", "uniqueItems", "required", "dependentRequired")

FIELDS = {
    "type": "types",
    **{
        keyword: re.sub("[A-Z]", r"_\g<0>", keyword).lower()
        for keyword in (
            *("enum", "const", *BOUNDS, *COUNTS, *_OTHERS),
            *(*SCHEMA_MAPS, *SCHEMA_LISTS, *ONE_SCHEMA),
        )
    },
    "not": "not_",
    "if": "if_",
    "else": "else_",
}
