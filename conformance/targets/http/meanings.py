"""Which statuses accept a document, and which refuse it."""

import re

from conformance.errors import InputError
from conformance.targets.options import HttpOptions

_STATUSES = re.compile(r"([2-5])xx|([2-5]\d\d)(?:-([2-5]\d\d))?", re.ASCII)


class Meanings:
    """A status that the user names loses its usual meaning."""

    def __init__(self, options: HttpOptions) -> None:
        accepts = _statuses("--accept-status", options.accept_status)
        refuses = _statuses("--refuse-status", options.refuse_status)
        if both := accepts & refuses:
            raise InputError(f"--accept-status and --refuse-status both name {min(both)}")
        self.accepts = accepts or frozenset(range(200, 300)) - refuses
        self.refuses = refuses or frozenset((400, 413, 422)) - accepts

    def verdict(self, status: int) -> bool | None:
        return status in self.accepts if status in self.accepts or status in self.refuses else None


def _statuses(flag: str, listed: str | None) -> frozenset[int]:
    found: set[int] = set()
    for word in [] if listed is None else listed.split(","):
        match = _STATUSES.fullmatch(word.strip().lower())
        first = int(match[2] or f"{match[1]}00") if match else 1
        last = int(match[3] or match[2] or f"{match[1]}99") if match else 0
        if last < first:
            raise InputError(f"{flag} takes statuses such as 200,202-204,4xx, not {word!r}")
        found.update(range(first, last + 1))
    return frozenset(found)
