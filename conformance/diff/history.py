"""Comparing a release with every earlier one: those of its manifest, or git's tags."""

import os
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from conformance.contracts.load import BUILT_IN, split_spec
from conformance.diff import revisions
from conformance.diff.changes import Verdict, worst
from conformance.diff.inputs import EntryPoints, Release
from conformance.diff.releases import last_licensed_break
from conformance.diff.result import Diff
from conformance.diff.run import DiffOptions, compare_releases
from conformance.errors import ExitStatus, InputError
from conformance.phrases import first_few, suggestion


class Earlier(Struct, frozen=True):
    name: str  # the tag, or the version in the manifest
    diff: Diff
    binding: bool = True  # not so before a new major version under a new `$id`


class History(Struct, frozen=True):
    spec: str
    releases: tuple[Earlier, ...]  # the oldest first

    def revised(self, change: Callable[[list[Diff]], list[Diff]]) -> "History":
        """With the comparisons that bind passed through `change`, all together."""
        diffs = iter(change([each.diff for each in self.releases if each.binding]))
        releases = (replace(e, diff=next(diffs)) if e.binding else e for e in self.releases)
        return replace(self, releases=tuple(releases))

    @property
    def verdict(self) -> Verdict:
        return worst(*(each.diff.verdict for each in self.releases if each.binding))

    @property
    def first_broken(self) -> Earlier | None:
        """The oldest release with a break that is not waived."""
        broken = (each for each in self.releases if each.diff.exit_status is ExitStatus.VIOLATION)
        return next((each for each in broken if each.binding), None)

    @property
    def first_failed(self) -> Earlier | None:
        """That one, or else the oldest release that is undecided."""
        failed = (each for each in self.releases if each.binding and each.diff.exit_status)
        return self.first_broken or next(failed, None)

    @property
    def exit_status(self) -> ExitStatus:
        return self.first_failed.diff.exit_status if self.first_failed else ExitStatus.HOLDS


def history(
    spec: str, options: DiffOptions, tags: Sequence[str], named: Sequence[str], since: str | None
) -> History:
    """`named` are revisions to compare with as well. With neither them nor `tags`, any tag is."""
    new = options.read(spec)
    if not (tags or named) and any(each.versions for each in new.contracts):
        return History(spec, tuple(_of_manifest(new, options, since)))
    location, entry = split_spec(spec)
    if location in BUILT_IN or not os.path.exists(location):
        raise InputError(f"{spec} has no earlier versions in a manifest, and is no file in git")
    names = revisions.tags(tags) if tags or not named else []
    if not (names or named):
        wanted = f"matches {first_few(tags, 3)}" if tags else "is here"
        raise InputError(
            f"no git tag {wanted}; a shallow clone needs `git fetch --unshallow --tags`"
        )
    path = f"./{os.path.relpath(location)}".replace(os.sep, "/") + (entry or "")
    found = []
    for name in _since([*names, *named], since):
        try:
            with revisions.checked_out(f"{name}:{path}") as old:
                found.append(Earlier(name, compare_releases(options.read(old), new, options)))
        except revisions.NotInRevisionError:
            continue  # it is younger than that release
    return History(spec, tuple(found))


def _of_manifest(new: Release, options: DiffOptions, since: str | None) -> Iterator[Earlier]:
    contracts = new.contracts
    eldest = max(contracts, key=lambda each: len(each.versions))
    names = [version.name for version in eldest.versions]
    licensed = last_licensed_break(eldest)
    binding = _since([*names, licensed], licensed) if licensed else names
    for name in _since(names, since):
        schemas = {c.entry: v.schema for c in contracts for v in c.versions if v.name == name}
        content = EntryPoints(schemas) if len(contracts) > 1 else next(iter(schemas.values()))
        old = Release(new.name, name, content, version=name)
        yield Earlier(name, compare_releases(old, new, options), name in binding)


def _since(names: list[str], first: str | None) -> list[str]:
    if first is not None and first not in names:
        advice = suggestion(first, names) or f"; they are {first_few(names, 8)}"
        raise InputError(f"--since {first} names no earlier release{advice}")
    return names if first is None else names[names.index(first) :]
