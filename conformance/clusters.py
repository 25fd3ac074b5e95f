"""Sorting items into clusters by the keys that they share."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

T = TypeVar("T")


def by_key(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    return linked(items, lambda item: [key(item)])


def linked(items: Iterable[T], keys: Callable[[T], Iterable[Hashable]]) -> list[list[T]]:
    """The items in clusters: two that share a key are in one."""
    items = list(items)
    parents = list(range(len(items)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    holders: dict[Hashable, int] = {}
    for index, item in enumerate(items):
        for key in keys(item):
            parents[root(index)] = root(holders.setdefault(key, index))
    clusters: dict[int, list[T]] = {}
    for index, item in enumerate(items):
        clusters.setdefault(root(index), []).append(item)
    return list(clusters.values())
