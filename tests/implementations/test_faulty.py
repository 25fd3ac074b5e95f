import pytest

from conformance.errors import ExitStatus
from tests.implementations.catalog import FAULTY
from tests.implementations.in_process import contract_of, described, examine, findings_of
from tests.support import sampled

# For each rule, an implementation that breaks no other.
BREAKS_ALONE = {
    "real-instant": "verid-trusts-the-timestamp-pattern",
    "iso-currency": "verid-any-three-letters-are-a-currency",
    "iso-region": "verid-any-two-letters-are-a-region",
    "registered-tool": "verid-unknown-tools-may-do-anything",
    "registered-action": "verid-checks-only-the-tool",
    "same-finding": "wazuh-compares-only-the-doc-id",
    "evidence-source": "wazuh-checks-only-the-first-segment",
    "evidence-quoted": "wazuh-takes-a-paraphrase",
    "escalation-question": "wazuh-takes-an-empty-question",
    "related-only-when-grouping": "wazuh-relates-under-any-action",
    "related-from-history": "wazuh-searches-the-history-as-text",
    "href-inside-widgets": "loyumi-trusts-the-prefix",
    "posted-at": "loyumi-posted-at-is-any-string",
    "result-or-error": "velox-takes-both-result-and-error",
    "error-detail": "velox-forgets-path",
}


@pytest.mark.parametrize("name", sampled(FAULTY, 20, BREAKS_ALONE.values()))
def test_the_sweep_alone_finds_the_mistake(name):
    """With no random cases. The sweep does not depend on the seed, so neither does a catch."""
    entry, run = FAULTY[name], examine(FAULTY[name], examples=0)
    assert run.exit_status is ExitStatus.VIOLATION
    failed = {invariant for invariant, _ in findings_of(run)}
    assert {entry.breaks} <= failed <= {entry.breaks, *entry.also}, described(run)
    assert len(findings_of(run)) <= entry.findings, described(run)
    for rule in contract_of(entry.contract).rulebook.rules:
        if BREAKS_ALONE[rule.name] == name:
            ((_, finding),) = findings_of(run)
            assert rule.name in finding.message
            assert finding.source == rule.source


@pytest.mark.parametrize("spec", sorted({entry.contract for entry in FAULTY.values()}))
def test_each_rule_has_an_implementation_that_breaks_it_alone(spec):
    for rule in contract_of(spec).rulebook.rules:
        assert FAULTY[BREAKS_ALONE[rule.name]].contract == spec
