"""What another package needs to add an invariant, a kind of target or a report.

It names them in the entry point groups `conformance.invariants`, `conformance.targets` and
`conformance.reports`. `examples/plugin` has one of each.
"""

import re
from collections.abc import Callable, Iterable, Iterator

from conformance.case import Case, Invariant
from conformance.errors import InputError
from conformance.invariants.answers import answer
from conformance.invariants.check import Check, Failure, failure
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.exchange import Exchange
from conformance.targets.base import Crash, Identity, Reply, Target

__all__ = ["Crash", "Diagnosis", "Identity", "Reply", "Target", "invariant"]

Judge = Callable[[Case, Reply], Iterable[Diagnosis]]


def invariant(name: str, expected: str) -> Callable[[Judge], Check]:
    """Marks a function that is shown every reply, and yields a `Diagnosis` for what is wrong.

    `expected` says what a reply must be, as in "a reason with no stack trace".
    """
    if name in list(Invariant) or not re.fullmatch("[a-z][a-z-]*", name):
        raise InputError(f"an invariant needs a new name of letters and hyphens, not {name!r}")
    own = Invariant(name)

    def as_check(judge: Judge) -> Check:
        def failures(exchange: Exchange) -> Iterator[Failure]:
            if reply := exchange.reply:
                for diagnosis in judge(exchange.case, reply):
                    yield failure(exchange, own, diagnosis, expected, answer(reply))

        return Check(own, failures, also_covers=lambda exchange: exchange.reply is not None)

    return as_check
