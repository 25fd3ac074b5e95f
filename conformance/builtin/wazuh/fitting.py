"""Making a generated verdict keep Wazuh's rules: mostly, by building its envelope from it."""

import re

from conformance.builtin.wazuh.checks import ACTIONS, ESCALATE, GROUP, history_of
from conformance.builtin.wazuh.evidence import exact_quote, follow
from conformance.choices import Choices, pick
from conformance.contracts.draft import Draft, objects
from conformance.contracts.leniency import as_text, is_text, readings
from conformance.document.pointer import Steps, walk
from conformance.document.values import Json

QUESTION = "Is this host meant to be reachable?"

_MAX_VALUE = 500
_RATIONALE_LENGTHS = range(20, 801)
_MAX_SEGMENTS = 12  # keeps a context within the depth that every JSON reader takes
_TITLES = ("SSH brute force", "Rootkit signature match", "Sudo by a new user", "Web shell upload")
_OPENINGS = ("It is odd.", "It recurs.", "It is new.", "No change.")
_TWO_OR_THREE_SENTENCES = re.compile(r"[A-Z][a-z ]+\.(?: [A-Z][a-z ]+\.){1,2}")
_NO_PART_OF_A_WORD = re.compile(r"[^\w\U00010000-\U0010ffff]|_")
# What a gate that takes array indexes or escapes might read as such, and empty segments.
_PATH_SYNTAX = re.compile(r"[\[\]\\]|^\.|\.$|\.\.")
_SCALARS = {"true": True, "false": False, "null": None, **{str(n): n for n in range(100)}}


def fit(draft: Draft) -> None:
    _fit_rationale(draft)
    if draft.context is not None:
        _fit_to_context(draft)
    _fit_action(draft)
    if draft.context is None:
        allowed = draft.choices.below(1 << len(ACTIONS))
        draft.context = {
            "finding_ref": _finding_ref(draft),
            "envelope": _envelope(draft),
            "allowed_actions": [name for bit, name in enumerate(ACTIONS) if not allowed >> bit & 1],
        }


def as_sentences(text: str, opening: str = _OPENINGS[0]) -> str:
    """Two plain sentences, as long as `text`, that hold its letters."""
    start = f"{opening} I saw "
    words = _NO_PART_OF_A_WORD.sub(" ", text[: len(text) - len(start) - 1])
    return start + (words[:-1] + "s" if words.endswith(" ") else words) + "."


def _fit_rationale(draft: Draft) -> None:
    text = draft.get("rationale")
    valid = isinstance(text, str) and len(text) in _RATIONALE_LENGTHS
    if valid and not _TWO_OR_THREE_SENTENCES.fullmatch(text):
        draft.set(("rationale",), as_sentences(text, pick(draft.choices, _OPENINGS)))


def _fit_action(draft: Draft) -> None:
    action, related = draft.get("proposed_action"), draft.get("related_findings")

    def propose(other: str) -> bool:
        return action in ACTIONS and draft.set(("proposed_action",), other)

    if related and action != GROUP:
        if propose(GROUP):
            return
        if isinstance(related, list):
            draft.set(("related_findings",), [])
    question = draft.get("escalation_question")
    # Some gates trim the question first, so one with no letter in it is avoided.
    blank = question is None or (isinstance(question, str) and not re.search(r"\w", question))
    escalates = isinstance(action, str) and action.strip().lower() == ESCALATE
    if escalates and blank and not draft.set(("escalation_question",), QUESTION):
        propose(ACTIONS[0])


def _finding_ref(draft: Draft) -> dict[str, str]:
    reference = {"doc_id": "a1", "index": "wazuh-findings-1"}
    for member in reference:
        written = draft.get("finding_ref", member)
        if written is not None and (text := as_text(written)) is not None:
            reference[member] = text
    return reference


