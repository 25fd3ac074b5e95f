"""Evidence and replays from a plain function, with no engine between."""

import json
from collections import Counter
from decimal import Decimal
from functools import cache, partial

from jsonschema import validators

from conformance.contracts.contract import Contract
from conformance.document.parse import parse
from conformance.document.write import write
from conformance.errors import InputError
from conformance.generate.cases import Generator
from conformance.invariants import CHECKS
from conformance.invariants.check import Failure
from conformance.invariants.exchange import Exchange
from conformance.invariants.terms import Terms
from conformance.results import Result, Status, causes_of
from conformance.schema.load import schema_from
from conformance.schema.verdict import Expect
from conformance.targets.base import Crash, Identity, Reply
from conformance.triage import Triage
from conformance.triage.evidence import Evidence
from conformance.triage.experiments import Experiments
from conformance.triage.explain import explain
from conformance.triage.neighbours import neighbours

TEXT, WHOLE = {"type": "string"}, {"type": "integer"}


def record(*required, **members):
    return {"type": "object", "properties": members, "required": list(required)}


def holds(schema, value):
    return validators.validator_for(schema)(schema).is_valid(value)


def like(schema):
    """A target that keeps another schema."""
    return validators.validator_for(schema)(schema).is_valid


@cache
def _swept(text):
    contract = Contract("own", "own.json", schema_from(parse(text)))
    return contract, [case for case in Generator(contract).sweep() if len(case.text) < 2_000]


class Bench:
    """`takes` gives a verdict on a value, or a `Reply` or a `Crash`. `writes` gives its output."""

    def __init__(self, schema, takes, writes=None, is_deployed=False):
        self.contract, self.sweep = _swept(json.dumps(schema))
        self.terms = Terms(self.contract, Identity("t", can=frozenset(["emit"] if writes else [])))
        self.sent = []
        self._takes, self._writes = takes, writes
        self.triage = Triage(
            self.terms, Experiments(self.terms, self.replay, is_deployed=is_deployed)
        )

    def replay(self, cases, *, repeat=None, fresh=False):
        seen = Evidence(guarded=Counter())
        for case in cases:
            self.sent.append(case)
            exchange = Exchange(self.terms, case, self._outcome(case))
            remarks = (remark for check in CHECKS for remark in check.judge(exchange))
            seen.failures += [each for each in remarks if isinstance(each, Failure)]
            if exchange.accepted and case.expect is Expect.ACCEPT:
                seen.accepted.append(case)
            elif exchange.reply and not exchange.accepted and case.expect is Expect.REJECT:
                seen.refused += [case] if case.keyword else []
                seen.guarded.update([case.place] if case.keyword else [])
        return seen

    def _outcome(self, case):
        if case.latitude:
            return Reply(False)
        try:
            value = parse(case.text)
        except InputError:
            return Reply(False)
        answer = self._takes(json.loads(case.text, parse_float=_number))
        if isinstance(answer, Reply | Crash):
            return answer
        return Reply(
            answer, emitted=write(self._writes(value)) if answer and self._writes else None
        )

    def groups(self, only=None):
        """Of the whole sweep, or of the cases that `only` is true of."""
        more = partial(neighbours, lambda: self.sweep, 1_000) if only else None
        return self.triage.groups(self.replay(list(filter(only, self.sweep))), more)

    def results(self):
        for group in self.groups():
            finding = explain(group, self.triage.example(group), self.terms, str)
            yield Result("t", str(id(self)), "#", group.invariant, Status.FAIL, 1, (finding,))


def _number(text):
    number = Decimal(text)
    return int(number) if abs(number) < 10**40 and number == int(number) else float(number)


def said(schema, takes, writes=None):
    groups = Bench(schema, takes, writes).groups()
    return sorted((group.diagnosis.code, group.diagnosis.message) for group in groups)


def codes(schema, takes, writes=None):
    return [code for code, _ in said(schema, takes, writes)]


def causes(*benches):
    return causes_of([result for bench in benches for result in bench.results()])
