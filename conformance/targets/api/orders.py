"""Documents in which members of one kind, such as a start and an end, are in order."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta

from conformance.document.pointer import Steps
from conformance.document.values import Json
from conformance.targets.api.inputs import Body
from conformance.targets.api.values import leaves, with_value

_FAR_AHEAD = date(2090, 3, 1)  # many services refuse the past


def in_order(body: Body, document: Json) -> Iterator[Json]:
    """Rising as they are declared, and falling."""
    alike: dict[tuple[Steps, str], list[Steps]] = defaultdict(list)
    for steps, value in leaves(document):
        formats = [node.format for node in body.branches_at(steps) if node.format]
        if type(value) is int or (isinstance(value, str) and formats):
            alike[steps[:-1], "number" if type(value) is int else formats[0]].append(steps)
    for direction in (1, -1):
        ordered = document
        for (_, kind), places in alike.items():
            for rank, steps in enumerate(places[::direction] if places[1:] else ()):
                value = _nth(kind, rank)
                if value and body.is_acceptable(changed := with_value(ordered, steps, value)):
                    ordered = changed
        if ordered is not document:
            yield ordered


def _nth(kind: str, rank: int) -> Json:
    day = _FAR_AHEAD + timedelta(days=rank)
    values = {
        "number": rank + 1,
        "date": f"{day}",
        "date-time": f"{day}T12:00:00Z",
        "time": f"{(9 + rank) % 24:02}:00:00Z",
    }
    return values.get(kind)
