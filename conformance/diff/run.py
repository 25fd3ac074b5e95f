"""A comparison from start to end: read two releases, compare them, and count the changes."""

from collections.abc import Sequence

from msgspec import Struct

from conformance.diff.assumptions import Assumptions, MemberPolicy
from conformance.diff.changes import ReleaseChange
from conformance.diff.inputs import (
    Given,
    Refs,
    Release,
    SchemaFolder,
    check_selection,
    is_a_copy,
    read_release,
)
from conformance.diff.result import Diff, as_a_person_counts
from conformance.errors import InputError
from conformance.openapi.description import Description


class DiffOptions(Struct, frozen=True):
    direction: str
    members: MemberPolicy | None  # None: declared for descriptions, and open for schemas
    budget: float
    refs: Refs
    entries: Sequence[str] = ()
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()

    def read(self, given: Given) -> Release:
        return read_release(given, self.refs, self.entries)


def diff(old: Given, new: Given, options: DiffOptions) -> Diff:
    after = options.read(new)
    is_same = old is new or is_a_copy(old, after)
    return compare_releases(after if is_same else options.read(old), after, options)


def compare_releases(old: Release, new: Release, options: DiffOptions) -> Diff:
    is_api = isinstance(new.content, Description)
    check_selection(new, options.entries, [*options.include, *options.exclude])
    members = options.members or (MemberPolicy.DECLARED if is_api else MemberPolicy.OPEN)
    is_chosen = options.entries or options.include or options.exclude  # a slip is worth a message
    assumed = Assumptions(members, options.budget)
    found = [] if old is new and not is_chosen else _changes(old, new, assumed, options)
    changes, versions = tuple(as_a_person_counts(found)), (old.version, new.version)
    return Diff(new.name, options.direction, members, changes, is_api, new.path, versions)


def _changes(
    old: Release, new: Release, assumed: Assumptions, options: DiffOptions
) -> list[ReleaseChange]:
    # Imported here, so that a file which has not changed costs no more than reading it.
    from conformance.diff.descriptions.operations import compare_descriptions
    from conformance.diff.sets import compare_files, compare_folders

    before, after = old.content, new.content
    if isinstance(before, Description) and isinstance(after, Description):
        return compare_descriptions(before, after, assumed, options.include, options.exclude)
    if isinstance(before, SchemaFolder) and isinstance(after, SchemaFolder):
        return compare_folders(before, after, assumed, options.entries)
    if not isinstance(before, Description | SchemaFolder) and not isinstance(
        after, Description | SchemaFolder
    ):
        return compare_files(before, after, assumed, options.entries)
    odd, other = (old, new) if isinstance(before, Description | SchemaFolder) else (new, old)
    what = "a folder of schemas" if isinstance(odd.content, SchemaFolder) else "an API description"
    raise InputError(f"{odd.spec} is {what}, but {other.spec} is not")