def _envelope(draft: Draft) -> dict[str, Json]:
    choices = draft.choices
    related = draft.get("related_findings")
    doc_ids = [f"d{number}" for number in range(choices.below(3))]
    for entry in related if isinstance(related, list) else [related] if related else []:
        doc_ids += [entry] if is_text(entry) else readings(entry, _MAX_VALUE)
    doc_ids += [f"e{number}" for number in range(choices.below(3))]
    envelope: dict[str, Json] = {"history": {"doc_ids": list(dict.fromkeys(doc_ids))}}

    items = list(objects(draft.document, "evidence"))
    items.sort(key=lambda item: draft.is_free((*item[0], "source")))  # a kept source goes first
    for steps, item in items:
        _enter_evidence(draft, envelope, steps, item)
    _enter(envelope, "finding.wazuh.rule.title", pick(choices, _TITLES))
    _enter(envelope, "asset.exposure", pick(choices, ("internet", "internal", None)))
    _enter(envelope, "history.count_24h", choices.below(40))
    return envelope


def _enter_evidence(draft: Draft, envelope: Json, steps: Steps, item: Json) -> None:
    source, value = as_text(item.get("source", "absent")), as_text(item.get("value", ""))
    if source is None or value is None:
        return
    held = _SCALARS[value] if value in _SCALARS and draft.choices.below(2) else value
    place = (*steps, "source")
    renamable = bool(source) and isinstance(item.get("source"), str) and draft.is_free(place)
    if not (renamable and _PATH_SYNTAX.search(source)) and _enter(envelope, source, held):
        return
    if renamable:
        plain = _PATH_SYNTAX.sub("_", source).replace(".", "_")
        renamed = f"lookup_{steps[-1]}.{plain}"
        if _enter(envelope, renamed, held):
            draft.set(place, renamed)


def _enter(envelope: Json, source: str, value: Json) -> bool:
    """Put a value at a path, unless another is in the way."""
    *parents, name = source.split(".")
    if len(parents) >= _MAX_SEGMENTS:
        return False
    for parent in parents:
        envelope = envelope.setdefault(parent, {})
        if not isinstance(envelope, dict):
            return False
    return exact_quote(envelope.setdefault(name, value)) == exact_quote(value)


def _fit_to_context(draft: Draft) -> None:
    for member in ("doc_id", "index"):
        _replace_text(draft, ("finding_ref", member), draft.context["finding_ref"][member])

    envelope = draft.context["envelope"]
    quotable = _quotable(envelope)
    for steps, item in objects(draft.document, "evidence"):
        if quotable and not _is_quoted(envelope, item):
            source, value = _pick_evidence(quotable, item, draft.choices)
            _replace_text(draft, (*steps, "source"), source)
            _replace_text(draft, (*steps, "value"), value)

    related = draft.get("related_findings")
    known = [doc_id for doc_id in history_of(draft.context) if isinstance(doc_id, str) and doc_id]
    if isinstance(related, list) and not known:
        draft.set(("related_findings",), [])
    elif isinstance(related, list):
        for index, doc_id in enumerate(related):
            if doc_id not in known:
                _replace_text(draft, ("related_findings", index), pick(draft.choices, known))


def _replace_text(draft: Draft, steps: Steps, text: str) -> None:
    written = draft.get(*steps)
    if isinstance(written, str) and written and text and written != text:
        draft.set(steps, text)


def _quotable(envelope: Json) -> list[tuple[str, str]]:
    found = []
    for steps, value in walk(envelope):
        names = [step for step in steps if isinstance(step, str) and step and "." not in step]
        quote = exact_quote(value)
        if quote and len(quote) <= _MAX_VALUE and len(names) == len(steps):
            found.append((".".join(names), quote))
    return found


def _is_quoted(envelope: Json, item: Json) -> bool:
    held = follow(envelope, item["source"]) if isinstance(item.get("source"), str) else []
    return bool(held) and exact_quote(held[0]) == item.get("value", "")


def _pick_evidence(
    quotable: list[tuple[str, str]], item: Json, choices: Choices
) -> tuple[str, str]:
    written = (item.get("source"), item.get("value"))
    agreeing = [pair for pair in quotable if pair[0] == written[0] or pair[1] == written[1]]
    return pick(choices, agreeing or quotable)
