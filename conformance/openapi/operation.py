"""One operation of OpenAPI 2.0 to 3.2, read into one form when a part of it is asked for.

A schema is given as its steps in the bundled description: see `Description.schema`.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from email.message import Message
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TypeVar
from urllib.parse import unquote

from msgspec import Struct, field

from conformance.document.pointer import Steps, at
from conformance.document.values import Json
from conformance.errors import InputError
from conformance.openapi.bundling import Part, fragment_of, hops, location_in, resolved, target_of
from conformance.openapi.servers import VARIABLE, Server, common_servers, moved, servers_in
from conformance.openapi.slips import METHODS, check_part

T = TypeVar("T")

LOCATIONS = ("path", "query", "header", "cookie", "querystring")
PLACEHOLDER = VARIABLE
FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
COMPOSED = "x-composed"  # where the schemas stand that are put together from several parameters

_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+( *;[ -~]*)?", re.ASCII)
_IGNORED_HEADERS = ("accept", "content-type", "authorization")
_BY_POSITION = ("prefixEncoding", "itemEncoding")
_COLLECTIONS = {"ssv": "spaceDelimited", "pipes": "pipeDelimited", "tsv": "tabDelimited"}


def essence(media_type: str) -> str:
    """`Text/Plain; charset=utf-8` is `text/plain`."""
    return media_type.partition(";")[0].strip().lower()


def charset_of(media_type: str) -> str:
    head = Message()
    head["Content-Type"] = media_type
    return head.get_content_charset("utf-8")


def is_json(media_type: str) -> bool:
    name = essence(media_type)
    return name in ("application/json", "text/json") or (name.endswith("+json") and "*" not in name)


def is_json_lines(media_type: str) -> bool:
    return essence(media_type).endswith(("/jsonl", "/x-jsonl", "ndjson", "jsonlines", "json-seq"))


def covering(by_type: Mapping[str, T], media_type: str) -> T | None:
    """The entry that is most specific to a media type: its own, `text/*`, then `*/*`."""
    name = essence(media_type)
    keys = sorted(by_type, key=lambda key: (key != media_type, key.count("*"), ";" in key))
    return next((by_type[key] for key in keys if fnmatchcase(name, essence(key))), None)


class Parameter(Struct, frozen=True):
    """Also a response header, and how one field of a form is written."""

    name: str
    location: str
    required: bool = False
    schema: Steps | None = None
    style: str = "form"  # `collectionFormat` is given as the style that means the same
    explode: bool = True
    media_type: str | None = None  # if the value is written as such a document, in no style
    allow_reserved: bool = False
    deprecated: bool = False
    examples: tuple[Json, ...] = ()
    steps: Steps = ()
    allow_empty: bool = False
    is_styled: bool = True  # False for a field whose `encoding` leaves its form to its type
    headers: "tuple[Parameter, ...]" = ()  # of a part of a multipart body
    fields: "Mapping[str, Parameter]" = field(default_factory=dict)  # of a `querystring`


class Content(Struct, frozen=True):
    """A body in one media type."""

    media_type: str  # as written, so perhaps a range or with parameters
    schema: Steps | None = None
    item_schema: Steps | None = None  # of each item of a sequence, such as JSON Lines
    fields: Mapping[str, Parameter] = field(default_factory=dict)  # the `encoding` of a form
    examples: tuple[Json, ...] = ()
    unread: tuple[str, ...] = ()  # its fields that describe parts by position, or within parts


class RequestBody(Struct, frozen=True):
    required: bool
    content: Mapping[str, Content]


class LinkSpec(Struct, frozen=True):
    operation_id: str | None
    operation: Steps | None  # from `operationRef`
    parameters: Mapping[str, Json]  # runtime expressions, or constants


class ResponseSpec(Struct, frozen=True):
    status: str  # "200", "4XX" or "default"
    content: Mapping[str, Content]
    headers: Mapping[str, Parameter]  # by their names in lower case
    links: tuple[LinkSpec, ...]
    steps: Steps
    is_of_any_type: bool = False  # whatever `content` lists


class SecurityScheme(Struct, frozen=True):
    kind: str  # "apiKey", "basic", "bearer", another HTTP scheme, "oauth2", "mutualTLS" and so on
    location: str  # "header", "query", "cookie", or "" for a certificate
    name: str  # of the header, the query parameter or the cookie


class Operation:
    def __init__(
        self, document: Part, method: str, path: str, steps: Steps, item: Mapping[str, Steps]
    ) -> None:
        """`item` says where each field of its path item stands."""
        self.method = method  # as it is sent
        self.path = path  # for a webhook its name, and for a callback its expression
        self.label = f"{method} {path}"
        self.steps = steps
        self.source = resolved(document, steps)[1]
        self._item = item
        self._document = document
        self._is_swagger = "openapi" not in document

    def __repr__(self) -> str:
        return f"<Operation {self.label}>"

    @property
    def deprecated(self) -> bool:
        return self.source.get("deprecated") is True

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        """Less the headers that OpenAPI says to ignore. Each placeholder of the path has one."""
        found = [
            self._parameter(steps, each, each["name"], each["in"])
            for steps, each in self._declared
            if each["in"] in LOCATIONS
            if not (each["in"] == "header" and each["name"].lower() in _IGNORED_HEADERS)
            if each["in"] != "path" or each["name"] in self.placeholders
        ]
        named = {each.name for each in found if each.location == "path"}
        missing = (name for name in self.placeholders if name not in named)
        return (*found, *(Parameter(name, "path", True, None, "simple", False) for name in missing))

    @property
    def misplaced(self) -> dict[str, str]:
        """The `in` of each parameter that has one which its version of OpenAPI does not define."""
        known = (*LOCATIONS, *("body", "formData") * self._is_swagger)
        return {each["name"]: each["in"] for _, each in self._declared if each["in"] not in known}

    @property
    def unread(self) -> list[str]:
        """The fields that only the other major version of OpenAPI defines."""
        responses = [self._at(*each.steps)[1] for each in self.responses.values()]
        if self._is_swagger:
            found = [(self.source, "requestBody"), *((each, "content") for each in responses)]
        else:
            untyped = (each for _, each in self._declared if "schema" not in each)
            found = [*((each, "schema") for each in responses), *((e, "type") for e in untyped)]
        return list(dict.fromkeys(name for part, name in found if name in part))

    @cached_property
    def placeholders(self) -> list[str]:
        return PLACEHOLDER.findall(self.path)

    @cached_property
    def body(self) -> RequestBody | None:
        self._checked("operation", *self.steps)
        if self._is_swagger:
            return self._swagger_body()
        steps, body = self._checked("request body", *self.steps, "requestBody")
        content = self._content(steps)
        return RequestBody(body.get("required") is True, content) if content else None

    @cached_property
    def form_schema(self) -> Json:
        """The `formData` parameters of Swagger 2.0 as one object. None if there are none."""
        fields = [(steps, each) for steps, each in self._declared if each["in"] == "formData"]
        required = [each["name"] for _, each in fields if each.get("required") is True]
        members = {each["name"]: {"$ref": fragment_of(steps)} for steps, each in fields}
        return {"type": "object", "properties": members, "required": required} if fields else None

    @cached_property
    def responses(self) -> dict[str, ResponseSpec]:
        self._checked("operation", *self.steps)
        steps, listed = self._at(*self.steps, "responses")
        keys = (key for key in listed if not str(key).startswith("x-"))
        return {each.status: each for each in (self._response(steps, key) for key in keys)}

    def response(self, status: int) -> ResponseSpec | None:
        """The one that covers a status."""
        keys = (str(status), f"{status // 100}XX", "default")
        return next((self.responses[key] for key in keys if key in self.responses), None)

    @property
    def successes(self) -> list[ResponseSpec]:
        return [spec for key, spec in self.responses.items() if key.startswith("2")]

    @cached_property
    def offered(self) -> list[str]:
        """The media types of its successes that a client can ask for by name."""
        types = (name for spec in self.successes for name in spec.content)
        return [each for each in dict.fromkeys(types) if _MEDIA_TYPE.fullmatch(each)]

    @cached_property
    def model(self) -> Steps | None:
        """Where the schema of its first success stands. Operations that refer to one share it."""
        schemas = (each.schema for spec in self.successes for each in spec.content.values())
        return next((self._at(*each)[0] for each in schemas if each), None)

    @cached_property
    def security(self) -> list[dict[str, list[str]]]:
        """Any one of these will do: each has scopes by the name of a scheme. `{}` is anonymous."""
        listed = self.source.get("security", self._document.get("security"))
        found = [each for each in _listed(listed) if isinstance(each, dict)]
        return [{name: _listed(scopes) for name, scopes in each.items()} for each in found]

    @property
    def is_secured(self) -> bool:
        return bool(self.security) and all(self.security)

    @cached_property
    def servers(self) -> list[Server]:
        """Its own, or its path's, or else those of the whole API."""
        own = _listed(self.source.get("servers")) or self._of_path("servers")
        return servers_in(own) if own and not self._is_swagger else self.common_servers

    @cached_property
    def common_servers(self) -> list[Server]:
        return common_servers(self._document)

    def base_under(self, base: str) -> str:
        """Its base path, where that of the whole API is `base`."""
        own = moved(base, self.servers, self.common_servers)
        return base if own is None else own

    @cached_property
    def callbacks(self) -> "dict[str, list[Operation]]":
        steps, named = self._at(*self.steps, "callbacks")
        return {name: list(operations_in(self._document, (*steps, name))) for name in named}

    def takes(self, path: str) -> bool:
        """Whether a path, from the base on, stays in this operation however a server decodes it."""
        plain = unquote(path)
        climbs = any(each.partition(";")[0] in (".", "..") for each in plain.split("/"))
        return not climbs and bool(self._pattern.fullmatch(plain))

    def values_in(self, path: str) -> tuple[str, ...] | None:
        """What a path that ends as this operation's does gives its placeholders."""
        match = re.search(f"(?:{self._pattern.pattern})/?$", path)
        return tuple(map(unquote, match.groups())) if match else None

    def placed(self, path: str) -> dict[str, str]:
        """What a path that it takes, under any base, gives each placeholder."""
        match = re.search(f"(?:{self._pattern.pattern})\\Z", unquote(path))
        texts = dict(zip(self.placeholders, match.groups() if match else (), strict=False))
        for each in self.parameters:
            if each.location == "path" and each.name in texts:
                start = {"label": ".", "matrix": f";{each.name}="}.get(each.style, "")
                texts[each.name] = texts[each.name].removeprefix(start)
        return texts

    def is_named_by(self, pattern: str) -> bool:
        names = [self.label, self.method, self.path, str(self.source.get("operationId", ""))]
        names += [f"tag:{tag}" for tag in _listed(self.source.get("tags"))]
        return any(name == pattern or fnmatchcase(name, pattern) for name in names if name)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        literals = PLACEHOLDER.split(unquote(self.path))[::2]
        return re.compile(r"([^/\\]+)".join(map(re.escape, literals)))

    def _at(self, *steps: str | int) -> tuple[Steps, Part]:
        return resolved(self._document, steps)

    def _of_path(self, name: str) -> list[Json]:
        return _listed(at(self._document, self._item[name])) if name in self._item else []

    def _checked(self, kind: str, *steps: str | int) -> tuple[Steps, Part]:
        place, part = self._at(*steps)
        check_part(self._document, place, part, kind)
        return place, part

    @cached_property
    def _declared(self) -> list[tuple[Steps, Part]]:
        """The operation's own parameters take the place of those of its path."""
        found = {}
        self._checked("operation", *self.steps)
        for holder, listed in (
            (self._item.get("parameters", ()), self._of_path("parameters")),
            ((*self.steps, "parameters"), _listed(self.source.get("parameters"))),
        ):
            for index, _ in enumerate(listed):
                steps, each = self._checked("parameter", *holder, index)
                name, location = each.get("name"), each.get("in")
                if name is None or location is None:
                    where = location_in(self._document, steps)
                    raise InputError(f"{where}: a parameter needs a `name` and an `in`")
                found[location, name.lower() if location == "header" else name] = steps, each
        return list(found.values())

    def _parameter(self, steps: Steps, source: Part, name: str, location: str) -> Parameter:
        style = str(source.get("style", "simple" if location in ("path", "header") else "form"))
        explode = source.get("explode", style in ("form", "cookie")) is True
        schema: Steps | None = (*steps, "schema") if "schema" in source else None
        if self._is_swagger:
            written = str(source.get("collectionFormat"))
            style, explode = _COLLECTIONS.get(written, style), written == "multi"
            schema = schema or steps
        content = next(iter(self._content(steps).values()), None)
        return Parameter(
            name=name,
            location=location,
            required=source.get("required") is True or location == "path",
            schema=content.schema if content else schema,
            style=style,
            explode=explode,
            media_type=content.media_type if content else None,
            allow_reserved=source.get("allowReserved") is True,
            deprecated=source.get("deprecated") is True,
            examples=content.examples if content else self._examples(steps, schema),
            steps=steps,
            allow_empty=source.get("allowEmptyValue") is True,
            fields=content.fields if content else {},
        )

    def _content(self, steps: Steps) -> dict[str, Content]:
        steps, types = self._at(*steps, "content")
        return {
            name: self._media(name, *self._checked("media type", *steps, name)) for name in types
        }

    def _media(self, name: str, steps: Steps, source: Part) -> Content:
        schema, item = (
            (*steps, key) if key in source else None for key in ("schema", "itemSchema")
        )
        encodings = self._at(*steps, "encoding")[1]
        fields = {
            each: self._field(each, *self._at(*steps, "encoding", each)) for each in encodings
        }
        inner = (self._at(*steps, "encoding", each)[1] for each in encodings)
        unread = [key for key in _BY_POSITION if key in source]
        unread += (key for each in inner for key in ("encoding", *_BY_POSITION) if key in each)
        return Content(name, schema, item, fields, self._examples(steps, schema), tuple(unread))

    def _field(self, name: str, steps: Steps, encoding: Part) -> Parameter:
        style = str(encoding.get("style", "form"))
        is_styled = bool(encoding.keys() & {"style", "explode", "allowReserved"})
        listed = "" if is_styled else str(encoding.get("contentType") or "")
        types = sorted(map(str.strip, listed.split(",")), key=lambda each: not is_json(each))
        return Parameter(
            name,
            "query",
            style=style,
            explode=encoding.get("explode", style == "form") is True,
            media_type=types[0] or None,
            allow_reserved=encoding.get("allowReserved") is True,
            is_styled=is_styled,
            headers=tuple(self._headers(steps).values()),
        )

    def _headers(self, steps: Steps) -> dict[str, Parameter]:
        return {
            name.lower(): self._parameter(
                *self._checked("header", *steps, "headers", name), name, "header"
            )
            for name in self._at(*steps, "headers")[1]
            if name.lower() != "content-type"
        }

    def _swagger_body(self) -> RequestBody | None:
        types = self._swagger_types("consumes")
        for steps, each in self._declared:
            if each["in"] == "body":
                schema = (*steps, "schema") if "schema" in each else None
                examples = self._examples(steps, schema)
                names = types or ["application/json"]
                content = {name: Content(name, schema, examples=examples) for name in names}
                return RequestBody(each.get("required") is True, content)
        if self.form_schema is None:
            return None
        fields = [(steps, each) for steps, each in self._declared if each["in"] == "formData"]
        has_file = any(self._is_file(at) or self._is_file((*at, "items")) for at, _ in fields)
        forms = [name for name in types if essence(name) in (FORM, MULTIPART)]
        # The specification lets a file go in either form, but clients upload it only in this one.
        if has_file and MULTIPART not in map(essence, forms):
            forms.append(MULTIPART)
        written = {f["name"]: self._parameter(steps, f, f["name"], "query") for steps, f in fields}
        return RequestBody(
            bool(self.form_schema["required"]),
            {
                name: Content(name, (COMPOSED, self.label), fields=written)
                for name in forms or [FORM]
            },
        )

    def _is_file(self, steps: Steps) -> bool:
        with suppress(InputError):  # it is reported when the schema is used
            return self._at(*steps)[1].get("type") == "file"
        return False

    def _swagger_types(self, keyword: str) -> list[str]:
        return list(map(str, _listed(self.source.get(keyword, self._document.get(keyword)))))

    def _response(self, holder: Steps, key: str) -> ResponseSpec:
        steps, source = self._checked("response", *holder, key)
        content = self._content(steps)
        if self._is_swagger and "schema" in source:
            types = self._swagger_types("produces") or ["*/*"]
            content = {name: Content(name, (*steps, "schema")) for name in types}
        group = "x-links" if "x-links" in source else "links"
        links = (self._link(*self._at(*steps, group, name)) for name in self._at(*steps, group)[1])
        status = "default" if key == "default" else str(key).upper()
        # The `produces` of a whole API is about its documents, not about a download.
        is_download = self._is_swagger and "produces" not in self.source
        is_download = is_download and self._is_file((*steps, "schema"))
        return ResponseSpec(status, content, self._headers(steps), tuple(links), steps, is_download)

    def _link(self, steps: Steps, source: Part) -> LinkSpec:
        target = target_of(self._document, str(source.get("operationRef", "")))
        return LinkSpec(source.get("operationId"), target, self._at(*steps, "parameters")[1])

    def _examples(self, steps: Steps, schema: Steps | None) -> tuple[Json, ...]:
        """Those beside a schema, then those in it."""
        source = self._at(*steps)[1]
        named = (self._at(*steps, "examples", name)[1] for name in self._at(*steps, "examples")[1])
        found = [source.get("example"), source.get("x-example")]
        found += [each.get("dataValue", each.get("value")) for each in named]
        try:
            inner = self._at(*schema)[1] if schema else {}
        except InputError:  # it is reported when the schema is used
            inner = {}
        found += [inner.get("example"), *_listed(inner.get("examples")), inner.get("default")]
        return tuple(each for each in found if each is not None)


