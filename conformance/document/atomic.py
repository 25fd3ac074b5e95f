"""Writing files so that a failure leaves the earlier ones whole, and nothing beside them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def staged(folder: Path, content: bytes) -> Iterator[Path]:
    """A hidden file that is safely on the disk. It is removed, unless it has been renamed."""
    temporary = folder / f".{os.urandom(6).hex()}.tmp"
    try:
        with temporary.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield temporary
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_whole(path: Path, content: bytes) -> None:
    with staged(path.parent, content) as temporary:
        temporary.replace(path)
