"""What a contract's code said of the vectors, in place of that code.

Of any other document nothing is known, so a target may answer it either way.
"""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property

from conformance.choices import Choices
from conformance.contracts.authoring import Example, Rule
from conformance.contracts.canonical_form import CanonicalForm
from conformance.contracts.judgement import Breach, Judgement
from conformance.contracts.rules import Rulebook
from conformance.document.parse import inspect, parse
from conformance.document.pointer import Steps
from conformance.document.values import Json, identity
from conformance.errors import InputError
from conformance.published.vectors import BY_FUNCTION

_UNKNOWN = Breach("", "", "the suite has no vector for this document")


class KnownRules(Rulebook):
    def __init__(self, rules: Sequence[Rule], vectors: Sequence[Json], *, has_code: bool) -> None:
        super().__init__({rule.name: rule for rule in rules})
        self._vectors = [each for each in vectors if "same_as" not in each]
        self._has_code = has_code

    @property
    def has_fit(self) -> bool:
        return True

    def judge(self, document: Json, context: Json = None) -> Judgement:
        if not self._has_code:
            return Judgement()
        vector = self._by_value.get((identity(document), identity(context)), {})
        for rule in self.rules:
            if rule.id == vector.get("requirement"):
                return Judgement(broken=[Breach(rule.name, "", vector["reason"])])
        return Judgement() if vector.get("expect") == "accept" else Judgement(open=[_UNKNOWN])

    def fit(
        self, document: Json, *, keep: Steps | None = None, choices: Choices, context: Json = None
    ) -> tuple[Json, Json]:
        return document, context

    def examples(
        self, valid: Callable[[], Json], choices: Choices, context: Json = None
    ) -> Iterator[Example]:
        return iter(())

    def expected_fields(
        self, document: Json, context: Json, accepted: bool, abilities: Collection[str]
    ) -> dict[str, Json]:
        if accepted:
            fields = self._by_value.get((identity(document), identity(context)), {}).get("fields")
        else:
            fields = self._of_refusals.get(identity(context))
        wanted = (each for ability, each in (fields or {}).items() if ability in abilities)
        return {name: value for each in wanted for name, value in each.items()}

    @cached_property
    def _by_value(self) -> dict[object, Json]:
        found: dict[object, Json] = {}
        for vector in self._vectors:
            if vector["expect"] == "accept" or "requirement" in vector:
                with suppress(InputError):
                    value = inspect(vector["text"]).value
                    found[identity(value), identity(vector.get("context"))] = vector
        return found

    @cached_property
    def _of_refusals(self) -> dict[object, Json]:
        having = (each for each in self._vectors if "refusal_fields" in each)
        return {identity(each.get("context")): each["refusal_fields"] for each in having}


def known_texts(vectors: Sequence[Json]) -> Callable[[Json], str | None]:
    """In place of the function that gives a contract's own canonical text."""
    as_it_is_given = CanonicalForm(function=json.dumps).text_by_function

    @cache
    def texts() -> dict[str | None, str]:
        return {
            as_it_is_given(parse(each["text"])): each["canonical"][BY_FUNCTION]
            for each in vectors
            if BY_FUNCTION in each.get("canonical", ())
        }

    return lambda value: texts().get(json.dumps(value))
