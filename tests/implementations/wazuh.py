"""A correct gate between a triage model and the Wazuh platform."""

from tests.implementations.base import SchemaDriven, dump, require

MISSING = object()


class Wazuh(SchemaDriven):
    contract = "wazuh"
    schema_file = "wazuh-triage-verdict.schema.json"

    def keep_rules(self, verdict, context):
        require(self.same_finding(verdict["finding_ref"], context["finding_ref"]), "finding_ref")
        self.evidence(verdict["evidence"], context["envelope"])
        if verdict["proposed_action"] == "escalate_to_analyst":
            require(self.has_question(verdict), "no question")
        if related := verdict.get("related_findings"):
            require(self.may_relate(verdict["proposed_action"]), "related, yet not grouped")
            history = context["envelope"].get("history", {}).get("doc_ids", [])
            require(self.in_history(related, history), "not in the history")

    def same_finding(self, given, sent):
        return given == sent

    def evidence(self, items, envelope):
        for item in items:
            found = self.look_up(item["source"], envelope)
            require(found is not MISSING, "no such source")
            require(self.quotes(item["value"], found), "not a quotation")

    def look_up(self, source, envelope):
        for name in source.split("."):
            if not isinstance(envelope, dict) or name not in envelope:
                return MISSING
            envelope = envelope[name]
        return envelope

    def quotes(self, value, found):
        return value == self.text_of(found)

    def text_of(self, found):
        return found if isinstance(found, str) else dump(found)

    def has_question(self, verdict):
        return bool(verdict.get("escalation_question"))

    def may_relate(self, action):
        return action == "group_with_related"

    def in_history(self, related, history):
        return all(doc_id in history for doc_id in related)

    def answer(self, verdict, context):
        reply = super().answer(verdict, context)
        if "rules" in self.can:
            reply["applied"] = self.applied(verdict["proposed_action"], context["allowed_actions"])
        return reply

    def applied(self, action, allowed):
        return action if action in allowed else None


def leaves(value, path=()):
    """Every value of an envelope that holds no other, with its path; arrays by index."""
    if isinstance(value, dict | list):
        for name, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(member, (*path, str(name)))
    else:
        yield ".".join(path), value
