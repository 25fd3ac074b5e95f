"""The gate between a triage model and the platform."""

import json
from typing import Any

from conformance.builtin.support import exact
from conformance.builtin.support.adapter import Adapter
from conformance.builtin.support.shapes import array, one_of, record, require, text

_EVIDENCE = record(
    {"source": text(1), "value": text(1, 500), "supports": one_of("verdict", "against_verdict")}
)
_UNANSWERED = record({"question": text(5, 300), "would_resolve_with": text(5, 300)})
_VERDICT = record(
    {
        "finding_ref": record({"doc_id": text(1), "index": text(1)}),
        "verdict": one_of("true_positive", "likely_benign", "needs_human", "insufficient_context"),
        "confidence": one_of("low", "medium", "high"),
        "rationale": text(20, 800),
        "evidence": array(_EVIDENCE, 1, 10),
        "proposed_action": one_of(
            "enrich_only",
            "downgrade_to_review_queue",
            "escalate_to_analyst",
            "group_with_related",
            "no_action",
        ),
    },
    {
        "unanswered": array(_UNANSWERED, 0, 5),
        "escalation_question": text(0, 400),
        "related_findings": array(text(1), 0, 25),
    },
)


def read_verdict(answer: str, context: Any = None) -> Any:
    """The model's answer, if it may be acted on. `context` is what the model was sent."""
    verdict = exact.load_as(_VERDICT, answer)
    action = verdict["proposed_action"]
    if action == "escalate_to_analyst":
        require(verdict.get("escalation_question"), "an escalation needs a question")
    if verdict.get("related_findings"):
        require(action == "group_with_related", "related_findings: only for grouping")
    if context is not None:
        _check_grounding(verdict, context)
    return verdict


def _check_grounding(verdict: Any, context: Any) -> None:
    for member, echoed in verdict["finding_ref"].items():
        require(echoed == context["finding_ref"][member], "finding_ref: is another finding's")
    for item in verdict["evidence"]:
        held = _look_up(context["envelope"], item["source"])
        quotation = held if isinstance(held, str) else json.dumps(held, default=str)
        require(item["value"] == quotation, "evidence: a value is not what the envelope holds")
    for doc_id in verdict.get("related_findings", ()):
        known = _look_up(context["envelope"], "history.doc_ids")
        require(isinstance(known, list) and doc_id in known, "related_findings: not in the history")


def _look_up(value: Any, path: str) -> Any:
    for name in path.split("."):
        require(isinstance(value, dict) and name in value, "a path is not in the envelope")
        value = value[name]
    return value


class Implementation(Adapter):
    contract = "wazuh"

    def validate(self, text: str) -> Any:
        return exact.load_as(_VERDICT, text)

    def read(self, text: str, context: Any) -> Any:
        return read_verdict(text, context)

    def outcome(self, document: Any, context: Any) -> dict[str, Any]:
        action = document["proposed_action"]
        allowed = context.get("allowed_actions", ()) if context else ()
        return {"applied": action if action in allowed else None}


adapter = Implementation(any_name=True)
