"""Failures that have one root cause."""

import re
from collections import Counter
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from conformance.case import Invariant
from conformance.invariants.check import Failure
from conformance.invariants.diagnoses import Diagnosis
from conformance.phrases import first_few

_BRANCH = re.compile(r"(?<=[^/])@[^/]*")


class Group(Struct):
    invariant: Invariant
    cause: Diagnosis
    failures: list[Failure]  # the best to show comes first

    @property
    def cases(self) -> int:
        return len({each.origin.id for each in self.failures}) + sum(
            each.more for each in self.failures
        )

    @property
    def places(self) -> tuple[str, ...]:
        """Those of the sweep, if it has any: a random case only names them in other ways."""
        placed = [each for each in self.failures if each.place]
        places = {each.place for each in [f for f in placed if not f.origin.is_random] or placed}
        # The examples of a rule name no branch, where the sweep does.
        unbranched = {_BRANCH.sub("", place) for place in places if _BRANCH.search(place)}
        return tuple(sorted(places - unbranched))


def grouped(failures: Iterable[Failure], cause: Diagnosis | None = None) -> Group:
    """Shown by the plainest failure of `cause`, or of the commonest cause."""
    ordered = sorted(failures, key=Failure.plainness)
    swept = [each for each in ordered if not each.origin.is_random] or ordered
    names = Counter(each.cause.name for each in swept)
    leading = cause.name if cause else names.most_common(1)[0][0]
    ordered.sort(key=lambda each: each.cause.name != leading)
    return Group(ordered[0].invariant, cause or ordered[0].cause, ordered)


def with_its_like(group: Group) -> Group:
    """Its hint also names the other probes that failed."""
    swept = (each for each in group.failures if not each.origin.is_random)
    subjects = list(dict.fromkeys(each.case.mistake.subject for each in swept))
    others = [subject for subject in subjects if subject != group.failures[0].case.mistake.subject]
    if not others:
        return group
    hint = f"{group.cause.hint} The same goes for {first_few(others, 4, '; ')}."
    return replace(group, cause=replace(group.cause, hint=hint))
