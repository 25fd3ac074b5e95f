"""Examples lie on the side of a rule that they claim, and `fit` leads to the side that keeps it."""

import re
from copy import deepcopy
from decimal import Decimal
from importlib import import_module

import pytest

from conformance.choices import SeededChoices, pick
from conformance.contracts.draft import Draft
from conformance.document.pointer import at, replaced, walk
from conformance.document.values import Raw
from conformance.document.write import write
from tests.contracts.kit import DEPLOYED, WITH_RULES, contract, documents, examples

SETTINGS = [*((spec, None) for spec in WITH_RULES), *DEPLOYED.items()]
JUNK = (None, True, 5, Decimal("1.5"), "", "\ud800", [], ["a"], {}, {"a": []}, Raw("NaN"), Raw("{"))


@pytest.mark.parametrize(("spec", "context"), SETTINGS)
def test_each_example_breaks_just_the_rule_that_it_names(spec, context):
    entry, found = contract(spec), examples(spec, context)
    for example in found:
        if not entry.oracle.is_valid(example.document):
            assert (example.rule, example.invariant) == (None, "validation"), example.kind
            assert len({v.pointer for v in entry.oracle.violations(example.document)}) == 1
            continue
        judgement = entry.rulebook.judge(example.document, example.context)
        assert {breach.rule for breach in judgement.broken} == {example.rule} - {None}, example.kind
        assert not (judgement.notes or judgement.unchecked), example.kind
        assert not (example.rule and judgement.open), example.kind
        assert re.fullmatch("[a-z0-9-]+", example.kind)
        assert context is None or example.context == context
        at(example.document, example.steps)
    assert {e.rule for e in found} == {None, *(rule.name for rule in entry.rulebook.rules)}
    assert len({(example.steps, example.kind) for example in found}) == len(found)


@pytest.mark.parametrize(("spec", "context"), SETTINGS)
def test_fit_makes_every_valid_document_keep_the_rules(spec, context):
    entry, contexts = contract(spec), set()
    for number, document in enumerate(documents(spec)):
        before = deepcopy(document)
        fitted, its = entry.rulebook.fit(document, choices=SeededChoices(number), context=context)
        assert document == before
        assert entry.oracle.is_valid(fitted)
        assert entry.rulebook.judge(fitted, its).clean
        if entry.name != "velox":  # a response with both outcomes has to lose one
            assert len(list(walk(fitted))) >= len(list(walk(document)))
        if entry.rulebook.needs_context:
            entry.check_context(its, "the context")
        contexts.add(write(its))
    assert (
        len(contexts) > 50 if entry.rulebook.needs_context and not context else len(contexts) == 1
    )


@pytest.mark.parametrize(("spec", "context"), SETTINGS)
def test_fit_mends_every_valid_example(spec, context):
    entry = contract(spec)
    for example in examples(spec):
        if entry.oracle.is_valid(example.document):
            fitted, its = entry.rulebook.fit(
                example.document, choices=SeededChoices(), context=context
            )
            assert entry.oracle.is_valid(fitted), example.kind
            assert entry.rulebook.judge(fitted, its).clean, example.kind


@pytest.mark.parametrize(("spec", "context"), SETTINGS)
def test_fit_leaves_the_kept_place_alone_whatever_it_holds(spec, context):
    # The module's own `fit`, since a rulebook forgives its failure on an invalid document.
    fit = import_module(f"conformance.builtin.{contract(spec).name}.rules").fit
    choices = SeededChoices(spec)
    for document in documents(spec):
        places = list(walk(document))
        for steps, value in (pick(choices, places) for _ in range(6)):
            for held in (value, pick(choices, JUNK), pick(choices, JUNK)):
                draft = Draft(replaced(document, steps, held), context, choices, steps)
                fit(draft)
                kept = at(draft.document, steps)
                if isinstance(held, dict):
                    assert list(kept) == list(held)
                else:
                    assert len(kept) == len(held) if isinstance(held, list) else kept is held
                write(draft.context).encode("utf-8")
                assert "\\ud800" not in write(draft.context)


def test_a_context_lets_a_near_miss_through_so_that_no_rule_hides_it():
    envelope = {**documents("verid")[0], "tool": " Pay\n"}
    fitted, context = contract("verid").rulebook.fit(
        envelope, keep=("tool",), choices=SeededChoices()
    )
    assert fitted["action"] in context["tools"][" Pay\n"]
    assert fitted["action"] in context["tools"]["Pay"]


def test_rewards_are_linked_even_when_no_action_can_be_added():
    from conformance.builtin.loyumi.samples import CATALOG, action, surface

    rewards = [{**CATALOG["items"][0], "id": f"r{n}", "actions": ["same"]} for n in range(3)]
    rulebook = contract("loyumi").rulebook
    for count in (0, 1, 2, 100):
        document = surface([{**CATALOG, "items": rewards}], [action("a", "x")] * count)
        for keep in (("actions",), ("components", 0, "items", 2, "actions", 0)):
            fitted, _ = rulebook.fit(document, keep=keep, choices=SeededChoices())
            assert rulebook.judge(fitted).clean
            assert contract("loyumi").oracle.is_valid(fitted)
