"""How a target answered the documents that break each rule."""

from collections import Counter

from conformance.case import Case
from conformance.invariants.exchange import Exchange


class RuleTally:
    def __init__(self) -> None:
        self.answered: Counter[str] = Counter()  # by the name of the one rule that a case breaks
        self.accepted: dict[str, Case] = {}  # the plainest

    def observe(self, exchange: Exchange) -> None:
        case = exchange.case
        if not (case.rule and exchange.reply and exchange.first is None):
            return
        self.answered[case.rule] += 1
        if exchange.accepted:
            both = self.accepted.get(case.rule, case), case
            self.accepted[case.rule] = min(both, key=lambda each: (each.is_random, len(each.text)))