def operations_in(document: Part, steps: Steps) -> Iterator[Operation]:
    """Those of a map of path items: `paths`, `webhooks` or a callback."""
    steps, items = resolved(document, steps)
    for path in items:
        if path.startswith("x-"):
            continue
        item: dict[str, Steps] = {}
        for place, part in reversed(list(hops(document, (*steps, path)))):
            check_part(document, place, part, "path")  # its fields may stand beside a `$ref`
            item |= {name: (*place, name) for name in part}
        places = {name.upper(): place for name, place in item.items() if name in METHODS}
        if "additionalOperations" in item:
            holder, others = resolved(document, item["additionalOperations"])
            places |= {n: (*holder, n) for n in others if re.fullmatch(r"[\w-]+", n)}
        for method, place in places.items():
            if isinstance(at(document, place), dict):
                yield Operation(document, method, path, place, item)


def security_schemes(document: Part) -> dict[str, SecurityScheme]:
    steps = ("components", "securitySchemes") if "openapi" in document else ("securityDefinitions",)
    schemes = {}
    for name in resolved(document, steps)[1]:
        source = resolved(document, (*steps, name))[1]
        kind = str(source.get("type"))
        if kind == "apiKey":
            schemes[name] = SecurityScheme(kind, str(source.get("in")), str(source.get("name")))
        elif kind == "mutualTLS":
            schemes[name] = SecurityScheme(kind, "", "")
        else:
            kind = str(source.get("scheme")).lower() if kind == "http" else kind
            schemes[name] = SecurityScheme(kind, "header", "Authorization")
    return schemes


def named(operations: Sequence[Operation], patterns: Sequence[str], flag: str) -> list[Operation]:
    for pattern in patterns:
        # A slip in --exclude would otherwise let the very operation be called.
        if not any(operation.is_named_by(pattern) for operation in operations):
            example = f", such as {operations[0].label!r}" if operations else ""
            raise InputError(f"{flag} {pattern!r} names no operation{example}")
    return [each for each in operations if any(map(each.is_named_by, patterns))]


def selected(
    operations: Sequence[Operation], include: Sequence[str], exclude: Sequence[str]
) -> list[Operation]:
    included = named(operations, include, "--include") or operations
    excluded = set(named(operations, exclude, "--exclude"))
    chosen = [each for each in included if each not in excluded]
    if not chosen:
        raise InputError("there is no operation to check")
    return chosen


def openness(operation: Operation) -> tuple[int, int]:
    """Of paths that fit, the least open is meant: `/a/me`, then `/a/{id}.csv`, then `/a/{id}`."""
    templated = sum("{" in each for each in operation.path.split("/"))
    return templated, -len(PLACEHOLDER.sub("", operation.path))


def _listed(value: Json) -> list[Json]:
    return value if isinstance(value, list) else []
