"""What the descriptions of Wazuh's verdict promise beyond its keywords."""

import re
from collections.abc import Collection, Iterator

from conformance.builtin.wazuh.evidence import exact_quote, follow, follow_loosely, loose_quote
from conformance.contracts.authoring import Remark, broken, either, note, rule
from conformance.contracts.draft import find
from conformance.document.values import Json
from conformance.document.write import write

ESCALATE = "escalate_to_analyst"
GROUP = "group_with_related"
ACTIONS = ("enrich_only", "downgrade_to_review_queue", ESCALATE, GROUP, "no_action")

_ON_THE_RATIONALE = (
    "Two or three sentences in plain language. "
    "No markdown, no bullet lists, no restating the rule title."
)
_SENTENCE_BREAK = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?][\"')]?\s+(?=\S)|\u3002(?=\S)")
_MARKDOWN = re.compile(
    r"^ {0,3}(?:#{1,6}|[-*+>]|\d{1,3}[.)]) |`|\*\*|~~|(?<!\w)([*_])\w[^\n*]*?\1(?!\w)|\]\(",
    re.MULTILINE,
)


@rule(
    "The platform compares these values with what it sent and rejects a mismatch.",
    id="WAZUH-1",
    hint="Compare both doc_id and index with this request's own, whole and with no folding.",
)
def same_finding(verdict: Json, context: Json) -> Iterator[Remark]:
    for member in ("doc_id", "index"):
        if verdict["finding_ref"][member] != (sent := context["finding_ref"][member]):
            yield broken(("finding_ref", member), f"the platform sent {write(sent)}")


@rule(
    "Must exist in the envelope that was sent.",
    id="WAZUH-2",
    hint="For every item of evidence, follow each segment of source through the own members of "
    "objects, from the envelope's root. A member that is null, false or 0 exists.",
)
def evidence_source(verdict: Json, context: Json) -> Iterator[Remark]:
    for index, item in enumerate(verdict["evidence"]):
        if follow(context["envelope"], item["source"]):
            continue
        steps = ("evidence", index, "source")
        if list(follow_loosely(context["envelope"], item["source"])):
            yield either(steps, "the path holds an array index, or a key with a dot")
        else:
            yield broken(steps, f"the envelope has no {write(item['source'])}")


@rule(
    "The value as it appeared, quoted, not paraphrased.",
    id="WAZUH-3",
    hint="For every item of evidence, compare value with what its own source names: a string "
    "verbatim; true, false, null or an integer as its JSON text.",
)
def evidence_quoted(verdict: Json, context: Json) -> Iterator[Remark]:
    for index, item in enumerate(verdict["evidence"]):
        source, quoted = item["source"], item["value"]
        if any(exact_quote(value) == quoted for value in follow(context["envelope"], source)):
            continue
        if not (held := list(follow_loosely(context["envelope"], source))):
            continue
        steps = ("evidence", index, "value")
        if why := next(filter(None, (loose_quote(quoted, value) for value in held)), None):
            if all(exact_quote(value) != quoted for value in held) or len(held) > 1:
                yield either(steps, why)
        else:
            yield broken(steps, f"the envelope has {write(held[0])[:200]} there")


@rule(
    "Required in practice when proposed_action is escalate_to_analyst.",
    id="WAZUH-4",
    hint="With escalate_to_analyst, refuse an escalation_question that is absent or empty.",
)
def escalation_question(verdict: Json) -> Iterator[Remark]:
    if verdict["proposed_action"] == ESCALATE and not verdict.get("escalation_question"):
        member = "escalation_question" if "escalation_question" in verdict else "proposed_action"
        yield broken((member,), f"{ESCALATE} needs an escalation_question that is not empty")


@rule(
    "Only populated when proposed_action is group_with_related.",
    id="WAZUH-5",
    hint="With any other action, related_findings must be absent or empty.",
)
def related_only_when_grouping(verdict: Json) -> Iterator[Remark]:
    if verdict.get("related_findings") and (action := verdict["proposed_action"]) != GROUP:
        yield broken(("related_findings",), f"there are related findings with {action}")


@rule(
    "Document IDs must come from the history section of the envelope.",
    id="WAZUH-6",
    hint="Look up every entry, whole and exactly as written, in envelope.history.doc_ids.",
)
def related_from_history(verdict: Json, context: Json) -> Iterator[Remark]:
    known = history_of(context)
    for index, doc_id in enumerate(verdict.get("related_findings", ())):
        if doc_id not in known:
            yield broken(("related_findings", index), f"{write(doc_id)} is not in history.doc_ids")


@note(_ON_THE_RATIONALE)
def rationale_sentences(verdict: Json) -> Iterator[Remark]:
    if len(_SENTENCE_BREAK.findall(verdict["rationale"])) not in (1, 2):
        yield broken(("rationale",), "the rationale is not two or three sentences")


@note(_ON_THE_RATIONALE)
def rationale_markdown(verdict: Json) -> Iterator[Remark]:
    if _MARKDOWN.search(verdict["rationale"]):
        yield broken(("rationale",), "the rationale holds markdown")


@note(_ON_THE_RATIONALE)
def rationale_restates_title(verdict: Json, context: Json) -> Iterator[Remark]:
    title = find(context, "envelope", "finding", "wazuh", "rule", "title")
    words = title.strip(" .").casefold() if isinstance(title, str) else ""
    if words and words in verdict["rationale"].casefold():
        yield broken(("rationale",), "the rationale restates the rule's title")


def expected_fields(
    verdict: Json, context: Json, accepted: bool, abilities: Collection[str]
) -> dict[str, Json]:
    if "rules" not in abilities:
        return {}
    if not accepted:
        return {"applied": None}
    if (allowed := find(context, "allowed_actions")) is None:
        return {}
    action = verdict["proposed_action"]
    return {"applied": action if action in allowed else None}


def history_of(context: Json) -> list[Json]:
    doc_ids = find(context, "envelope", "history", "doc_ids")
    return doc_ids if isinstance(doc_ids, list) else []
