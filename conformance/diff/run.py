"""A comparison from start to end: read two releases, compare them, and count the changes."""

from msgspec.structs import replace

from conformance.config import Config
from conformance.diff.assumptions import Assumptions, MemberPolicy
from conformance.diff.changes import ReleaseChange, Verdict
from conformance.diff.inputs import (
    Given,
    Release,
    SchemaFolder,
    check_selection,
    is_a_copy,
    read_release,
)
from conformance.diff.levels import levelled, read_levels
from conformance.diff.manifests import uncompared_terms
from conformance.diff.result import Diff, as_a_person_counts
from conformance.errors import InputError
from conformance.openapi.description import Description


def read(given: Given, config: Config) -> Release:
    return read_release(given, config.ref, config.entry)


def diff(old: Given, new: Given, config: Config) -> Diff:
    read_levels(config.level)  # a slip is named before the work is done
    after = read(new, config)
    is_same = old is new or is_a_copy(old, after)
    return compare_releases(after if is_same else read(old, config), after, config)


def compare_releases(old: Release, new: Release, config: Config) -> Diff:
    check_selection(new, config.entry, [*config.include, *config.exclude])
    is_chosen = config.entry or config.include or config.exclude  # a slip is worth a message
    is_api = isinstance(new.content, Description)
    assumed = Assumptions(_members(new, config), config.budget, is_api=is_api)
    found = [] if old is new and not is_chosen else _changes(old, new, assumed, config)
    changes = [*as_a_person_counts(found), *uncompared_terms(old.terms, new.terms)]
    result = summed_up(changes, old.version, new, config)
    if result.failing and all(result.needs_open_members(each) for each in result.failing):
        # A member that is gone breaks only under the other policy, so the advice is tried first.
        other = compare_releases(old, new, replace(config, members="declared"))
        return replace(result, breaks_only_if_open=other.verdict is Verdict.COMPATIBLE)
    return result


def summed_up(
    changes: list[ReleaseChange], old_version: str | None, new: Release, config: Config
) -> Diff:
    is_api, versions = isinstance(new.content, Description), (old_version, new.version)
    levels = read_levels(config.level)
    members, own = _members(new, config), tuple(levelled(e, levels) for e in changes)
    return Diff(new.name, config.direction, members, own, is_api, new.path, versions)


def _changes(
    old: Release, new: Release, assumed: Assumptions, config: Config
) -> list[ReleaseChange]:
    # Imported here, so that a file which has not changed costs no more than reading it.
    from conformance.diff.descriptions.operations import compare_descriptions
    from conformance.diff.sets import compare_files, compare_folders

    before, after = old.content, new.content
    if isinstance(before, Description) and isinstance(after, Description):
        return compare_descriptions(before, after, assumed, config.include, config.exclude)
    if isinstance(before, SchemaFolder) and isinstance(after, SchemaFolder):
        return compare_folders(before, after, assumed, config.entry)
    if not isinstance(before, Description | SchemaFolder) and not isinstance(
        after, Description | SchemaFolder
    ):
        return compare_files(before, after, assumed, config.entry)
    odd, other = (old, new) if isinstance(before, Description | SchemaFolder) else (new, old)
    what = "a folder of schemas" if isinstance(odd.content, SchemaFolder) else "an API description"
    raise InputError(f"{odd.spec} is {what}, but {other.spec} is not")


def _members(release: Release, config: Config) -> MemberPolicy:
    is_api = isinstance(release.content, Description)
    return MemberPolicy(config.members or ("declared" if is_api else "open"))
