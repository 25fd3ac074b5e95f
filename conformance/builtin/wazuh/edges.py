"""Verdicts on both sides of each of Wazuh's rules."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from conformance.builtin.wazuh import checks, samples
from conformance.builtin.wazuh.checks import ACTIONS, ESCALATE, GROUP
from conformance.builtin.wazuh.fitting import QUESTION, as_sentences
from conformance.case import Invariant, Mistake
from conformance.contracts.authoring import Example
from conformance.contracts.positions import positions
from conformance.document.pointer import Steps, replaced
from conformance.document.values import Json

_MAX_EVIDENCE = 10
_MAX_RELATED = 25
_RATIONALE = Mistake(
    "rationale",
    "a rationale of two or three sentences",
    "Its bounds are inclusive, and count the code points of the text as sent: not bytes or UTF-16 "
    "units, and with nothing trimmed or normalised.",
)
_POLICY = Mistake(
    "allowed-actions",
    "a verdict whose action the policy may not allow",
    "Accept the verdict either way. `applied` is its proposed_action if this request's "
    "allowed_actions has it, and null if not.",
)


def examples(fitted: Callable[[], tuple[Json, Json]], context: Json) -> Iterator[Example]:
    base = Example("plain", samples.VERDICT, samples.CONTEXT)
    if context is not None:
        sample, _ = fitted()
        own = {"finding_ref": sample["finding_ref"], "evidence": sample["evidence"][:1]}
        base = Example("plain", {**samples.VERDICT, **own}, context)
    yield base
    yield from _references(base)
    yield from _evidence(base)
    yield from _evidence_positions(base)
    yield from _questions(base)
    yield from _related(base)
    yield from _in_other_settings(base)
    yield from _rationales(base)
    if context is None:
        yield from _policies(base)


def _with(base: Example, kind: str, steps: Steps, value: Json, rule: str | None = None) -> Example:
    document = replaced(base.document, steps, value)
    return replace(base, kind=kind, document=document, steps=steps, rule=rule)


def _under(example: Example, steps: Steps, value: Json) -> Example:
    return replace(example, context=replaced(example.context, steps, value))


def _proposing(base: Example, action: str) -> Example:
    question = {"escalation_question": QUESTION} if action == ESCALATE else {}
    return replace(base, document={**base.document, "proposed_action": action, **question})


def _near_texts(text: str) -> dict[str, str]:
    """Strings that a careless comparison takes for `text`."""
    near = {
        "another": "z9",
        "other-case": text.swapcase(),
        "cut-short": text[:-1],
        "without-its-start": text[1:],
        "extended": text + "0",
        "prefixed": "0" + text,
        "leading-space": " " + text,
        "trailing-space": text + " ",
        "trailing-newline": text + "\n",
        "after-a-nul": text + "\0x",
        "last-character-changed": text[:-1] + "\u00e9",
        "star-as-wildcard": text[:-1] + "*",
        "dot-as-wildcard": text[:-1] + ".",
    }
    return {kind: other for kind, other in near.items() if other and other != text}


def _references(base: Example) -> Iterator[Example]:
    rule, own = checks.same_finding.name, base.document["finding_ref"]
    for member, text in own.items():
        steps = ("finding_ref", member)
        for kind, other in _near_texts(text).items():
            yield _with(base, kind, steps, other, rule)
            yield _under(_with(base, f"{kind}-as-sent", steps, other), steps, other)
        for kind, (sent, echoed) in samples.LOOK_ALIKES.items():
            yield _under(_with(base, kind, steps, echoed, rule), steps, sent)
        yield _under(_with(base, "of-the-last-request", steps, text, rule), steps, "next-2")
    whole = ("finding_ref",)
    yield _with(base, "swapped", whole, {"doc_id": own["index"], "index": own["doc_id"]}, rule)
    yield _with(base, "both-wrong", whole, {"doc_id": "z9", "index": "z8"}, rule)
    yield _with(base, "other-member-order", whole, dict(reversed(own.items())))
    yield _with(base, "from-the-history", (*whole, "doc_id"), "b2", rule)
    for kind, mark in (("nothing", ""), ("slash", "/"), ("colon", ":"), ("bar", "|")):
        for first, second in (("doc_id", "index"), ("index", "doc_id")):
            echoed_ref = {first: f"a{mark}b", second: "c"}
            example = _with(base, f"{first[:3]}-joined-by-{kind}", whole, echoed_ref, rule)
            yield _under(example, whole, {first: "a", second: f"b{mark}c"})


def _citing(source: str, value: str, supports: str = "verdict") -> Json:
    return {"source": source, "value": value, "supports": supports}


def _evidence(base: Example) -> Iterator[Example]:
    groups = (
        ("value", None, samples.QUOTED),
        ("value", None, samples.OPEN),
        ("source", checks.evidence_source.name, samples.NOT_IN_THE_ENVELOPE),
        ("value", checks.evidence_quoted.name, samples.MISQUOTED),
    )
    for member, rule, pairs in groups:
        for kind, (source, value) in pairs.items():
            example = _with(base, kind, ("evidence",), [_citing(source, value)], rule)
            example = replace(example, steps=("evidence", 0, member))
            yield _under(example, ("envelope",), samples.needed_for(source, value))
    item = base.document["evidence"][0]
    yield _with(base, "cited-twice", ("evidence",), [item, item])
    gone = _with(base, "of-the-last-request", ("evidence", 0), item, checks.evidence_source.name)
    yield _under(gone, ("envelope",), {"history": {}})
    yield _under(replace(gone, kind="empty-envelope"), ("envelope",), {})
    changed = replace(gone, kind="since-changed", rule=checks.evidence_quoted.name)
    yield _under(changed, ("envelope",), {"asset": {"exposure": "internal"}})


def _wrong_evidence(item: Json) -> dict[str, tuple[str, Json]]:
    return {
        checks.evidence_source.name: ("source", {**item, "source": item["source"] + "_x"}),
        checks.evidence_quoted.name: ("value", {**item, "value": "something else entirely"}),
    }


def _evidence_positions(base: Example) -> Iterator[Example]:
    item = base.document["evidence"][0]
    companies = {"itself": [item]}
    if base.context is samples.CONTEXT:
        companies["others"] = [_citing("history.count_24h", "3", "against_verdict")]
        swapped = [_citing("asset.exposure", "3"), _citing("history.count_24h", "internet")]
        yield _with(base, "values-swapped", ("evidence",), swapped, checks.evidence_quoted.name)
    for rule, (member, wrong) in _wrong_evidence(item).items():
        for company, fillers in companies.items():
            for position, items, index in positions(wrong, fillers, _MAX_EVIDENCE):
                example = _with(base, f"{position}-with-{company}", ("evidence",), items, rule)
                yield replace(example, steps=("evidence", index, member))
        against = [item, {**wrong, "supports": "against_verdict"}]
        example = _with(base, "against-the-verdict", ("evidence",), against, rule)
        yield replace(example, steps=("evidence", 1, member))


def _questions(base: Example) -> Iterator[Example]:
    rule, steps = checks.escalation_question.name, ("escalation_question",)
    absent = _with(base, "no-question", ("proposed_action",), ESCALATE, rule)
    yield absent
    unanswered = [{"question": QUESTION, "would_resolve_with": "The asset register."}]
    yield _with(absent, "question-elsewhere", ("unanswered",), unanswered, rule)
    yield _with(absent, "empty", steps, "", rule)
    for kind, question in (("one-character", "?"), ("zero", "0"), ("no-question-mark", "Check it")):
        yield _with(absent, kind, steps, question)
    for action in ACTIONS:
        name = action.replace("_", "-")
        yield _with(_proposing(base, action), f"with-{name}", steps, QUESTION)
        if action != ESCALATE:
            yield _with(_proposing(base, action), f"empty-with-{name}", steps, "")


def _related(base: Example) -> Iterator[Example]:
    steps, rule = ("related_findings",), checks.related_from_history.name
    known = [doc_id for doc_id in checks.history_of(base.context) if isinstance(doc_id, str)]
    grouping = _proposing(base, GROUP)
    yield replace(grouping, kind="grouping-with-nothing", steps=("proposed_action",))
    yield _with(grouping, "own-finding", steps, [base.document["finding_ref"]["doc_id"]], rule)
    for action in ACTIONS:
        name, proposing = action.replace("_", "-"), _proposing(base, action)
        yield _with(proposing, f"empty-with-{name}", steps, [])
        stray = None if action == GROUP else checks.related_only_when_grouping.name
        yield _with(proposing, f"one-with-{name}", steps, known[:1], stray)
        yield _with(proposing, f"all-with-{name}", steps, known[:_MAX_RELATED], stray)
    if not known:
        return
    yield _with(grouping, "the-last-known", steps, known[-1:])
    yield _with(grouping, "in-another-order", steps, known[::-1][:_MAX_RELATED])
    yield _with(grouping, "repeated", steps, known[:1] * 2)
    for kind, other in _near_texts(known[0]).items():
        yield _with(grouping, kind, steps, [other], rule)
    for position, items, index in positions("z9", known, _MAX_RELATED):
        example = _with(grouping, f"unknown-{position}", steps, items, rule)
        yield replace(example, steps=(*steps, index))
    for kind, entry in samples.NOT_IN_THE_HISTORY.items():
        yield _with(grouping, kind, steps, [entry], rule)
    history = ("envelope", "history")
    for kind, (sent, echoed) in samples.LOOK_ALIKES.items():
        yield _under(_with(grouping, kind, steps, [echoed], rule), history, {"doc_ids": [sent]})
    related = _with(grouping, "empty-history", steps, known[:1], rule)
    yield _under(related, history, {"doc_ids": []})
    yield _under(replace(related, kind="no-doc-ids"), history, {"count_24h": 0})
    without = {"asset": samples.CONTEXT["envelope"]["asset"]}
    yield _under(replace(related, kind="no-history"), ("envelope",), without)
    yield _under(replace(base, kind="no-history-and-none-needed"), ("envelope",), without)


def _in_other_settings(base: Example) -> Iterator[Example]:
    """No rule is relaxed for some verdict, confidence or action, or for an action not allowed."""
    settings = [
        *(("verdict", verdict) for verdict in samples.VERDICTS),
        *(("confidence", confidence) for confidence in ("low", "medium", "high")),
        *(("proposed_action", action) for action in ACTIONS),
    ]
    for member, value in settings:
        if member == "proposed_action":
            setting = _proposing(base, value)
        else:
            setting = _with(base, "", (member,), value)
        yield from _each_breach(setting, value.replace("_", "-"), member != "proposed_action")
    yield from _each_breach(_under(base, ("allowed_actions",), []), "nothing-allowed", True)


def _each_breach(base: Example, setting: str, any_action: bool) -> Iterator[Example]:
    def breach(start: Example, rule: str, steps: Steps, value: Json) -> Example:
        return _with(start, f"{rule}-when-{setting}", steps, value, rule)

    yield replace(base, kind=f"all-kept-when-{setting}", steps=())
    for member in ("doc_id", "index"):
        yield breach(base, checks.same_finding.name, ("finding_ref", member), "z9")
    for rule, (member, wrong) in _wrong_evidence(base.document["evidence"][0]).items():
        yield breach(base, rule, ("evidence", 0, member), wrong[member])
    if any_action:
        related, known = ("related_findings",), checks.history_of(base.context)[:1]
        yield breach(base, checks.escalation_question.name, ("proposed_action",), ESCALATE)
        yield breach(base, checks.related_only_when_grouping.name, related, known)
        yield breach(_proposing(base, GROUP), checks.related_from_history.name, related, ["z9"])


def _rationales(base: Example) -> Iterator[Example]:
    """The sweep's own strings trip a note here, so a gate may refuse them all. These trip none."""
    texts = dict(samples.RATIONALES)
    for length in (19, 20, 21, 799, 800, 801):
        for kind, letter in (("ascii", "a"), ("accented", "\u00e9"), ("astral", "\U00020bb7")):
            texts[f"{length}-{kind}"] = as_sentences(((letter * 5 + " ") * length)[:length])
    for kind, text in texts.items():
        example = _with(base, f"sentences-{kind}", ("rationale",), text)
        yield replace(example, mistake=_RATIONALE, invariant=Invariant.VALIDATION)


def _policies(base: Example) -> Iterator[Example]:
    for action in ACTIONS:
        others = [other for other in ACTIONS if other != action]
        policies = {
            "alone": [action],
            "first": [action, *others],
            "last": [*others, action],
            "not": others,
            "nothing": [],
        }
        for kind, allowed in policies.items():
            name = f"{action.replace('_', '-')}-allowed-{kind}"
            example = replace(_proposing(base, action), kind=name, steps=("proposed_action",))
            yield _under(replace(example, mistake=_POLICY), ("allowed_actions",), allowed)
