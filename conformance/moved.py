"""Import paths that were released, and the modules that now stand behind them."""

import importlib.util
from importlib.machinery import ModuleSpec

_CONTRACTS = ("verid", "loyumi", "velox", "wazuh")
MOVED = {
    "live": "phases",
    "live.hooks": "phases.http.hooks",
    "reference": "builtin",
    "reference.velox_server": "builtin.velox.server",
    **{f"reference.{name}": f"builtin.{name}.reference" for name in _CONTRACTS},
    **{f"contracts.{name}": f"builtin.{name}.rules" for name in _CONTRACTS},
}


def find_spec(name: str, *_: object) -> ModuleSpec | None:
    """This module is a finder on `sys.meta_path`. It loads the new file under the old name."""
    package, _dot, inner = name.partition(".")
    if package != "conformance" or inner not in MOVED:
        return None
    current = importlib.util.find_spec(f"{package}.{MOVED[inner]}")
    assert current
    return importlib.util.spec_from_file_location(name, current.origin)
