"""A property-based conformance suite for JSON Schema contracts.

The names below are the whole public Python surface. Each is imported on first use, so that the
command starts quickly.
"""

import importlib

TYPE_CHECKING = False  # importing `typing` alone would double the cost of this module
if TYPE_CHECKING:
    from conformance.case import Case as Case
    from conformance.contracts.authoring import Example as Example
    from conformance.contracts.authoring import broken as broken
    from conformance.contracts.authoring import either as either
    from conformance.contracts.authoring import note as note
    from conformance.contracts.authoring import rule as rule
    from conformance.contracts.draft import Draft as Draft
    from conformance.errors import ConformanceError as ConformanceError
    from conformance.pytest_plugin.suite import suite as suite
    from conformance.strategies import near_misses as near_misses
    from conformance.strategies import valid as valid

_HOMES = {
    "Case": "case",
    "ConformanceError": "errors",
    "Draft": "contracts.draft",
    "Example": "contracts.authoring",
    "broken": "contracts.authoring",
    "either": "contracts.authoring",
    "near_misses": "strategies",
    "note": "contracts.authoring",
    "rule": "contracts.authoring",
    "suite": "pytest_plugin.suite",
    "valid": "strategies",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
