"""Wazuh gates that break one rule."""

import json
import re

from tests.implementations.registry import faulty
from tests.implementations.wazuh import MISSING, Wazuh, leaves

ANYTHING = object()


@faulty("rules")
class ComparesOnlyTheDocId(Wazuh):
    def same_finding(self, given, sent):
        return given["doc_id"] == sent["doc_id"]


@faulty("rules")
class ComparesOnlyTheIndex(Wazuh):
    def same_finding(self, given, sent):
        return given["index"] == sent["index"]


@faulty("rules")
class FindingRefIgnoresCase(Wazuh):
    def same_finding(self, given, sent):
        return all(given[name].lower() == sent[name].lower() for name in sent)


@faulty("rules")
class FindingRefIsTrimmed(Wazuh):
    def same_finding(self, given, sent):
        return all(given[name].strip() == sent[name].strip() for name in sent)


@faulty("rules")
class ChecksOnlyTheFirstSegment(Wazuh):
    def look_up(self, source, envelope):
        found = super().look_up(source, envelope)
        return ANYTHING if found is MISSING and source.split(".")[0] in envelope else found

    def quotes(self, value, found):
        return found is ANYTHING or super().quotes(value, found)


@faulty("rules")
class MissingSourceReadsAsNull(Wazuh):
    def look_up(self, source, envelope):
        found = super().look_up(source, envelope)
        return None if found is MISSING else found


@faulty("rules")
class FalsyValueReadsAsMissing(Wazuh):
    def look_up(self, source, envelope):
        return super().look_up(source, envelope) or MISSING


@faulty("rules")
class ChecksOnlyTheFirstEvidence(Wazuh):
    def evidence(self, items, envelope):
        super().evidence(items[:1], envelope)


@faulty("rules")
class TakesAParaphrase(Wazuh):
    def quotes(self, value, found):
        return True


@faulty("rules")
class QuotationIgnoresCase(Wazuh):
    def quotes(self, value, found):
        return value.lower() == self.text_of(found).lower()


@faulty("rules")
class TakesAnotherFieldsValue(Wazuh):
    def evidence(self, items, envelope):
        self.values = {self.text_of(value) for _, value in leaves(envelope)}
        super().evidence(items, envelope)

    def quotes(self, value, found):
        return value in self.values or super().quotes(value, found)


@faulty("rules")
class SpellsValuesAsPython(Wazuh):
    def text_of(self, found):
        return str(found)


@faulty("rules")
class EscalatesWithoutAQuestion(Wazuh):
    def has_question(self, verdict):
        return verdict.get("escalation_question") != ""


@faulty("rules")
class TakesAnEmptyQuestion(Wazuh):
    def has_question(self, verdict):
        return "escalation_question" in verdict


@faulty("rules")
class RelatesUnderAnyAction(Wazuh):
    def may_relate(self, action):
        return True


@faulty("rules")
class OneKnownFindingVouchesForAll(Wazuh):
    def in_history(self, related, history):
        return any(doc_id in history for doc_id in related)


@faulty("rules")
class SearchesTheHistoryAsText(Wazuh):
    def in_history(self, related, history):
        return all(doc_id in ",".join(history) for doc_id in related)


@faulty("rules")
class AppliesWhatPolicyForbids(Wazuh):
    def applied(self, action, allowed):
        return action


@faulty("rules")
class FallsBackToAnAllowedAction(Wazuh):
    def applied(self, action, allowed):
        return action if action in allowed else next(iter(allowed), None)


@faulty("rules")
class AppliesARefusedVerdict(Wazuh):
    def refusal(self, reason, request):
        action = re.search(r'"proposed_action":"(\w+)"', request["text"])
        applied = action and self.applied(action[1], request["context"]["allowed_actions"])
        return super().refusal(reason, request) | {"applied": applied}


@faulty("validation")
class StripsACodeFence(Wazuh):
    def decode(self, text):
        return super().decode(re.sub(r"\A```\w*\n|\n```\s*\Z", "", text))


@faulty("validation", also=("robustness",), findings=4)
class DigsTheObjectOutOfProse(Wazuh):
    def decode(self, text):
        return json.JSONDecoder().raw_decode(text, text.index("{"))[0]
