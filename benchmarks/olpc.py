"""The profile `olpc` beside securesystemslib, on random values and on the sweep of any JSON."""

import json
import subprocess
from itertools import chain

from benchmarks._measure import table
from benchmarks._sdks import environment
from conformance.contracts.load import load_contract
from conformance.document.canonical import OLPC, canonical
from conformance.document.parse import parse
from conformance.errors import InputError
from conformance.generate.cases import Generator
from conformance.schema.verdict import BIG_INTEGER, Expect

PEER = """
import json, sys
from securesystemslib.exceptions import FormatError
from securesystemslib.formats import encode_canonical

def written(text):
    try:
        return encode_canonical(json.loads(text))
    except FormatError:
        return None

json.dump([written(text) for text in json.load(sys.stdin)], sys.stdout)
"""


def ours(text: str) -> str | None:
    try:
        return canonical(parse(text), OLPC).decode()
    except InputError:
        return None


def row() -> list[object]:
    generator = Generator(load_contract({})[0])
    cases = chain(generator.sweep(), generator.random(1, 10_000, valid_only=True, hypothesis=False))
    valid = (c for c in cases if c.expect is Expect.ACCEPT or c.latitude == (BIG_INTEGER,))
    texts = list(dict.fromkeys(case.text for case in valid))
    python = environment("tuf==7.0.1", "securesystemslib==1.6.0") / "bin" / "python"
    asked = json.dumps(texts).encode()
    theirs = json.loads(subprocess.check_output([python, "-c", PEER], input=asked))
    unlike = [text for text, its in zip(texts, theirs, strict=True) if ours(text) != its]
    return [f"{len(texts):,}", f"{theirs.count(None):,}", len(unlike), " ".join(unlike[:5])[:200]]


if __name__ == "__main__":
    table("olpc", ["Documents", "With no canonical form", "Differ", "Such as"], [row()])
