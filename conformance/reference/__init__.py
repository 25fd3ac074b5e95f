"""Correct implementations of the built-in contracts, written as an adopter would.

They import nothing from the rest of the package, so their agreement with it means something.
"""

_IMPLEMENTED = ("verid", "loyumi", "velox", "wazuh")


def target_for(contract_name: str) -> str | None:
    """The `--target` that runs the reference implementation of a contract, if there is one."""
    if contract_name not in _IMPLEMENTED:
        return None
    return f"python:{__name__}.{contract_name}:Implementation"
