"""What a file or a folder was called in a revision that lacks its present path."""

import os
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from conformance.diff import git


class Origin(NamedTuple):
    path: str  # an earlier one, from the top of the repository
    is_sure: bool  # or else it only went away as the other came


class _Step(NamedTuple):
    """From one commit to another, or to the working tree."""

    before: str
    after: str | None

    def moves(self, *flags: str) -> Iterator[tuple[str, str | None]]:
        """Each path that was renamed or copied, with its new one, or deleted, with none."""
        words = (
            ("diff-tree", self.before, self.after) if self.after else ("diff-index", self.before)
        )
        listing = git.output(*words, "-r", "-z", "--name-status", "--diff-filter=CDR", *flags, "--")
        fields = iter(os.fsdecode(listing).split("\0")[:-1])
        for status in fields:
            yield next(fields), None if status == "D" else next(fields)


def origins(revision: str, path: str) -> Iterator[Origin]:
    """The latest first. There is none if the path is new, and nothing else went away for it."""
    until = None
    while step := _arrival(revision, path, until):
        moves = list(step.moves("-M"))
        if not (source := _source(path, moves) or _copied(path, step)):
            inside = PurePosixPath(path)
            gone = (old for old, new in moves if not new or inside in PurePosixPath(new).parents)
            yield from (Origin(old, is_sure=False) for old in gone)
            return
        yield Origin(source, is_sure=True)
        path, until = source, step.before


def _arrival(revision: str, path: str, until: str | None) -> _Step | None:
    """The step by which a path came, between the revision and `until` or the working tree."""
    if until == revision:
        return None
    span, literal = f"{revision}..{until or 'HEAD'}", f":(top,literal){path}"
    commits = git.lines("rev-list", "--topo-order", span, "--", literal)
    if commits and git.exists(parent := f"{commits[-1]}^"):
        return _Step(parent, commits[-1])
    is_uncommitted = not (until or git.succeeds("cat-file", "-e", f"HEAD:{path}"))
    return _Step("HEAD" if is_uncommitted else revision, until)


def _source(path: str, moves: list[tuple[str, str | None]]) -> str | None:
    """A folder goes by its files. One that was rewritten on the way goes by its name."""
    for old, new in moves:
        if new and f"{new}/".startswith(f"{path}/") and old.endswith(rest := new[len(path) :]):
            return old.removesuffix(rest)
    namesakes = [old for old, new in moves if not new and _stem(old) == _stem(path)]
    return namesakes[0] if len(namesakes) == 1 else None


def _copied(path: str, step: _Step) -> str | None:
    """A copy is a rename once the original is gone."""
    top = git.top()
    copies = step.moves("-C", "--find-copies-harder")
    return _source(path, [m for m in copies if m[1] and not os.path.lexists(top / m[0])])


def _stem(path: str) -> str:
    return PurePosixPath(path).name.partition(".")[0]
