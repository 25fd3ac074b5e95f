"""Where the shipped `schemas/`, `corpora/` and example adapters are: in a wheel, or a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent

SCHEMAS = _ROOT / "schemas"
CORPORA = _ROOT / "corpora"
EXAMPLES = _ROOT / "examples"
