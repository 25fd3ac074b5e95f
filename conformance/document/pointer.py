"""Places in a document: paths, and their JSON Pointer (RFC 6901) spelling."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TypeAlias

from conformance.document.values import Json

Steps: TypeAlias = tuple[str | int, ...]


def pointer(steps: Steps) -> str:
    return "".join(map(_written, steps))


@lru_cache(maxsize=4096, typed=True)
def _written(step: str | int) -> str:
    return "/" + str(step).replace("~", "~0").replace("/", "~1")


def names_in(written: str) -> tuple[str, ...]:
    """The steps of a JSON Pointer, all as text: only a document tells an index from a name."""
    return tuple(step.replace("~1", "/").replace("~0", "~") for step in written.split("/")[1:])


def at(document: Json, steps: Steps) -> Json:
    for step in steps:
        document = document[step]
    return document


def replaced(document: Json, steps: Steps, value: Json) -> Json:
    """A document with `value` at `steps`. It shares all that is off the path with the original."""
    if not steps:
        return value
    copy = document.copy()
    copy[steps[0]] = replaced(document[steps[0]], steps[1:], value) if steps[1:] else value
    return copy


def without(document: Json, steps: Steps) -> Json:
    """A document that lacks the member at `steps`."""
    members = at(document, steps[:-1]).items()
    return replaced(document, steps[:-1], {k: v for k, v in members if k != steps[-1]})


def walk(document: Json, steps: Steps = ()) -> Iterator[tuple[Steps, Json]]:
    """Every value in a document, each before what it holds."""
    yield steps, document
    if isinstance(document, dict):
        for name, member in document.items():
            yield from walk(member, (*steps, name))
    elif isinstance(document, list):
        for index, item in enumerate(document):
            yield from walk(item, (*steps, index))


def steps_to(document: Json, wanted: str) -> Steps | None:
    """The path that a JSON Pointer names, if the document has such a place."""
    steps: list[str | int] = []
    for name in names_in(wanted):
        if isinstance(document, dict) and name in document:
            steps.append(name)
        elif isinstance(document, list) and name.isdecimal() and int(name) < len(document):
            steps.append(int(name))
        else:
            return None
        document = document[steps[-1]]
    return tuple(steps)
