"""A comparison from start to end: read two releases, compare them, and count the changes."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from conformance.diff.assumptions import Assumptions, MemberPolicy
from conformance.diff.changes import ReleaseChange, Verdict
from conformance.diff.inputs import (
    Given,
    Refs,
    Release,
    SchemaFolder,
    check_selection,
    is_a_copy,
    read_release,
)
from conformance.diff.levels import Levels, levelled
from conformance.diff.manifests import uncompared_terms
from conformance.diff.result import Diff, as_a_person_counts
from conformance.errors import InputError
from conformance.openapi.description import Description


class DiffOptions(Struct, frozen=True):
    direction: str
    members: MemberPolicy | None  # None: declared for descriptions, and open for schemas
    budget: float
    refs: Refs
    levels: Levels
    entries: Sequence[str] = ()
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()

    def read(self, given: Given) -> Release:
        return read_release(given, self.refs, self.entries)

    def members_for(self, release: Release) -> MemberPolicy:
        is_api = isinstance(release.content, Description)
        return self.members or (MemberPolicy.DECLARED if is_api else MemberPolicy.OPEN)


def diff(old: Given, new: Given, options: DiffOptions) -> Diff:
    after = options.read(new)
    is_same = old is new or is_a_copy(old, after)
    return compare_releases(after if is_same else options.read(old), after, options)


def compare_releases(old: Release, new: Release, options: DiffOptions) -> Diff:
    check_selection(new, options.entries, [*options.include, *options.exclude])
    is_chosen = options.entries or options.include or options.exclude  # a slip is worth a message
    is_api = isinstance(new.content, Description)
    assumed = Assumptions(options.members_for(new), options.budget, is_api=is_api)
    found = [] if old is new and not is_chosen else _changes(old, new, assumed, options)
    changes = [*as_a_person_counts(found), *uncompared_terms(old.terms, new.terms)]
    result = summed_up(changes, old.version, new, options)
    if result.failing and all(result.needs_open_members(each) for each in result.failing):
        # A member that is gone breaks only under the other policy, so the advice is tried first.
        other = compare_releases(old, new, replace(options, members=MemberPolicy.DECLARED))
        return replace(result, breaks_only_if_open=other.verdict is Verdict.COMPATIBLE)
    return result


def summed_up(
    changes: list[ReleaseChange], old_version: str | None, new: Release, options: DiffOptions
) -> Diff:
    is_api, versions = isinstance(new.content, Description), (old_version, new.version)
    members, own = options.members_for(new), tuple(levelled(e, options.levels) for e in changes)
    return Diff(new.name, options.direction, members, own, is_api, new.path, versions)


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
