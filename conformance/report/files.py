"""Writing the report files, so that a failure damages no earlier one."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from conformance.errors import InputError
from conformance.report.console import tell
from conformance.report.text import inert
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
            draft("probe", b"")

    def __call__(self, event: Event) -> None:
        if not isinstance(event, Finished):
            return
        with self._drafts() as draft:
            drafts = {
                name: draft(name, render(event.run).encode())
                for name, render in self._formats.items()
            }
            for name, path in drafts.items():
                path.replace(self._folder / name)
        tell(f"Reports are in {inert(str(self._folder))}: {', '.join(self._formats)}\n")

    @contextmanager
    def _drafts(self) -> Iterator[Callable[[str, bytes], Path]]:
        paths: list[Path] = []

        def draft(name: str, content: bytes) -> Path:
            paths.append(self._folder / f".{name}.{os.urandom(6).hex()}.tmp")
            with paths[-1].open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            return paths[-1]

        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            yield draft
        except FileExistsError:
            raise self._error("it is a file") from None
        except OSError as error:
            raise self._error(error.strerror or str(error)) from None
        finally:
            for path in paths:
                with suppress(OSError):
                    path.unlink()

    def _error(self, cause: str) -> InputError:
        folder = inert(str(self._folder))
        return InputError(
            f"cannot write the reports to {folder}: {cause}; --report-dir names another folder"
        )
