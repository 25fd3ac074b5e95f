"""Where Hypothesis keeps its Unicode tables. Left to itself, it would use the working directory."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from hypothesis import configuration


@contextmanager
def hypothesis_storage() -> Iterator[None]:
    """The user's cache folder, or failing that a temporary one."""
    # The user's own tests may share this process.
    earlier = configuration.storage_directory(intent_to_write=False).home_directory
    with ExitStack() as stack:
        folder = _cache_folder() or stack.enter_context(
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        )
        configuration.set_hypothesis_home_dir(folder)
        stack.callback(configuration.set_hypothesis_home_dir, earlier)
        yield


def _cache_folder() -> Path | None:
    try:
        caches = Path(os.environ.get("XDG_CACHE_HOME", ""))
        caches = caches if caches.is_absolute() else Path.home() / ".cache"
        folder = caches / "conformance" / "hypothesis"
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):  # the latter where the user has no home
        return None
    return folder if os.access(folder, os.W_OK) else None
