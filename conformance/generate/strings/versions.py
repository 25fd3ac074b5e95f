"""Probes of a version marker: its neighbours, and other spellings of its number."""

import re
from collections.abc import Iterator

from conformance.generate.strings import mistakes
from conformance.generate.strings.place import StringPlace, StringProbe

_NUMBER = re.compile(r"([0-9]{1,9})(?:\.([0-9]{1,9}))?")


def version_probes(_place: StringPlace, sample: str) -> Iterator[StringProbe]:
    found = _NUMBER.search(sample)
    if not found:  # the tag of a registry of types
        yield StringProbe("versioned-tag", sample + "_v2", mistakes.UNLISTED_WORD)
        return
    major, minor = int(found[1]), int(found[2] or 0)
    dot_zero = ".0" if found[2] else ""
    numbers = {
        "major-only": f"{major}",
        "next-minor": f"{major}.{minor + 1}",
        "next-major": f"{major + 1}{dot_zero}",
        "earlier-major": f"{max(major - 1, 0)}{'.9' if found[2] else ''}",
        "extra-zero": f"{major}.{minor}0",
        "with-patch": f"{major}.{minor}.0",
        "leading-zero": f"0{found[0]}",
        "with-v": f"v{found[0]}",
        "pre-release": f"{found[0]}-beta",
        "dot-replaced": f"{major}x{minor}",
    }
    for kind, number in numbers.items():
        text = sample[: found.start()] + number + sample[found.end() :]
        if text != sample:
            yield StringProbe(kind, text, mistakes.VERSION)
