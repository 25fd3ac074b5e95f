"""Writing the report files, so that a failure damages no earlier one."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from conformance.document.atomic import staged
from conformance.errors import InputError
from conformance.reports.console import tell
from conformance.reports.text import inert
from conformance.results import Event, Finished, Run


class FileWriter:
    """Replaces the files only once all of them are safely on the disk."""

    def __init__(self, folder: Path, formats: Mapping[str, Callable[[Run], str]]) -> None:
        self._folder = folder
        self._formats = formats
        with self._drafts() as draft:  # a bad folder is better known before the run than after
            for name in formats:
                if (folder / name).is_dir():
                    raise self._error(f"{name} is a folder")
            draft(b"")

    def __call__(self, event: Event) -> None:
        if not isinstance(event, Finished):
            return
        with self._drafts() as draft:
            drafts = {
                name: draft(render(event.run).encode()) for name, render in self._formats.items()
            }
            for name, path in drafts.items():
                path.replace(self._folder / name)
        tell(f"Reports are in {inert(str(self._folder))}: {', '.join(self._formats)}\n")

    @contextmanager
    def _drafts(self) -> Iterator[Callable[[bytes], Path]]:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with ExitStack() as drafts:
                yield lambda content: drafts.enter_context(staged(self._folder, content))
        except FileExistsError:
            raise self._error("it is a file") from None
        except OSError as error:
            raise self._error(error.strerror or str(error)) from None

    def _error(self, cause: str) -> InputError:
        folder = inert(str(self._folder))
        return InputError(
            f"cannot write the reports to {folder}: {cause}; --report-dir names another folder"
        )
