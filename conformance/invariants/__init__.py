"""The invariants. A new one is a module with a `CHECK`, and one line here."""

from conformance.invariants import (
    canonical,
    decimals,
    identifiers,
    robustness,
    rules,
    validation,
    versioning,
)

CHECKS = (
    validation.CHECK,
    identifiers.CHECK,
    decimals.CHECK,
    canonical.CHECK,
    versioning.CHECK,
    rules.CHECK,
    robustness.CHECK,
)
