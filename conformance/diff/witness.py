"""Making a witness one that a person would write: small, plain, and with the schema's examples."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import islice

from conformance.document.pointer import Steps, at, replaced, walk
from conformance.document.values import Json, type_of
from conformance.generate.shrink import smallest
from conformance.schema import evaluate
from conformance.schema.formats import check_format
from conformance.schema.node import Node
from conformance.solve.atoms import Items, Matches, Members
from conformance.solve.formula import FALSE, TRUE, Derived, Formula, both

_MOST_SHRUNK = 40  # values in a document. A larger one is large for its required members
_ITEMS_READ = 3
_MOST_TRIED = 4  # values at one place
_WORD, _NAME = "example", "extra"
_BY_FORMAT = {
    **dict.fromkeys(("uri", "iri", "url", "uri-reference", "iri-reference"), "https://example.com"),
    **dict.fromkeys(("email", "idn-email"), "user@example.com"),
    **dict.fromkeys(("hostname", "idn-hostname"), "example.com"),
    "uri-template": "https://example.com/{id}",
    "date-time": "2024-01-15T09:30:00Z",
    "date": "2024-01-15",
    "time": "09:30:00Z",
    "duration": "PT1H",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "uuid": "123e4567-e89b-42d3-a456-426614174000",
    "json-pointer": "/example",
    "byte": "ZXhhbXBsZQ==",
}

WillDo = Callable[[Json], bool]


@dataclass(eq=False)
class _Plain(Derived):
    """Every name and string, at any depth, is printable ASCII."""

    def expand(self) -> Formula:
        odd_name = Matches("[^!-~]|^$", True)
        inside = Items(0, self), Members(TRUE, self), Members(odd_name, FALSE)
        return both(Matches("[^ -~]", False), *inside)


PLAIN = _Plain()


def polished(
    document: Json,
    will_do: WillDo,
    root: Node,
    examples: Sequence[Json],
    not_null: Callable[[Node], Json],
) -> Json:
    """`document` is valid under `root`, and so is each that `will_do`.

    `not_null` gives another value of a subschema, or null if it knows of none.
    """
    if next(islice(walk(document), _MOST_SHRUNK, None), None) is None:
        is_plain = PLAIN.holds(document)
        document = smallest(document, lambda x: will_do(x) and (PLAIN.holds(x) or not is_plain))
    judges = _judges(root, document)
    # Tools disagree on whether `nullable` reaches into a list of values or a union.
    for _ in range(_MOST_TRIED):
        unsure = (
            (steps, not_null(judges[steps][0]))
            for steps, value in _in_sight(document)
            if value is None and any(n.enum or n.any_of for n in judges.get(steps, ()))
        )
        if not (edits := [each for each in unsure if each[1] is not None]):
            break
        before, document = document, _with_most_of(edits, document, will_do)
        if document is before:
            break
        judges = _judges(root, document)
    waiting = {
        steps: islice(_likelier(steps, value, judges, examples), _MOST_TRIED)
        for steps, value in _in_sight(document)
        if not isinstance(value, dict | list)
    }
    while edits := [(steps, new) for steps, rest in waiting.items() for new in islice(rest, 1)]:
        document = _with_most_of(edits, document, will_do)
        waiting = {steps: waiting[steps] for steps, new in edits if at(document, steps) is not new}
    return _renamed(document, will_do, judges)


def _in_sight(document: Json) -> list[tuple[Steps, Json]]:
    """Its values, less the later items of long arrays, which nobody reads."""
    return [
        (steps, value)
        for steps, value in walk(document)
        if all(isinstance(step, str) or step < _ITEMS_READ for step in steps)
    ]


def _judges(root: Node, document: Json) -> dict[Steps, list[Node]]:
    """The subschemas that hold at each place, the outermost first."""
    judges: dict[Steps, list[Node]] = {}
    for steps, node in evaluate.applied(evaluate.evaluate(root, document)):
        judges.setdefault(steps, []).append(node)
    return judges


def _with_most_of(edits: list[tuple[Steps, Json]], document: Json, will_do: WillDo) -> Json:
    """All the edits at once, or failing that each half in turn: few of them spoil a witness."""
    edited = reduce(lambda so_far, edit: replaced(so_far, *edit), edits, document)
    if will_do(edited):
        return edited
    if len(edits) == 1:
        return document
    half = len(edits) // 2
    return _with_most_of(edits[half:], _with_most_of(edits[:half], document, will_do), will_do)


def _likelier(
    steps: Steps, value: Json, judges: dict[Steps, list[Node]], examples: Sequence[Json]
) -> Iterator[Json]:
    """Other values for a place, the most natural first, that its subschemas take."""
    nodes = judges.get(steps, [])
    formats = [node.format for node in nodes if node.format]
    candidates = [*_parts(examples, steps)]
    for depth in range(len(steps), -1, -1):
        for node in judges.get(steps[:depth], ()):
            candidates += _parts(_examples_of(node), steps[depth:])
    if isinstance(value, str):
        candidates += [_BY_FORMAT[name] for name in formats if name in _BY_FORMAT] or [_WORD]
    for each in candidates:
        if isinstance(each, str) and any(check_format(name, each) is False for name in formats):
            continue
        is_like = type_of(each) == type_of(value) or value is None
        is_scalar = not isinstance(each, dict | list)
        if is_like and is_scalar and all(evaluate.evaluate(n, each).valid for n in nodes[:1]):
            yield each


def _examples_of(node: Node) -> list[Json]:
    source = node.source if isinstance(node.source, dict) else {}
    listed = source["examples"] if isinstance(source.get("examples"), list) else []
    return [*listed, *(source[key] for key in ("example", "default") if key in source)]


def _parts(examples: Sequence[Json], steps: Steps) -> Iterator[Json]:
    for example in examples:
        try:
            part = reduce(_inside, steps, example)
        except LookupError:
            continue
        yield part


def _inside(value: Json, step: str | int) -> Json:
    is_holder = isinstance(value, dict if isinstance(step, str) else list)
    return at(value if is_holder else {}, (step,))


def _renamed(document: Json, will_do: WillDo, judges: dict[Steps, list[Node]]) -> Json:
    """With a word for the first undeclared member of each object."""
    for steps, value in reversed(_in_sight(document)):
        if isinstance(value, dict) and _NAME not in value:
            nodes = judges.get(steps, [])
            unlisted = (name for name in value if not any(name in n.properties for n in nodes))
            strangers = (name for name in unlisted if not any(name in n.required for n in nodes))
            for stranger in islice(strangers, 1):
                members = at(document, steps).items()
                renamed = {_NAME if name == stranger else name: each for name, each in members}
                document = _with_most_of([(steps, renamed)], document, will_do)
    return document
