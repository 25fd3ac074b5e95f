"""Writing the report files, so that a failure damages no earlier one."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeAlias

from conformance.document.atomic import staged
from conformance.errors import InputError
from conformance.reports.console import tell
from conformance.reports.text import inert
from conformance.results import Event, Finished, Run

Format: TypeAlias = Callable[[Run], str | bytes]


def check_writable(
    folder: Path, *names: str, what: str = "the reports", flag: str = "--report-dir"
) -> None:
    """Makes the folder and tries a file in it, since a bad one is best known before the run."""
    with _writing_to(folder, what, flag):
        for name in names:
            if (folder / name).is_dir():
                raise IsADirectoryError(f"{name} is a folder")
        with staged(folder, b""):
            pass


class FileWriter:
    """Replaces its files only once all of them are safely on the disk."""

    def __init__(self, folder: Path, formats: Mapping[str, Format], *, announce: bool = True):
        self._folder = folder
        self._formats = formats
        self._announces = announce
        check_writable(folder, *formats)

    def __call__(self, event: Event) -> None:
        if not isinstance(event, Finished):
            return
        write_together(self._folder, {n: render(event.run) for n, render in self._formats.items()})
        if self._announces:
            tell(inert(f"Reports are in {self._folder}: {', '.join(self._formats)}") + "\n")


def write_together(folder: Path, contents: Mapping[str, str | bytes]) -> None:
    with _writing_to(folder, "the reports", "--report-dir"), ExitStack() as cleanup:
        ready = {
            name: cleanup.enter_context(staged(folder, _encoded(content)))
            for name, content in contents.items()
        }
        for name, path in ready.items():
            path.replace(folder / name)


def _encoded(content: str | bytes) -> bytes:
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


@contextmanager
def _writing_to(folder: Path, what: str, flag: str) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror or error
        message = f"cannot write {what} to {folder}: {cause}; {flag} names another place"
        raise InputError(inert(message)) from None
