"""The operations of an API, which of them may be called, and what each takes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from urllib.parse import unquote

from conformance.document.pointer import Steps
from conformance.document.values import Json
from conformance.errors import InputError
from conformance.openapi.description import Description

METHODS = ("get", "put", "post", "patch", "delete", "head", "options", "trace")
PLACEHOLDER = re.compile(r"\{([^{}/]*)\}")


def is_json(media_type: str) -> bool:
    essence = media_type.partition(";")[0].strip().lower()
    return essence == "application/json" or (essence.endswith("+json") and "*" not in essence)


@dataclass(eq=False)
class Operation:
    description: Description
    method: str  # in upper case
    path: str
    steps: Steps
    source: dict[str, Json]

    @property
    def label(self) -> str:
        return f"{self.method} {self.path}"

    @cached_property
    def parameters(self) -> list[tuple[Steps, Json]]:
        """The operation's own take the place of those of its path."""
        found = {}
        for steps in (self.steps[:-1], self.steps):
            listed = self.description.resolved(steps)[1].get("parameters")
            for index in range(len(listed) if isinstance(listed, list) else 0):
                place, parameter = self.description.resolved((*steps, "parameters", index))
                if isinstance(parameter.get("name"), str) and isinstance(parameter.get("in"), str):
                    found[parameter["in"], parameter["name"]] = place, parameter
        return list(found.values())

    @cached_property
    def body(self) -> tuple[str, Steps] | None:
        """The media type of its JSON body, and the place of the schema."""
        for steps, parameter in self.parameters:
            if parameter["in"] == "body" and "schema" in parameter:  # Swagger 2.0
                types = self.source.get("consumes") or self.description.document.get("consumes")
                kind = next(filter(is_json, map(str, types or ["application/json"])), None)
                return (kind, (*steps, "schema")) if kind else None
        return next(iter(self._schemas((*self.steps, "requestBody")).items()), None)

    def documented(self, status: int) -> str | None:
        """The key of `responses` that covers a status."""
        keys = self.description.resolved((*self.steps, "responses"))[1]
        wanted = (str(status), f"{status // 100}XX", f"{status // 100}xx", "default")
        return next((key for key in wanted if key in keys), None)

    def response_schema(self, key: str, media_type: str) -> Steps | None:
        steps, response = self.description.resolved((*self.steps, "responses", key))
        if "schema" in response:  # Swagger 2.0
            return (*steps, "schema")
        schemas = self._schemas(steps, wildcards=True)
        by_type = {kind.partition(";")[0].strip().lower(): place for kind, place in schemas.items()}
        wanted = (media_type, "application/*", "*/*")
        return next((by_type[kind] for kind in wanted if kind in by_type), None)

    def takes(self, path: str) -> bool:
        """Whether a path, from the base on, stays in this operation however a server decodes it."""
        plain = unquote(path)
        climbs = any(each.partition(";")[0] in (".", "..") for each in plain.split("/"))
        return not climbs and bool(self._pattern.fullmatch(plain))

    def values_in(self, path: str) -> dict[str, str]:
        """What a path gives each parameter, by the template up to that parameter."""
        match = self._pattern.fullmatch(unquote(path))
        prefixes = (self.path[: found.end()] for found in PLACEHOLDER.finditer(self.path))
        return dict(zip(prefixes, match.groups(), strict=False)) if match else {}

    def is_named_by(self, pattern: str) -> bool:
        tags = self.source.get("tags")
        names = [self.label, self.method, self.path, str(self.source.get("operationId", ""))]
        names += [f"tag:{tag}" for tag in (tags if isinstance(tags, list) else ())]
        return any(name == pattern or fnmatchcase(name, pattern) for name in names if name)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        literals = PLACEHOLDER.split(unquote(self.path))[::2]
        return re.compile(r"([^/\\]+)".join(map(re.escape, literals)))

    def _schemas(self, steps: Steps, *, wildcards: bool = False) -> dict[str, Steps]:
        steps, holder = self.description.resolved(steps)
        content = holder.get("content")
        return {
            kind: (*steps, "content", kind, "schema")
            for kind, media in (content.items() if isinstance(content, dict) else ())
            if isinstance(media, dict) and "schema" in media
            if is_json(kind) or (wildcards and "*" in kind)
        }


def operations_of(description: Description) -> Iterator[Operation]:
    for path in description.document["paths"]:
        steps, item = description.resolved(("paths", path))
        for method, source in item.items() if path.startswith("/") else ():
            if method in METHODS and isinstance(source, dict):
                yield Operation(description, method.upper(), path, (*steps, method), source)


def selected(
    operations: Sequence[Operation], include: Sequence[str], exclude: Sequence[str]
) -> list[Operation]:
    for flag, patterns in (("--include", include), ("--exclude", exclude)):
        for pattern in patterns:
            # A slip in --exclude would otherwise let the very operation be called.
            if not any(operation.is_named_by(pattern) for operation in operations):
                example = f", such as {operations[0].label!r}" if operations else ""
                raise InputError(f"{flag} {pattern!r} names no operation{example}")
    chosen = [
        operation
        for operation in operations
        if not include or any(map(operation.is_named_by, include))
        if not any(map(operation.is_named_by, exclude))
    ]
    if not chosen:
        raise InputError("there is no operation to check")
    return chosen


def route(operations: Sequence[Operation], method: str, path: str) -> Operation | None:
    """The one that a server would choose: `/users/me` before `/users/{id}`."""
    fitting = (each for each in operations if each.method == method and each.takes(path))
    return min(fitting, key=lambda each: each.path.count("{"), default=None)
