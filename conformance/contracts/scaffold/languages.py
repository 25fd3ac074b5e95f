"""The languages that `init` writes an adapter in."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from conformance.shipped import EXAMPLES

_TEMPLATES = Path(__file__).parent
_ADVICE = "A run has no verdict until {file} names your own code."


class AdapterLanguage(NamedTuple):
    files: dict[str, Path]  # each name in the new folder, with its source; the user edits the first
    needs: str
    # Command lines, given the folder with a separator at its end.
    run: Callable[[str], list[str]]
    build: Callable[[str], list[str]] | None = None
    advice: str = _ADVICE


def _templates(*names: str) -> dict[str, Path]:
    return {name: _TEMPLATES / f"{Path(name).name}.template" for name in names}


def _examples(language: str, *names: str) -> dict[str, Path]:
    return {name: EXAMPLES / language / name for name in names}


def _class_path(folder: str) -> list[str]:
    places = (folder, f"{folder}lib/*", os.environ.get("CLASSPATH"))
    return ["-cp", os.pathsep.join(filter(None, places))]


LANGUAGES = {
    "python": AdapterLanguage(
        _templates("adapter.py"),
        "Run it with the Python that has your code.",
        lambda folder: [sys.executable, f"{folder}adapter.py"],
    ),
    "node": AdapterLanguage(
        _templates("adapter.cjs"),
        "It needs Node.js 18 or later.",
        lambda folder: ["node", f"{folder}adapter.cjs"],
    ),
    "go": AdapterLanguage(
        _templates("sdk.go") | _examples("go", "adapter.go", "go.mod"),
        "It needs Go 1.20 or later.",
        lambda folder: [f"{folder}adapter"],
        lambda folder: ["go", "build", "-C", folder, "-o", "adapter"],
    ),
    "java": AdapterLanguage(
        _templates("Sdk.java") | _examples("java", "Adapter.java"),
        "It needs Java 11 or later, and Jackson 2 (core, databind and annotations): put the jars "
        "in a folder lib beside it, unless they are on CLASSPATH.",
        lambda folder: ["java", *_class_path(folder), "Adapter"],
        lambda folder: [
            "javac",
            *_class_path(folder),
            f"{folder}Adapter.java",
            f"{folder}Sdk.java",
        ],
    ),
    "rust": AdapterLanguage(
        _templates("src/sdk.rs") | _examples("rust", "src/main.rs", "Cargo.toml"),
        "It needs Cargo, which fetches serde and serde_json.",
        lambda folder: [f"{folder}target/debug/adapter"],
        lambda folder: ["cargo", "build", "--manifest-path", f"{folder}Cargo.toml"],
    ),
}
