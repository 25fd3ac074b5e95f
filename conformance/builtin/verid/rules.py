"""Verid's module of rules."""

from conformance.builtin.verid.checks import (
    hashed_counterparty,
    iso_currency,
    iso_region,
    real_instant,
    registered_action,
    registered_tool,
)
from conformance.builtin.verid.decision import expected_fields
from conformance.builtin.verid.edges import examples
from conformance.builtin.verid.fitting import fit

__all__ = [
    "examples",
    "expected_fields",
    "fit",
    "hashed_counterparty",
    "iso_currency",
    "iso_region",
    "real_instant",
    "registered_action",
    "registered_tool",
]
