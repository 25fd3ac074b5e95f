"""How many findings one mistake gives, whether they name it, and whether a narrowed run agrees."""

import copy
import json
import random
import sys
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from benchmarks._measure import SHARED
from benchmarks._yardstick import mutants
from conformance.contracts.contract import Contract
from conformance.document.parse import parse
from conformance.schema.load import schema_from
from tests.engine.harness import examine

DRAFT = "https://json-schema.org/draft/2020-12/schema"
_LARGEST = 3_500
_NOT_DROPPED = ("properties", "prefixItems", "patternProperties", "then", "else", "minContains")


def schemas() -> Iterator[tuple[str, Any]]:
    for file in sorted(SHARED.glob("hard-schemas/*.json")) + sorted(
        SHARED.glob("schemastore/*.json")
    ):
        original = json.loads(file.read_text())
        try:
            schema = mutants.inline(original, original)
            mutants.judge(schema)
        except (RecursionError, KeyError, TypeError, ValueError):
            continue
        if 60 < len(json.dumps(schema)) < _LARGEST and "$ref" not in json.dumps(schema):
            yield file.stem, schema
    yield from mutants.seeds().items()


def mistakes(schema: Any) -> Iterator[tuple[str, Any]]:
    for name, _, mutant in mutants.mutants(schema):
        yield name, mutant
    keywords = set()
    for path, node in mutants.sites(schema):
        for keyword in node:
            keywords.add(keyword)
            mutant = copy.deepcopy(schema)
            held = mutant
            for step in path:
                held = held[step]
            del held[keyword]
            if keyword not in _NOT_DROPPED:
                yield f"{'/'.join(map(str, path))}: ignores {keyword}", mutant


def target(schema: Any) -> type:
    is_valid = mutants.judge(schema)

    class Mutant:
        def hello(self, request: Any) -> Any:
            return {"name": "mutant"}

        def check(self, request: Any) -> Any:
            try:
                text = request["text"]
                parse(text)
                return {"accepted": is_valid(json.loads(text, parse_float=Decimal))}
            except Exception:
                return {"accepted": False}

    return Mutant


def main() -> None:
    each, seed = int(sys.argv[1]), int(sys.argv[2])
    counts: Counter[str] = Counter()
    for name, schema in schemas():
        if sys.argv[3:] and not any(w.startswith(name + " ") or w == name for w in sys.argv[3:]):
            continue
        try:
            contract = Contract(
                name, name, schema_from(parse(json.dumps({"$schema": DRAFT, **schema})))
            )
        except Exception:
            continue
        if examine(target(schema), contract=contract, examples=0).causes:
            print("unclean", name)
            continue
        every = list(mistakes(schema))
        if wanted := [w.partition(" ")[2] for w in sys.argv[3:] if w.startswith(name + " ")]:
            every = [e for e in every if e[0].endswith(tuple(wanted))]
        for label, mutant in random.Random(seed).sample(every, min(each, len(every))):
            try:
                build = target(mutant)
            except ValueError:
                continue
            run = examine(build, contract=contract, examples=0)
            found = [f for r in run.results for f in r.findings]
            if not found:
                continue
            counts["seen"] += 1
            counts["one"] += len(found) == 1
            counts["one cause"] += len(run.causes) == 1
            again = examine(build, contract=contract, examples=0, only=(found[0].id,))
            same = [c.code for c in again.causes] == [found[0].code]
            counts["same"] += same
            print(
                "ok " if len(found) == 1 else "TWO",
                "" if same else f"NARROW {[c.code for c in again.causes]}",
                name,
                label[-70:],
                "=>",
                [
                    (f.code, f.message[:60]) + ((f.id[-50:],) if len(found) > 1 or not same else ())
                    for f in found
                ],
            )
    print(counts)


if __name__ == "__main__":
    main()
