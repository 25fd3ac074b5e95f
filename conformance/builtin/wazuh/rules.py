"""Wazuh's module of rules."""

from conformance.builtin.wazuh.checks import (
    escalation_question,
    evidence_quoted,
    evidence_source,
    expected_fields,
    rationale_markdown,
    rationale_restates_title,
    rationale_sentences,
    related_from_history,
    related_only_when_grouping,
    same_finding,
)
from conformance.builtin.wazuh.edges import examples
from conformance.builtin.wazuh.fitting import fit

__all__ = [
    "escalation_question",
    "evidence_quoted",
    "evidence_source",
    "examples",
    "expected_fields",
    "fit",
    "rationale_markdown",
    "rationale_restates_title",
    "rationale_sentences",
    "related_from_history",
    "related_only_when_grouping",
    "same_finding",
]
