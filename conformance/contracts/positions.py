"""One item at each position of an array where an implementation might fail to look."""

from collections.abc import Iterator, Sequence

from conformance.document.values import Json


def positions(
    item: Json, fillers: Sequence[Json], max_items: int
) -> Iterator[tuple[str, list[Json], int]]:
    """A name, an array of `fillers` that holds `item` once, and the index of `item`."""
    layouts = {
        "alone": (1, 0),
        "first-of-3": (3, 0),
        "second-of-3": (3, 1),
        "last-of-3": (3, 2),
        "amid-the-most": (max_items, max_items // 2),
        "last-of-the-most": (max_items, max_items - 1),
    }
    for name, (length, index) in layouts.items():
        items = [fillers[position % len(fillers)] for position in range(length - 1)]
        items.insert(index, item)
        yield name, items, index
