"""Schemas as they were at a git revision: `main:schemas/order.json`."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from conformance.diff import git
from conformance.errors import InputError, NoVerdictError

# A schema's neighbours may be anywhere in the repository. Rules are only read, to tell they differ.
_WANTED = (".json", ".yaml", ".yml", ".toml", ".py", ".jsonc", ".txt")
_LINK, _SUBMODULE = "120000", "160000"


class NotInRevisionError(InputError):
    pass


class _Item(NamedTuple):
    mode: str
    id: str
    repository: tuple[str, ...]  # the words that turn git to the submodule which holds it


@contextmanager
def checked_out(spec: str) -> Iterator[str]:
    """`spec` itself, or if it is REVISION:PATH, where that path now lies in a temporary copy."""
    name = spec.partition("#")[0]
    revision, colon, path = name.partition(":")
    if not (colon and revision) or os.path.lexists(name) or path.startswith("//"):
        yield spec
        return
    if not git.exists(revision):
        raise InputError(f"{name} is no file, and {revision!r} is no git revision here")
    # As git reads it, from the top; or else from the working directory.
    here = "".join(git.lines("rev-parse", "--show-prefix"))
    starts = [here] if path.startswith(("./", "../")) else ["", here]
    paths = [os.path.normpath(start + path) for start in starts]
    if not (inside := [each for each in paths if each.split("/")[0] not in (os.pardir, "")]):
        raise InputError(f"{path} is outside the git repository")
    with copy_of(revision) as copy:
        if not (found := next(filter(None, map(copy.find, inside)), None)):
            raise NotInRevisionError(f"the revision {revision} has no {path}")
        yield str(found) + spec[len(name) :]


@contextmanager
def copy_of(revision: str) -> Iterator["Copy"]:
    with TemporaryDirectory() as name:
        folder = Path(name).resolve()
        try:
            yield Copy(revision, folder)
        except InputError as error:
            error.args = (str(error).replace(f"{folder}{os.sep}", f"{revision}:"),)
            raise


class Copy:
    """The files of a revision, with its links and submodules, as far as they can be seen."""

    def __init__(self, revision: str, folder: Path) -> None:
        self.revision, self.folder = revision, folder
        self._hidden: dict[Path, str] = {}
        self._items = dict(self._listed(revision, folder, ()))
        links = [path for path, item in self._items.items() if item.mode == _LINK]
        self._write(path for path in self._items if path.name.lower().endswith(_WANTED))
        # Folders come before links, so that nothing is ever made through a link.
        for path in links:
            path.parent.mkdir(parents=True, exist_ok=True)
        for path, content in self._contents(links):
            path.symlink_to(os.fsdecode(content))
        targets = {path: Path(os.path.realpath(path)) for path in links}
        for path, target in targets.items():
            if not target.is_relative_to(folder):
                self._hidden[path] = "is a link that leaves the repository"
                path.unlink()
        self._write(targets.values())

    def find(self, inside: str) -> Path | None:
        """Where a path from the top lies, if the revision has it. Raises if that cannot be told."""
        path = self.folder / inside
        real = Path(os.path.realpath(path))
        for hidden, why in self._hidden.items():
            if real.is_relative_to(hidden) or hidden.is_relative_to(real):
                where = hidden.relative_to(self.folder)
                raise NoVerdictError(f"in {self.revision}, {where} {why}")
        self._write([real])
        if os.path.lexists(path) and not os.path.exists(path):
            raise NoVerdictError(
                f"in {self.revision}, {inside} is a link to what git does not track"
            )
        return path if os.path.exists(path) else None

    def _listed(
        self, tree: str, folder: Path, repository: tuple[str, ...]
    ) -> Iterator[tuple[Path, _Item]]:
        listing = os.fsdecode(git.output(*repository, "ls-tree", "-r", "-z", "--full-tree", tree))
        for line in filter(None, listing.split("\0")):
            about, _, name = line.partition("\t")
            (mode, _, key), path = about.split(), folder / name
            if os.pardir in PurePosixPath(name).parts or not path.is_relative_to(folder):
                continue
            if mode != _SUBMODULE:
                yield path, _Item(mode, key, repository)
                continue
            inner = ("--git-dir", str(git.top() / path.relative_to(self.folder) / ".git"))
            if git.succeeds(*inner, "cat-file", "-e", key):
                yield from self._listed(key, path, inner)
            else:
                self._hidden[path] = f"is a submodule whose commit {key[:12]} has not been fetched"

    def _write(self, paths: Iterable[Path]) -> None:
        held = (path for path in paths if path in self._items and self._items[path].mode != _LINK)
        for path, content in self._contents([path for path in held if not path.exists()]):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    def _contents(self, paths: list[Path]) -> Iterator[tuple[Path, bytes]]:
        for repository in {self._items[path].repository for path in paths}:
            own = [path for path in paths if self._items[path].repository == repository]
            asked = "".join(f"{self._items[path].id}\n" for path in own).encode()
            answers = BytesIO(git.output(*repository, "cat-file", "--batch", given=asked))
            for path in own:
                if (size := answers.readline().split()[-1]).isdigit():
                    yield path, answers.read(int(size) + 1)[:-1]
                else:
                    self._hidden[path] = "has not been fetched"
