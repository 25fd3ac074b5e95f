"""`python -m benchmarks [NAME...]`: each named benchmark in a process of its own, or all."""

import compileall
import subprocess
import sys
from pathlib import Path

NAMES = sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py"))

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"no benchmark is called {min(unknown)}; there are {', '.join(NAMES)}")
# As installing it would. A checkout has no bytecode where Python is told to write none.
compileall.compile_dir(Path(__file__).parents[1] / "conformance", quiet=1)
statuses = [
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode
    for name in sys.argv[1:] or NAMES
]
sys.exit(any(statuses))
