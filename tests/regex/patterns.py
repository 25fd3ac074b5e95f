"""Patterns to test on: random ones, and those of the outside data."""

import json
from functools import cache

from tests.support import SHARED

_ATOMS = ("a", "a", "b", "b", "-", ".", "[ab]", "[^a]", r"\w", r"\W", r"\n", "(?i:A)", "(?s:.)")
_ASSERTIONS = ("^", "$", r"\b", r"\B", "(?m:^)", "(?m:$)")
_LOOKS = ("(?=", "(?!", "(?<=", "(?<!")
_COUNTS = ("*", "+", "?", "{2}", "{0,2}", "{2,3}", "{2,}", "*?", "+?")


def random_pattern(stream, *, references=False):
    groups = 0

    def part(depth):
        nonlocal groups
        roll = stream.random()
        if depth == 0 or roll < 0.15:
            if references and groups and stream.random() < 0.4:
                return f"\\{stream.randint(1, min(groups, 9))}"
            return stream.choice(_ASSERTIONS if stream.random() < 0.2 else _ATOMS)
        if roll < 0.5:
            return "".join(part(depth - 1) for _ in range(stream.randint(2, 3)))
        if roll < 0.62:
            return f"{stream.choice(_LOOKS)}{part(depth - 1)})"
        groups += 1
        if roll < 0.78:
            return f"({part(depth - 1)}|{part(depth - 1)})"
        return f"({part(depth - 1)}){stream.choice(_COUNTS)}"

    return stream.choice(("^%s$", "^%s$", "%s", "^%s", "%s$")) % part(3)


@cache
def real_patterns():
    found = set()

    def collect(members):
        if isinstance(members.get("pattern"), str):
            found.add(members["pattern"])
        if isinstance(members.get("patternProperties"), dict):
            found.update(members["patternProperties"])
        return members

    for path in SHARED.glob("**/*.json*"):
        text = path.read_text(encoding="utf-8")
        if '"pattern' in text:
            for document in text.split("\n") if path.suffix == ".jsonl" else [text]:
                json.loads(document or "0", object_hook=collect)
    return sorted(found)
