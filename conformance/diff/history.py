"""Comparing a release with every earlier one: those of its manifest, or git's tags."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from conformance.config import Config
from conformance.contracts.definitions import allows_anything, definitions_of
from conformance.contracts.load import BUILT_IN, split_spec
from conformance.diff import git, renames, revisions, tags
from conformance.diff.changes import Effect, ReleaseChange, Verdict, effects, worst
from conformance.diff.codes import ChangeCode
from conformance.diff.inputs import SUFFIXES, EntryPoints, Release, read_release
from conformance.diff.releases import last_licensed_break
from conformance.diff.result import Diff
from conformance.diff.run import compare_releases, read, summed_up
from conformance.errors import ExitStatus, InputError, NoVerdictError
from conformance.openapi.description import Description
from conformance.phrases import first_few, suggestion
from conformance.schema.load import Schema

_NOT_FETCHED = "unfetched releases"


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


def history(spec: str, config: Config) -> History:
    """With neither `--tags` nor `--revision`, every tag is a release."""
    globs, named, since = config.tags, config.revision, config.since
    new = read(spec, config)
    if not (globs or named) and any(each.versions for each in new.contracts):
        return History(spec, tuple(_of_manifest(new, config)))
    location = split_spec(spec)[0]
    if location in BUILT_IN or not os.path.exists(location):
        raise InputError(f"{spec} has no earlier versions in a manifest, and is no file in git")
    paths = _paths_in_git(location)
    names = tags.tags(globs) if globs or not named else []
    found = []
    if (globs or not named) and (why := _unfetched(names, config)):
        found.append(Earlier(_NOT_FETCHED, _unseen(ChangeCode.HISTORY_CUT, why, new, config)))
        since = since if since in (*names, *named) else None
    elif globs and not (names or named or config.allow_untagged):
        raise InputError(f"no git tag matches {first_few(globs, 3)}")
    for name in _since([*names, *named], since):
        if git.exists(name):
            try:
                diff = _against(name, paths, new, config)
            except NoVerdictError as error:
                diff = _unseen(ChangeCode.RELEASE_UNSEEN, str(error), new, config, name)
            found += [Earlier(name, diff)] if diff else []
        elif name != "HEAD":  # which names nothing until the first commit is made
            raise InputError(f"{name!r} is no git revision here")
    return History(spec, tuple(found))


def _paths_in_git(location: str) -> list[str]:
    """From the top: as it is written, and past any links."""
    top, written = git.top(), Path(os.path.normpath(Path.cwd() / location))
    ways = (written, written.parent.resolve() / written.name, written.resolve())
    paths = [each.relative_to(top).as_posix() for each in ways if each.is_relative_to(top)]
    if not paths:
        raise InputError(f"{location} is outside the git repository")
    return list(dict.fromkeys(paths))


def _unfetched(names: list[str], config: Config) -> str | None:
    if tags.is_cut_off(config.since if config.since in names else None):
        return "this clone is shallow; `git fetch --unshallow --tags` gets its earlier releases"
    if not (names or config.tags or config.allow_untagged) and tags.may_be_elsewhere():
        return (
            "this commit descends from no git tag; `git fetch --tags` gets them, "
            "and --allow-untagged says that there is none yet"
        )
    return None


def _against(revision: str, paths: list[str], new: Release, config: Config) -> Diff | None:
    """None if the file is younger than that release."""
    with revisions.copy_of(revision) as copy:
        if path := next(filter(None, map(copy.find, paths)), None) or _former(copy, paths, new):
            old = read(f"{path}{split_spec(new.spec)[1] or ''}", config)
            return compare_releases(replace(old, spec=f"{revision}:{paths[0]}"), new, config)
    return None


def _former(copy: revisions.Copy, paths: list[str], new: Release) -> Path | None:
    """Where the release has the file under another name. Raises if it may have it."""
    top, path = git.top(), paths[-1]
    folders = Path(path), *Path(path).parents[:-1]
    is_nested = any((top / each / ".git").exists() for each in folders)
    is_outside = not Path(top, paths[0]).resolve().is_relative_to(top)
    if is_nested or is_outside or git.succeeds("check-ignore", "-q", "--", str(top / path)):
        raise NoVerdictError(f"this repository does not track {path}, so {copy.revision} lacks it")
    for origin in renames.origins(copy.revision, path):
        if origin.is_sure and (found := copy.find(origin.path)):
            return found
        if origin.path.lower().endswith(SUFFIXES) and _is_like(copy.find(origin.path), new):
            raise NoVerdictError(
                f"{copy.revision} has {origin.path}, which went away as {path} came; "
                f"`conformance diff {copy.revision}:{origin.path} {new.spec}` compares the two"
            )
    return None


def _is_like(path: Path | None, new: Release) -> bool:
    """Whether a file is a description, or a schema that asks anything, as the release is."""
    with suppress(InputError):
        content = read_release(path, {}, tolerant=True).content if path else None
        if content is None or (isinstance(content, Schema) and allows_anything(content.root)):
            return False
        return isinstance(content, Description) == isinstance(new.content, Description)
    return False


def _unseen(code: ChangeCode, why: str, new: Release, config: Config, release: str = "") -> Diff:
    unknown = Effect(Verdict.UNKNOWN)
    change = ReleaseChange(code, "#", why, effects(unknown, unknown), release)
    return summed_up([change], None, new, config)


def _of_manifest(new: Release, config: Config) -> Iterator[Earlier]:
    contracts = new.contracts
    eldest = max(contracts, key=lambda each: len(each.versions))
    names = [version.name for version in eldest.versions]
    licensed = last_licensed_break(eldest)
    binding = _since([*names, licensed], licensed) if licensed else names
    for name in _since(names, config.since):
        schemas = {c.entry: v.schema for c in contracts for v in c.versions if v.name == name}
        first = next(iter(schemas.values()))
        if eldest.is_definition:  # the manifest lists no entry points, so one may be gone
            schemas |= {e: first.at(e.replace("%", "%25")) for e in definitions_of(first.at(""))}
        content = EntryPoints(schemas) if max(len(contracts), len(schemas)) > 1 else first
        old = Release(new.name, name, content, version=name)
        yield Earlier(name, compare_releases(old, new, config), name in binding)


def _since(names: list[str], first: str | None) -> list[str]:
    if first is not None and first not in names:
        advice = suggestion(first, names) or f"; they are {first_few(names, 8)}"
        raise InputError(f"--since {first} names no earlier release{advice}")
    return names if first is None else names[names.index(first) :]
