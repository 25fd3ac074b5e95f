"""The drafts: which keywords each one has, and how people name them."""

import re

from msgspec import Struct
from msgspec.structs import replace

from conformance.document.values import Json
from conformance.errors import InputError


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Keywords whose value is a subschema or an array of them, and those that name their subschemas.
HOLDS_SCHEMAS = _words("""additionalItems additionalProperties allOf anyOf contains else if items
    not oneOf prefixItems propertyNames then unevaluatedItems unevaluatedProperties""")
DEFINITIONS = _words("$defs definitions")
NAMES_SCHEMAS = DEFINITIONS | _words("dependencies dependentSchemas patternProperties properties")

_KEYWORDS_4 = _words("""$ref additionalItems additionalProperties allOf anyOf definitions
    dependencies enum exclusiveMaximum exclusiveMinimum format items maxItems maxLength
    maxProperties maximum minItems minLength minProperties minimum multipleOf not oneOf pattern
    patternProperties properties required type uniqueItems""")
_KEYWORDS_6 = _KEYWORDS_4 | _words("const contains propertyNames")
_KEYWORDS_7 = _KEYWORDS_6 | _words("if then else")
_KEYWORDS_2019 = _KEYWORDS_7 - {"dependencies"} | _words("""$anchor $defs $recursiveRef
    dependentRequired dependentSchemas maxContains minContains unevaluatedItems
    unevaluatedProperties""")
_KEYWORDS_2020 = _KEYWORDS_2019 - _words("$recursiveRef additionalItems") | _words(
    "$dynamicRef prefixItems"
)

_UNEVALUATED = _words("unevaluatedItems unevaluatedProperties")
_VOCABULARIES = {
    "applicator": (HOLDS_SCHEMAS | NAMES_SCHEMAS) - DEFINITIONS - _UNEVALUATED,
    "unevaluated": _UNEVALUATED,
    "validation": _words("""const dependentRequired enum exclusiveMaximum exclusiveMinimum
        maxContains maxItems maxLength maxProperties maximum minContains minItems minLength
        minProperties minimum multipleOf pattern required type uniqueItems"""),
}
_STANDARD_VOCABULARY = re.compile(r"https://json-schema\.org/draft/20(?:19-09|20-12)/vocab/(.+)")


class Dialect(Struct, frozen=True):
    name: str
    year: int  # of the draft that it is, or is built on: 4, 6, 7, 2019 or 2020
    metaschema: str
    keywords: frozenset[str]

    @property
    def title(self) -> str:
        return "OpenAPI 3.0" if "nullable" in self.keywords else f"draft {self.name}"

    def active(self, schema: dict[str, Json]) -> dict[str, Json]:
        """The members of a subschema that have an effect."""
        if self.year <= 7 and "$ref" in schema:
            return {"$ref": schema["$ref"]}
        return {key: value for key, value in schema.items() if key in self.keywords}

    def identifier(self, schema: Json) -> str:
        """What `$id` says, or `id` in draft 4."""
        if not isinstance(schema, dict) or (self.year <= 7 and "$ref" in schema):
            return ""
        identifier = schema.get("id" if self.year == 4 else "$id")
        return identifier if isinstance(identifier, str) else ""

    def with_vocabularies(self, vocabularies: dict[str, Json]) -> "Dialect":
        """The dialect of a metaschema that is written in this one and has this `$vocabulary`."""
        names = set()
        for uri, required in vocabularies.items():
            if standard := _STANDARD_VOCABULARY.fullmatch(uri):
                names.add(standard[1])
            elif required and "spec.openapis.org" not in uri:
                raise InputError(f"its metaschema requires the unknown vocabulary {uri}")
        if self.year == 2019 and "applicator" in names:
            names.add("unevaluated")
        absent = (keywords for name, keywords in _VOCABULARIES.items() if name not in names)
        return replace(self, keywords=self.keywords.difference(*absent))


DRAFT_4 = Dialect("4", 4, "http://json-schema.org/draft-04/schema#", _KEYWORDS_4)
DRAFT_6 = Dialect("6", 6, "http://json-schema.org/draft-06/schema#", _KEYWORDS_6)
DRAFT_7 = Dialect("7", 7, "http://json-schema.org/draft-07/schema#", _KEYWORDS_7)
DRAFT_2019 = Dialect(
    "2019-09", 2019, "https://json-schema.org/draft/2019-09/schema", _KEYWORDS_2019
)
DRAFT_2020 = Dialect(
    "2020-12", 2020, "https://json-schema.org/draft/2020-12/schema", _KEYWORDS_2020
)
OPENAPI_3_0 = replace(DRAFT_4, name="openapi-3.0", keywords=_KEYWORDS_4 | {"nullable"})
DRAFTS = (DRAFT_2020, DRAFT_2019, DRAFT_7, DRAFT_6, DRAFT_4)
ASSERTING = frozenset().union(*(draft.keywords for draft in DRAFTS)) - DEFINITIONS

_SITE = r"(?:https?://)?(?:www\.)?json-schema\.org/"
_DRAFT_URI = re.compile(
    rf"(?:{_SITE})?(?:draft[-/_ ]?)?v?0?(4|6|7|2019-09|2020-12)(?:/(?:hyper-)?schema(?:\.json)?)?"
)
_NO_DRAFT_URI = re.compile(rf"(?:{_SITE}(?:draft/)?schema)?")


def _tidy(uri: str) -> str:
    return uri.strip().lower().rstrip("#/")


def named(uri: str) -> Dialect | None:
    """The draft that a `$schema` means, however it is spelt."""
    if re.match(r"https?://spec\.openapis\.org/oas/3\.[1-9]/dialect/", uri):
        return DRAFT_2020
    found = _DRAFT_URI.fullmatch(_tidy(uri))
    return next(draft for draft in DRAFTS if draft.name == found[1]) if found else None


def declared(schema: Json) -> str | None:
    """A schema's `$schema`, unless it says no more than "JSON Schema"."""
    uri = schema.get("$schema") if isinstance(schema, dict) else None
    return uri if isinstance(uri, str) and not _NO_DRAFT_URI.fullmatch(_tidy(uri)) else None


def api_version(document: Json) -> str | None:
    """The OpenAPI version of a file that describes an API, and is not itself a schema."""
    if not isinstance(document, dict):
        return None
    version = str(document.get("openapi", document.get("swagger")))
    return version if version[:1].isdigit() else None
