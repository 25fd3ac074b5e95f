"""The steps between a contract's released versions."""

import re
from collections.abc import Iterator
from itertools import pairwise

from conformance.contracts.contract import Contract, Version
from conformance.document.values import Json


def _releases(contract: Contract) -> list[Version]:
    return [*contract.versions, Version(contract.version or "latest", contract.schema)]


def steps_that_must_add(contract: Contract) -> Iterator[tuple[Version, Version]]:
    """Every step, bar one to a new major version under a new `$id`, which may break."""
    for earlier, later in pairwise(_releases(contract)):
        if not (_is_new_major(earlier, later) and _identifier(earlier) != _identifier(later)):
            yield earlier, later


def last_licensed_break(contract: Contract) -> str | None:
    """The name of the latest release that began a new major version under a new `$id`."""
    adding = {later.name for _, later in steps_that_must_add(contract)}
    names = [each.name for each in _releases(contract)[1:] if each.name not in adding]
    return names[-1] if names else None


def still_binding(contract: Contract) -> list[Version]:
    """The earlier releases whose documents an implementation of the latest must accept."""
    *earlier, latest = _releases(contract)
    return [version for version in earlier if not _is_new_major(version, latest)]


def _is_new_major(earlier: Version, later: Version) -> bool:
    before, after = (re.search(r"[0-9]+", version.name) for version in (earlier, later))
    return bool(before and after and int(after[0]) > int(before[0]))


def _identifier(version: Version) -> Json:
    document = version.schema.document
    return document.get("$id", document.get("id")) if isinstance(document, dict) else None
