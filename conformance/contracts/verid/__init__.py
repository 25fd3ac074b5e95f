"""Verid's module of rules."""

from conformance.contracts.verid.checks import (
    hashed_counterparty,
    iso_currency,
    iso_region,
    real_instant,
    registered_action,
    registered_tool,
)
from conformance.contracts.verid.decision import expected_fields
from conformance.contracts.verid.edges import examples
from conformance.contracts.verid.fitting import fit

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
