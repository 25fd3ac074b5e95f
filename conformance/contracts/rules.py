"""The promises of a contract that no keyword enforces, gathered from its module of rules."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from conformance.case import Mistake
from conformance.choices import Choices
from conformance.contracts.authoring import Example, Remark, Rule
from conformance.contracts.draft import Draft
from conformance.contracts.judgement import Breach, Judgement
from conformance.contracts.layout import Layout
from conformance.contracts.mending import Mender
from conformance.contracts.modules import failure_of
from conformance.contracts.search import found_examples
from conformance.document.pointer import Steps, pointer, walk
from conformance.document.values import Json, Raw
from conformance.errors import ConformanceError, InputError
from conformance.schema.node import Node

_KEEPS_EVERY_RULE = Mistake(
    "keeps-every-rule",
    "a document that keeps every rule",
    "It must be accepted: no check may be stricter than the contract. Work out any field that "
    "the reply adds from this request's own document and context.",
)


class Rulebook:
    """Rules and notes, and the optional `fit`, `examples`, `expected_fields` and `CONTEXTS`."""

    moves_values = False  # it puts other values in, as for a target's control

    def __init__(
        self,
        members: Mapping[str, Any] | None = None,
        origin: str = "",
        is_valid: Callable[[Json], bool] = lambda _: True,
        layout: Layout | None = None,
    ) -> None:
        self._members = members or {}
        self._origin = origin
        self._is_valid = is_valid
        found = (member for member in self._members.values() if isinstance(member, Rule))
        self._checks = list(dict.fromkeys(found))
        self.rules = [check for check in self._checks if check.binding]
        named: dict[str, str] = {}
        for each in self.rules:
            if (first := named.setdefault(each.id, each.name)) != each.name:
                raise InputError(f"{origin}: {first} and {each.name} both have the id {each.id}")
        self.notes = [check for check in self._checks if not check.binding]
        self._mender = Mender(layout or Layout(Node("", True)), self._checks)

    def __bool__(self) -> bool:
        return bool(self.rules)

    @property
    def needs_context(self) -> bool:
        return any(rule.needs_context for rule in self.rules)

    @property
    def has_fit(self) -> bool:
        return "fit" in self._members

    def member(self, name: str) -> Any:
        """What else the module of rules defines under that name, if anything."""
        return self._members.get(name)

    def named(self, name: str) -> Rule:
        """The rule or note of that name."""
        for check in self._checks:
            if check.name == name:
                return check
        raise InputError(f"{self._origin} has no rule called {name!r}")

    def mistake(self, name: str) -> Mistake:
        """What it points to when a document that breaks this rule is accepted."""
        return Mistake(name, f"a document that breaks the rule {name}", self.named(name).hint)

    def judge(self, document: Json, context: Json = None) -> Judgement:
        """What the rules say of a document that is valid under the schema."""
        judgement = Judgement()
        for check in self._checks:
            if check.needs_context and context is None:
                if check.binding:
                    judgement.unchecked.append(check.name)
                continue
            for remark in self._remarks(check, document, context):
                breach = Breach(check.name, pointer(remark.steps), remark.message, remark.steps)
                if not check.binding:
                    judgement.notes.append(breach)
                else:
                    (judgement.broken if remark.certain else judgement.open).append(breach)
        return judgement

    def fit(
        self, document: Json, *, keep: Steps | None = None, choices: Choices, context: Json = None
    ) -> tuple[Json, Json]:
        """The document, repaired to keep the rules, and a context that suits it. See `Draft`."""
        if context is None and self._members.get("CONTEXTS"):
            context = self._listed_context(document, choices)
        if not self._checks:
            return document, context
        draft = Draft(document, context, choices, keep)
        if "fit" not in self._members:
            self._mend(draft)
            return draft.document, context
        try:
            self._members["fit"](draft)
        except Exception as error:
            if self._is_plain_and_valid(document):
                raise self._failure("fit", error, document) from error
            # A near miss is refused whatever the rules say, so `fit` need not foresee them all.
            return document, draft.context
        return draft.document, draft.context

    def examples(
        self, valid: Callable[[], Json], choices: Choices, context: Json = None
    ) -> Iterator[Example]:
        """Documents on both sides of each rule. `valid` draws a schema-valid document."""

        def fitted() -> tuple[Json, Json]:
            return self.fit(valid(), choices=choices, context=context)

        unmet = [rule.name for rule in self.rules]
        for example in self._written_examples(fitted, context):
            if example.rule in unmet:
                unmet.remove(example.rule)
            yield self._with_mistake(example)
        if unmet and not (context is not None and "examples" in self._members):
            for example in found_examples(unmet, self.judge, self._is_valid, valid, fitted):
                yield self._with_mistake(example)

    def expected_fields(
        self, document: Json, context: Json, accepted: bool, abilities: Collection[str]
    ) -> dict[str, Json]:
        """What a reply must add. A field that is expected to be null may be absent on a refusal."""
        if "expected_fields" not in self._members:
            return {}
        try:
            return dict(self._members["expected_fields"](document, context, accepted, abilities))
        except Exception as error:
            raise self._failure("expected_fields", error, document) from error

    def _remarks(self, check: Rule, document: Json, context: Json) -> list[Remark]:
        try:
            said = check.check(document, context) if check.needs_context else check.check(document)
            remarks = [said] if isinstance(said, Remark) else [] if said is None else list(said)
            for remark in remarks:
                if not isinstance(remark, Remark) or not isinstance(remark.steps, tuple):
                    raise TypeError('a check yields broken(("member", 0), "why") or either(...)')
        except Exception as error:
            raise self._failure(check.name, error, document) from error
        return remarks

    def _mend(self, draft: Draft) -> None:
        is_valid = self._is_plain_and_valid(draft.document)

        def breaches_of(document: Json) -> list[Breach] | None:
            breaches = []
            for check in self._checks:
                if check.needs_context and draft.context is None:
                    continue
                try:
                    remarks = self._remarks(check, document, draft.context)
                except InputError:
                    if is_valid:  # `judge` will say so, if this document is ever sent
                        return None
                    continue  # checks are written for valid documents
                breaches += [Breach(check.name, "", each.message, each.steps) for each in remarks]
            return breaches

        self._mender.mend(draft, breaches_of, self._is_valid if is_valid else lambda _: True)

    def _is_plain_and_valid(self, document: Json) -> bool:
        return not any(type(part) is Raw for _, part in walk(document)) and self._is_valid(document)

    def _listed_context(self, document: Json, choices: Choices) -> Json:
        contexts = self._members["CONTEXTS"]
        start = choices.below(len(contexts))
        if "fit" not in self._members and self._is_plain_and_valid(document):
            for context in (*contexts[start:], *contexts[:start]):
                if self.judge(document, context).clean:
                    return context
        return contexts[start]

    def _written_examples(
        self, fitted: Callable[[], tuple[Json, Json]], context: Json
    ) -> Iterator[Example]:
        if "examples" not in self._members:
            return
        try:
            for example in self._members["examples"](fitted, context):
                if context is None:
                    yield example
                elif self._broken_names(example.document, context) == {example.rule} - {None}:
                    # A deployment has one context, so only what shows the same there is of use.
                    yield replace(example, context=context)
        except Exception as error:
            raise self._failure("examples", error) from error

    def _broken_names(self, document: Json, context: Json) -> set[str]:
        if not self._is_valid(document):
            return set()
        return {breach.rule for breach in self.judge(document, context).broken}

    def _with_mistake(self, example: Example) -> Example:
        if example.mistake:
            return example
        mistake = self.mistake(example.rule) if example.rule else _KEEPS_EVERY_RULE
        return replace(example, mistake=mistake)

    def _failure(self, name: str, error: Exception, document: Json = None) -> ConformanceError:
        if isinstance(error, ConformanceError):
            return error
        return failure_of(f"{self._origin}: {name}", error, document)
