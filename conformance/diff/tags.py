"""The releases that git knows of, and whether it may know too few."""

from collections.abc import Sequence

from conformance.diff import git


def tags(globs: Sequence[str]) -> list[str]:
    """Those that the current commit descends from, the lowest version first."""
    if not git.exists("HEAD"):
        return []
    order = "-c", "versionsort.suffix=-"  # 1.0-rc1 comes before 1.0
    listing = "tag", "--list", "--no-column", "--merged", "HEAD", "--sort=v:refname"
    return git.lines(*order, *listing, "--", *globs)


def is_cut_off(since: str | None) -> bool:
    """Whether a shallow clone lacks commits, of all or of those since a release."""
    is_shallow = git.lines("rev-parse", "--is-shallow-repository") == ["true"]
    span = f"{since}..HEAD" if since else "HEAD"
    return is_shallow and bool(git.lines("rev-list", "--max-parents=0", span, "--"))


def may_be_elsewhere() -> bool:
    """A clone with no tag may have been fetched without them."""
    return git.exists("HEAD") and bool(git.lines("remote") or git.lines("tag", "--list"))
