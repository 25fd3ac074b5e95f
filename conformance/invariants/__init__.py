"""The invariants. A new one is a module with a `CHECK`, and one line here.

Another package adds one through the entry point group `conformance.invariants`.
"""

from functools import cache

from conformance.entry_points import installed
from conformance.errors import InputError
from conformance.invariants import (
    canonical,
    decimals,
    identifiers,
    interop,
    robustness,
    rules,
    validation,
    versioning,
)
from conformance.invariants.check import Check

CHECKS = (
    validation.CHECK,
    identifiers.CHECK,
    decimals.CHECK,
    canonical.CHECK,
    versioning.CHECK,
    rules.CHECK,
    robustness.CHECK,
    interop.CHECK,
)


@cache
def added_checks() -> tuple[Check, ...]:
    found = {name: load() for name, load in installed("invariants").items()}
    for name, check in found.items():
        if not isinstance(check, Check):
            raise InputError(f"the invariant {name} of another package is not marked @invariant")
    return tuple(found.values())


def all_checks() -> tuple[Check, ...]:
    return (*CHECKS, *added_checks())
