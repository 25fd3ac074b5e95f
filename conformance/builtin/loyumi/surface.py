"""The parts of a surface that rules are about. These walks take invalid documents too."""

import re
from collections.abc import Iterator
from functools import lru_cache

from conformance.contracts.draft import find, objects
from conformance.document.pointer import Steps, walk
from conformance.document.values import Json

REWARD_ID: Steps = ("input", "properties", "rewardId", "const")

# Each branch starts at a rare character or is bounded, so that a search stays fast and linear.
SENSITIVE = re.compile(
    r"@(?<=\w@)[\w-]{1,63}\.[A-Za-z]{2}"  # an e-mail address
    r"|\+[1-9](?:[ ().-]{0,2}[0-9]){8,14}"  # a telephone number
    r"|-(?<=[0-9]{3}-)[0-9]{2,3}-[0-9]{4}(?![0-9])"  # the same without a country, or a US SSN
    r"|[3-6](?<![\w.].)[0-9]{3}(?:[ -]?[0-9]){11,12}(?![0-9])"  # a payment card
    r"|_(?<=[sr]k_)(?:live|test)_\w{8}|-(?<=\bsk-)[\w-]{20}|_(?<=gh[opsu]_)\w{20}"  # API keys
    r"|AKIA[0-9A-Z]{16}|eyJ[\w-]{8,200}\.eyJ|Bearer [\w.~+/-]{16}|PRIVATE KEY-----"
    r"|[:=](?:(?<=(?i:password).)|(?<=(?i:secret).)|(?<=(?i:api.key).)) ?\S{6}"
)


def items_of(surface: Json, kind: str) -> Iterator[tuple[Steps, Json]]:
    """The items of every component of one kind."""
    for steps, component in objects(surface, "components"):
        if component.get("kind") == kind:
            yield from objects(surface, *steps, "items")


def rewards(surface: Json) -> Iterator[tuple[Steps, Json]]:
    return items_of(surface, "loyumi.reward_catalog")


def activity(surface: Json) -> Iterator[tuple[Steps, Json]]:
    return items_of(surface, "loyumi.activity")


def balances(surface: Json) -> Iterator[Steps]:
    for steps, component in objects(surface, "components"):
        if find(component, "state", "available") is not None:
            yield (*steps, "state")


def sensitive_places(surface: Json) -> Iterator[tuple[Steps, str]]:
    """The strings that look like a secret or a personal identifier."""
    texts: list[str] = []
    _gather([surface], texts)
    if any(map(_looks_sensitive, texts)):  # seldom, so places are worked out only then
        for steps, value in walk(surface):
            if isinstance(value, str) and _looks_sensitive(value):
                yield steps, value


@lru_cache(maxsize=2048)
def _looks_sensitive(text: str) -> bool:
    return SENSITIVE.search(text) is not None


def _gather(values: Json, texts: list[str]) -> None:
    for value in values:
        kind = type(value)
        if kind is str:
            texts.append(value)
        elif kind is dict:
            _gather(value.values(), texts)
        elif kind is list:
            _gather(value, texts)
