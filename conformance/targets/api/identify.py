"""Where a reply gives the id of what was made."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import unquote

from conformance.document.pointer import Steps, at, steps_to
from conformance.document.values import Json
from conformance.openapi.resources import KEY_WORDS, ResourceType, words
from conformance.targets.http.wire import Response

_EXPRESSION = re.compile(r"\$(response|request)\.(?:body#?(.*)|header\.(.+))")
_SELF_LINK = re.compile(
    r"(?:data/|_?links/)*(?:url|uri|href|@id|self(?:/href|_?(?:url|link))?)", re.I
)
_UNLIKELY = 50
_MOST_GUESSES = 4
_ID_WORDS = 5  # the first of the key words, which mean nothing else


class Guess(NamedTuple):
    way: object  # alike for all replies of one operation
    values: dict[str, Json]  # by the key of each parameter
    is_sure: bool  # the description or the reply says that it is the id
    is_likely: bool = True


def guesses(kind: ResourceType, response: Response, reply: Json, sent: Json) -> Iterator[Guess]:
    """The likeliest first."""
    linked = {key: _evaluated(each, response, reply, sent) for key, each in kind.links.items()}
    if values := _for_every_key(kind, linked):
        yield Guess("link", values, True)
    location = response.headers.get("location", "").partition("?")[0].rstrip("/")
    if values := _for_every_key(kind, {key: _in_url(key, location) for key in kind.names}):
        yield Guess("location", values, True)
    yield from in_members(kind, reply, sent)
    for steps, url in _members(reply, ()):
        if _SELF_LINK.fullmatch("/".join(map(str, steps))):
            path = str(url).partition("?")[0]
            if values := _for_every_key(kind, {key: _in_url(key, path) for key in kind.names}):
                yield Guess(steps, values, False, is_likely=False)
    if location:
        yield Guess("segment", dict.fromkeys(kind.names, unquote(location.split("/")[-1])), False)


def in_members(kind: ResourceType, reply: Json, sent: Json = None) -> Iterator[Guess]:
    if _is_id(reply):
        yield Guess("whole", dict.fromkeys(kind.names, reply), False)
    members = [
        (_rank(kind, str(steps[-1])), len(steps), source, steps, value)
        for source, document in enumerate((reply, sent))
        for steps, value in _members(document, ())
    ]
    members.sort(key=lambda each: (each[0] >= _UNLIKELY, each[1] + each[2], each[0]))
    # In `/files/{owner}/{name}` each placeholder has a member of its own.
    is_composite = any(a != b and a.startswith(b) for a in kind.names for b in kind.names)
    named = {
        key: value
        for *_, steps, value in reversed(members)
        for key, names in (kind.names.items() if is_composite else ())
        if words(str(steps[-1])) in map(words, names)
    }
    unlikely = 0
    for rank, _, source, steps, value in members:
        unlikely += rank >= _UNLIKELY
        if unlikely <= _MOST_GUESSES:
            values = dict.fromkeys(kind.names, value) | named
            yield Guess((source, steps), values, rank < 2 and not source, rank < _UNLIKELY)


class Naming(Enum):
    """How much a member's name says that it holds the id."""

    SURE = auto()
    MAYBE = auto()
    NONE = auto()


def naming(kind: ResourceType, member: str) -> Naming:
    rank = _rank(kind, member)
    if rank < 2 or rank - 3 in range(_ID_WORDS):
        return Naming.SURE
    is_keyed = rank < _UNLIKELY or not set(words(member)[-1:]).isdisjoint(KEY_WORDS[_ID_WORDS:])
    return Naming.MAYBE if is_keyed else Naming.NONE


