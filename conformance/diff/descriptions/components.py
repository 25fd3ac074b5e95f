"""What two descriptions hold outside their operations."""

from collections.abc import Iterator

from conformance.diff.changes import ReleaseChange, effects
from conformance.diff.codes import ChangeCode
from conformance.diff.descriptions.release import Api
from conformance.diff.uncompared import PROSE, differences, not_compared
from conformance.document.pointer import Steps, pointer, replaced
from conformance.document.values import Json
from conformance.document.write import excerpt
from conformance.openapi.bundling import Part, parts, target_of, transformed
from conformance.openapi.description import Description
from conformance.openapi.operation import COMPOSED

_SCHEMAS = ("components", "schemas"), ("definitions",)
_SCHEMES = ("components", "securitySchemes"), ("securityDefinitions",)
_OF_A_SCHEME = "type", "in", "name", "scheme", "flow", "scopes"
_OF_A_DESCRIPTION = (
    *("openapi", "swagger", "info", "paths", "webhooks", "security", "components"),
    *("servers", "host", "basePath", "consumes", "produces"),
    *("definitions", "parameters", "responses", "securityDefinitions"),
    *(COMPOSED, "x-bundled", "x-bundled-names"),
)


def with_first_subtypes_untagged(old: Description, new: Description) -> Description:
    """NEW, less the `discriminator` of each base that had no subtype, and so stood for any tag."""
    tagged = {
        name: (*group, name)
        for group in _SCHEMAS
        for name, schema in new.resolved(group)[1].items()
        if isinstance(schema, dict) and "discriminator" in schema
    }
    had = {name for group in _SCHEMAS for name in old.resolved(group)[1]}
    first = (had & tagged.keys() & _bases(new)) - _bases(old) if tagged else set()
    document = new.document
    for steps in (tagged[name] for name in first):
        base = new.resolved(steps)[1]
        document = replaced(
            document, steps, {k: v for k, v in base.items() if k != "discriminator"}
        )
    return Description(document, new.name, None, {}) if first else new


def _bases(description: Description) -> set[str]:
    """The names of the schemas that another extends."""
    document = description.document
    named = (each for group in _SCHEMAS for each in description.resolved(group)[1].values())
    lists = (each.get("allOf") for each in named if isinstance(each, dict))
    branches = (branch for each in lists if isinstance(each, list) for branch in each)
    targets = (target_of(document, str(b.get("$ref"))) for b in branches if isinstance(b, dict))
    return {str(each[-1]) for each in targets if each}


def uncompared_parts(old: Api, new: Api) -> Iterator[ReleaseChange]:
    before, after = old.description, new.description
    if old.is_swagger == new.is_swagger:
        if keys := differences(before.document, after.document, _OF_A_DESCRIPTION):
            yield _note((keys[0],), not_compared(keys))
        for group in _SCHEMES:
            for name in _differing(before, after, group):
                olds, news = (_urls(each.resolved((*group, name))[1]) for each in (before, after))
                if keys := differences(olds, news):
                    yield _note((*group, name), not_compared(keys))
    changed = [(*group, name) for group in _SCHEMAS for name in _differing(before, after, group)]
    used = old.locations() | new.locations() if changed else set()
    for steps in changed:
        if f"#{pointer(steps)}" not in used:
            message = f"{excerpt(steps[-1])} changed, and was not compared, as no operation uses it"
            yield _note(steps, message)


def _differing(old: Description, new: Description, group: Steps) -> list[str]:
    """Those that both have, and that differ in more than prose."""
    olds, news = old.resolved(group)[1], new.resolved(group)[1]
    unequal = (name for name in olds if name in news and olds[name] != news[name])
    return [name for name in unequal if _bare(olds[name]) != _bare(news[name])]


def _bare(value: Json) -> Json:
    return transformed(value, lambda _, part: {k: v for k, v in part.items() if k not in PROSE})


def _urls(scheme: Part) -> Part:
    """All that a security scheme says beyond what is sent, such as where a token is got."""
    return {
        "/".join(map(str, (*steps, key))): value
        for steps, part in parts(scheme)
        for key, value in part.items()
        if isinstance(value, str) and key not in (*_OF_A_SCHEME, *PROSE) and "scopes" not in steps
    }


def _note(steps: Steps, message: str) -> ReleaseChange:
    return ReleaseChange(ChangeCode.NOT_COMPARED, f"#{pointer(steps)}", message, effects())
