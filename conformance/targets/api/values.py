"""Values at the places of a document: what the schema says there, fresh ones and spoilt ones."""

import string
from collections.abc import Iterable, Iterator
from decimal import Decimal
from random import Random

from conformance.document.pointer import Steps, at, replaced
from conformance.document.values import ABSENT, Json
from conformance.schema.evaluate import evaluate
from conformance.schema.node import Node

_ALPHABETS = (string.digits, "abcdef", "ABCDEF", string.ascii_lowercase, string.ascii_uppercase)


def value_at(document: Json, steps: Steps) -> Json:
    """`ABSENT` if there is none."""
    for step in steps:
        is_item = isinstance(document, list) and isinstance(step, int) and step < len(document)
        if not (is_item or (isinstance(document, dict) and step in document)):
            return ABSENT
        document = document[step]
    return document


def with_value(document: Json, steps: Steps, value: Json) -> Json:
    """`ABSENT` takes a member out. Objects that are missing on the way are made."""
    if not steps:
        return value
    holder = value_at(document, steps[:-1])
    if holder is ABSENT and value is not ABSENT and isinstance(steps[-1], str):
        return with_value(document, steps[:-1], {steps[-1]: value})
    if isinstance(holder, dict) and value is ABSENT:
        return replaced(document, steps[:-1], {k: v for k, v in holder.items() if k != steps[-1]})
    is_member = isinstance(holder, dict) and isinstance(steps[-1], str)
    is_item = value is not ABSENT and value_at(document, steps) is not ABSENT
    return replaced(document, steps, value) if is_member or is_item else document


def leaves(document: Json, steps: Steps = ()) -> Iterator[tuple[Steps, Json]]:
    """The strings and numbers near the top: those that can name something."""
    if isinstance(document, dict | list):
        inside = document if isinstance(document, dict) else range(min(len(document), 20))
        for step in inside if len(steps) < 5 else ():
            yield from leaves(at(document, (step,)), (*steps, step))
    elif type(document) in (str, int, Decimal):
        yield steps, document


def member_of(steps: Steps) -> str:
    return next((step for step in reversed(steps) if isinstance(step, str)), "")


def branches(nodes: Iterable[Node]) -> list[Node]:
    """The nodes, and all that may describe the same value."""
    found = list(dict.fromkeys(nodes))
    for node in found:
        others = (*node.refs, *node.all_of, *node.any_of, *node.one_of, node.then, node.else_)
        found += [each for each in dict.fromkeys(others) if each and each not in found]
    return found


def declared_at(nodes: Iterable[Node], steps: Steps) -> list[Node]:
    """The subschemas that any branch gives to a place."""
    found = list(nodes)
    for step in steps:
        inner = (_inside(node, step) for node in branches(found))
        found = [each for each in inner if each and not each.never]
    return found


def _inside(node: Node, step: str | int) -> Node | None:
    if isinstance(step, int):
        return node.prefix_items[step] if step < len(node.prefix_items) else node.items
    return node.properties.get(step, node.additional_properties)


def annotation(nodes: Iterable[Node], keyword: str) -> Json:
    sources = (each.source for each in branches(nodes) if isinstance(each.source, dict))
    return next((each[keyword] for each in sources if keyword in each), None)


def holds(node: Node, value: Json) -> bool:
    outcome = evaluate(node, value)
    return outcome.valid and not outcome.doubts


def suits(nodes: Iterable[Node], value: Json, like: Json) -> bool:
    """Whether a value is valid wherever another is, which must be valid somewhere."""
    judges = [node for node in nodes if holds(node, like)]
    return bool(judges) and all(holds(node, value) for node in judges)


def typed_like(value: Json, nodes: list[Node], like: Json) -> Json:
    """An id in the type that a place takes, or None: a URL has only text."""
    text = str(value)
    number = [int(text)] if text.isascii() and text.isdigit() and len(text) < 40 else []
    return next((each for each in (value, text, *number) if suits(nodes, each, like)), None)


def fresh(nodes: list[Node], old: Json, random: Random) -> Json:
    """Another value that is valid where `old` is, and likely to be unused. None if none is."""
    for candidate in _variations(old, nodes, random):
        if candidate != old and suits(nodes, candidate, old):
            return candidate
    return None


def _variations(old: Json, nodes: list[Node], random: Random) -> Iterator[Json]:
    def some(alphabet: str, count: int) -> str:
        return "".join(random.choices(alphabet, k=count))

    def another(character: str) -> str:
        return next((random.choice(each) for each in _ALPHABETS if character in each), character)

    if type(old) is int:
        for size in (10**9, 10**6, 10**4, 100, 100, 10, 10, 3):
            yield from (old + random.randint(1, size), old - random.randint(1, size))
    elif isinstance(old, str):
        for count in (8, 4, 2):
            for alphabet in (
                string.ascii_lowercase,
                string.digits,
                string.ascii_uppercase,
                "abcdef",
            ):
                yield from (old + some(alphabet, count), some(alphabet, count) + old)
                yield old[:-count] + some(alphabet, count) if count > 4 else old
            yield "".join(map(another, old))
        for start in (0, 1, *(len(old) // 2,) * 3, *(-4,) * 5, *(-2,) * 5, *(-1,) * 5):
            yield old[:start] + "".join(map(another, old[start:]))
    listed = [value for node in branches(nodes) for value in node.enum or ()]
    yield from random.sample(listed, min(len(listed), 5))
