"""A generated document on its way to keeping a contract's rules."""

from collections.abc import Iterator
from dataclasses import dataclass

from conformance.choices import Choices
from conformance.document.pointer import Steps, replaced
from conformance.document.values import Json


def find(document: Json, *steps: str | int) -> Json:
    """The value at `steps`, or None where the document has no such place."""
    for step in steps:
        if isinstance(document, dict):
            document = document.get(step)
        elif isinstance(document, list) and isinstance(step, int) and step < len(document):
            document = document[step]
        else:
            return None
    return document


def objects(document: Json, *steps: str | int) -> Iterator[tuple[Steps, dict[str, Json]]]:
    """Each object in the array at `steps`, with its place. Nothing where there is no array."""
    items = find(document, *steps)
    if isinstance(items, list):
        for index, item in enumerate(items):
            if isinstance(item, dict):
                yield (*steps, index), item


@dataclass
class Draft:
    """What a rules module's `fit` works on. The document may be invalid, in any way.

    `keep` is the place that the case is about. Its value stays; if it is an array or an object,
    it keeps its items or members, and only values inside those may change. An edit that would
    touch it is not made, and returns False. Edits copy: the original is never changed.
    """

    document: Json
    context: Json  # the deployment's own, or None: then `fit` sets one that suits the document
    choices: Choices
    keep: Steps | None = None

    def get(self, *steps: str | int) -> Json:
        return find(self.document, *steps)

    def is_free(self, steps: Steps) -> bool:
        """May the value at `steps` be replaced?"""
        return self.keep is None or self.keep[: len(steps)] != steps

    def set(self, steps: Steps, value: Json) -> bool:
        """Replace a value, or add a member to an object."""
        parent = self.get(*steps[:-1])
        if not self.is_free(steps) or not isinstance(parent, dict | list):
            return False
        if isinstance(parent, dict) and steps[-1] not in parent and self.keep == steps[:-1]:
            return False
        self.document = replaced(self.document, steps, value)
        return True

    def append(self, steps: Steps, item: Json) -> bool:
        items = self.get(*steps)
        if self.keep == steps or not isinstance(items, list):
            return False
        self.document = replaced(self.document, steps, [*items, item])
        return True
