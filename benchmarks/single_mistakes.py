"""How many findings one mistake gives, and whether their code survives a narrowed run.

    python -m benchmarks.single_mistakes [SEED [SCHEMA ...]]

Each target is jsonschema-rs on a schema with one edit: a mutant of the yardstick, or a keyword
that is left out.
"""

import copy
import json
import random
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cache
from typing import Any
from unittest.mock import patch

from benchmarks._measure import SHARED, table
from benchmarks._yardstick import mutants
from conformance import api
from conformance.case import Case
from conformance.clusters import by_key
from conformance.contracts.contract import Contract
from conformance.document.parse import parse
from conformance.errors import ConformanceError
from conformance.generate.cases import Generator
from conformance.invariants.probed import code_of_keyword
from conformance.schema.load import schema_from

DRAFT = "https://json-schema.org/draft/2020-12/schema"
_LARGEST = 2_500  # bytes with references inlined: each mutant costs two runs
_KINDS = 4  # of mistake for each schema, with one mutant of each
_IGNORED = "ignores "
# To leave one of these out changes what its neighbours mean, which is more than one mistake.
_KEPT = ("properties", "patternProperties", "prefixItems", "minContains")


def schemas() -> Iterator[tuple[str, Any]]:
    for file in sorted([*SHARED.glob("hard-schemas/*.json"), *SHARED.glob("schemastore/*.json")]):
        original = json.loads(file.read_text())
        with suppress(RecursionError, KeyError, TypeError, ValueError):
            schema = mutants.inline(original, original)
            mutants.judge(schema)
            if len(json.dumps(schema)) < _LARGEST:
                yield file.stem, schema


def mistakes(schema: Any) -> Iterator[tuple[str, str, Any]]:
    """The kind, the name and the schema of each."""
    for name, family, mutant in mutants.mutants(schema):
        yield family, name, mutant
    for path, node in mutants.sites(schema):
        for keyword in (each for each in node if each not in _KEPT):
            mutant = part = copy.deepcopy(schema)
            for step in path:
                part = part[step]
            del part[keyword]
            yield _IGNORED + keyword, "/".join(map(str, path)), mutant


def validator(schema: Any) -> Any:
    is_valid = mutants.judge(schema)

    def validate(text: str) -> None:
        try:
            parse(text)
            holds = is_valid(json.loads(text, parse_float=Decimal))
        except (ConformanceError, RecursionError):
            holds = False
        if not holds:
            raise ValueError

    return validate


class _Remembering(Generator):
    def sweep(self) -> Iterator[Case]:
        return iter(_sweep(self.contract))


@cache
def _sweep(contract: Contract) -> list[Case]:
    return list(Generator(contract).sweep())


def scores(name: str, schema: Any, seed: int) -> Iterator[dict[str, bool]]:
    contract = Contract(name, name, schema_from(parse(json.dumps({"$schema": DRAFT, **schema}))))
    if api.run(contract, target=validator(schema), examples=0).exit_status:
        return  # the validator has mistakes of its own here
    choices = random.Random(seed)
    kinds = by_key(mistakes(schema), lambda each: each[0])
    for kind, place, mutant in map(choices.choice, choices.sample(kinds, min(len(kinds), _KINDS))):
        try:
            target = validator(mutant)
        except ValueError:
            continue
        run = api.run(contract, target=target, examples=0)
        if not (found := [finding for result in run.results for finding in result.findings]):
            continue
        again = api.run(contract, target=target, examples=0, only=found[0].id)
        score = {
            "Give one finding": len(found) == 1,
            "Give one cause": len(run.causes) == 1,
            "Keep their code under `--only`": [c.code for c in again.causes] == [found[0].code],
        }
        code = code_of_keyword(kind.removeprefix(_IGNORED))
        if kind.startswith(_IGNORED) and code not in _OF_SUBSCHEMAS:
            holders = map(
                code_of_keyword, {"contains", "propertyNames", "not"} & {*place.split("/")}
            )
            codes = {code, *_ALSO.get(code, ()), *holders}
            score["Of ignored keywords, get its code"] = run.causes[0].code in codes
        if not all(score.values()):
            shown = [(each.code, each.id) for each in found], [each.code for each in again.causes]
            print(f"{name}: {place} ({kind}):", *shown, file=sys.stderr)
        yield score


# A keyword that hands a value on is rightly named by what its subschema then fails to check.
_OF_SUBSCHEMAS = set(map(code_of_keyword, (None, "items", "additionalProperties", "if")))
# The narrower codes that a keyword has where a place allows only one kind of near miss.
_ALSO = {
    "type-not-enforced": ("fraction-accepted", "null-accepted", "null-as-absent-accepted"),
    "pattern-not-enforced": ("any-string-accepted",),
    "enum-not-enforced": ("any-string-accepted",),
    "required-not-enforced": ("required-member-defaulted",),
}


def main() -> None:
    seed, chosen = int(sys.argv[1]) if sys.argv[1:] else 0, sys.argv[2:]
    right: Counter[str] = Counter()
    asked: Counter[str] = Counter()
    with patch("conformance.engine.task.Generator", _Remembering):
        for name, schema in schemas():
            with suppress(ConformanceError):  # it is no draft 2020-12 schema
                for score in scores(name, schema, seed) if name in chosen or not chosen else ():
                    right.update(score)
                    asked.update(list(score))
    rows = [(key, right[key], asked[key], f"{right[key] / asked[key]:.1%}") for key in asked]
    table("Single mistakes", ("Mistakes that", "Count", "Of", "Share"), rows)


if __name__ == "__main__":
    main()