def shows_id_as(served: Json, value: str, names: tuple[str, ...]) -> bool:
    """Whether a member that was sent may be the one in which a resource shows its id."""
    places = [steps for steps, each in _members(served, ()) if str(each) == value]
    best = min(places, key=lambda at: (_key_rank(words(str(at[-1]))), len(at)), default=names)
    holders = {steps[-2] for steps, _ in _members(served, ()) if steps[1:]}
    is_of_a_part = bool(names[1:]) and names[-2] in holders and best[-2:] != names[-2:]
    return best[-1] == names[-1] and not is_of_a_part


def member_holding(document: Json, value: Json) -> str | None:
    """The name under which a resource shows its id. Its author may have the same number."""
    members = list(_members(document, ()))

    def is_outermost(steps: Steps) -> bool:
        return all(len(other) >= len(steps) for other, _ in members if other[-1] == steps[-1])

    names = [str(at[-1]) for at, each in members if str(each) == str(value) and is_outermost(at)]
    return min(names, key=lambda name: _key_rank(words(name)), default=None)


def _members(document: Json, steps: Steps) -> Iterator[tuple[Steps, Json]]:
    """Those of an object, and of the envelopes that it may be in."""
    if isinstance(document, list) and len(document) == 1:
        yield from _members(document[0], (*steps, 0))
    for name, value in document.items() if isinstance(document, dict) else ():
        if _is_id(value):
            yield (*steps, name), value
        elif len(steps) < 2:
            yield from _members(value, (*steps, name))


def _is_id(value: Json) -> bool:
    return type(value) is int or (isinstance(value, str) and 0 < len(value) < 300)


def _rank(kind: ResourceType, member: str) -> int:
    named = words(member)
    wanted = [words(name) for names in kind.names.values() for name in names]
    usual = [[*noun, word] for noun in ([], kind.noun) for word in KEY_WORDS[:6]]
    if named in wanted:
        return 0
    if named == ["id"] and any(each in usual for each in wanted):
        return 1
    if any(named == each[-1:] for each in wanted):
        return 2
    return 3 + _key_rank(named[len(kind.noun) :] if named[: len(kind.noun)] == kind.noun else named)


def _key_rank(named: list[str]) -> int:
    return KEY_WORDS.index(named[0]) if len(named) == 1 and named[0] in KEY_WORDS else _UNLIKELY


def _for_every_key(kind: ResourceType, found: dict[str, Json]) -> dict[str, Json]:
    found = {key: value for key, value in found.items() if _is_id(value)}
    if not found:
        return {}
    # Under `/teams/{}/repos/{}/{}`, the parts of the key are those of `/repos/{}/{}`.
    by_part = {_part(key): value for key, value in found.items()}
    last = next(reversed(found.values()))
    return {key: found.get(key, by_part.get(_part(key), last)) for key in kind.names}


def _part(key: str) -> int:
    return key[len(key.rstrip("/{}")) :].count("{}")


def _in_url(key: str, url: str) -> str | None:
    match = re.search("([^/]+)".join(map(re.escape, key.split("{}"))), url)
    return unquote(match.groups()[-1]).removesuffix(".json") if match and match.groups() else None


def _evaluated(expression: Json, response: Response, reply: Json, sent: Json) -> Json:
    """A link's runtime expression, alone or in braces within a text."""
    text = str(expression)
    if "{$" in text:
        return re.sub(
            r"\{(\$[^}]*)\}", lambda m: str(_evaluated(m[1], response, reply, sent)), text
        )
    if (match := _EXPRESSION.fullmatch(text)) is None:
        return None
    if match[3]:
        return response.headers.get(match[3].lower())
    document = reply if match[1] == "response" else sent
    steps = steps_to(document, match[2])
    return None if steps is None else at(document, steps)


def items_in(document: Json, depth: int = 0) -> list[Json] | None:
    """The items of a list, which may be in an envelope. None if it is no list."""
    if isinstance(document, list):
        return document
    inner = document.values() if isinstance(document, dict) and depth < 2 else ()
    lists = [found for each in inner if (found := items_in(each, depth + 1)) is not None]
    return [item for each in lists for item in each] if lists else None
