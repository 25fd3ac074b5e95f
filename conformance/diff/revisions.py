"""Schemas as they were at a git revision: `main:schemas/order.json`."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from conformance.errors import InputError

# A schema's neighbours may be anywhere in the repository, and a contract's rules are in Python.
_WANTED = (".json", ".yaml", ".yml", ".toml", ".py", ".jsonc", ".txt")


class NotInRevisionError(InputError):
    pass


def tags(globs: Sequence[str]) -> list[str]:
    """Those that the current commit descends from, the lowest version first."""
    if not _git("rev-parse", "--git-dir"):
        raise InputError("there is no git repository here, and so no tags to compare with")
    order = "-c", "versionsort.suffix=-"  # 1.0-rc1 comes before 1.0
    listed = _git(*order, "tag", "--list", "--merged", "HEAD", "--sort=v:refname", "--", *globs)
    return os.fsdecode(listed).splitlines()


@contextmanager
def checked_out(spec: str) -> Iterator[str]:
    """`spec` itself, or if it is REVISION:PATH, where that path now lies in a temporary copy."""
    name = spec.partition("#")[0]
    revision, colon, path = name.partition(":")
    if not (colon and revision) or os.path.lexists(name) or path.startswith("//"):
        yield spec
        return
    if revision.startswith("-") or not _git("rev-parse", "--verify", "-q", f"{revision}^{{tree}}"):
        raise InputError(f"{name} is no file, and {revision!r} is no git revision here")
    here = _git("rev-parse", "--show-prefix").decode().strip()
    listing = _git("ls-tree", "-r", "-z", "--full-tree", revision)
    blobs = {
        os.fsdecode(name): about.split()[2]
        for about, _, name in (line.partition(b"\t") for line in listing.split(b"\0") if line)
        if about.startswith(b"100")
    }
    # As git reads it, from the top; or else from the working directory.
    starts = [here] if path.startswith(("./", "../")) else ["", here]
    for inside in (os.path.normpath(start + path) for start in starts):
        if inside == "." or any(f"{each}/".startswith(f"{inside}/") for each in blobs):
            break
    else:
        if Path(inside).parts[0] in (os.pardir, os.sep):
            raise InputError(f"{path} is outside the git repository")
        raise NotInRevisionError(f"the revision {revision} has no {path}")
    wanted = {n: blob for n, blob in blobs.items() if n == inside or n.lower().endswith(_WANTED)}
    with TemporaryDirectory() as folder:
        _extract(wanted, Path(folder))
        try:
            yield str(Path(folder, inside)) + spec[len(name) :]
        except InputError as error:
            raise InputError(str(error).replace(folder + os.sep, f"{revision}:")) from error


def _extract(blobs: dict[str, bytes], folder: Path) -> None:
    contents = BytesIO(
        _git("cat-file", "--batch", given=b"".join(b + b"\n" for b in blobs.values()))
    )
    for name in blobs:
        content = contents.read(int(contents.readline().split()[2]) + 1)[:-1]
        if ".." not in Path(name).parts:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


def _git(*arguments: str, given: bytes = b"") -> bytes:
    """What git prints, which is nothing if it fails."""
    try:
        return subprocess.run(["git", *arguments], input=given, capture_output=True).stdout
    except OSError as error:
        raise InputError(f"a revision needs git, which cannot be run: {error.strerror}") from error
