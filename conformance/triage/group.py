"""The failures of one cause on one entry point, and what makes two causes the same."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from hashlib import blake2b

from msgspec import Struct
from msgspec.structs import replace

from conformance.case import Case, Invariant
from conformance.clusters import linked
from conformance.codes import code_named
from conformance.generate.mistakes import RANDOM
from conformance.invariants.check import Failure
from conformance.invariants.diagnoses import Diagnosis
from conformance.phrases import first_few

unbranched = partial(re.compile(r"(?<=[^/])@[^/]*").sub, "")  # a place, less its branches
_PROBES_NAMED = 4


class Group(Struct):
    """Failures of one invariant with one cause."""

    invariant: Invariant
    diagnosis: Diagnosis
    failures: list[Failure]  # the best to show comes first
    roots: tuple[str, ...] = ()  # what is to blame: see `root`
    # False of a smaller document that would fail for another cause.
    keeps_its_cause: Callable[[Case], bool] = lambda case: True

    @property
    def cases(self) -> int:
        counted = sum(each.more for each in self.failures)
        return len({each.origin.id for each in self.failures}) + counted

    @property
    def places(self) -> tuple[str, ...]:
        """Those of the sweep, if it has any: a random case only names them in other ways."""
        placed = [each for each in self.failures if each.place]
        places = {each.place for each in list(filter(is_aimed, placed)) or swept(placed)}
        # The examples of a rule name no branch, where the sweep does.
        return tuple(sorted(places - {unbranched(p) for p in places if unbranched(p) != p}))


def is_aimed(failure: Failure) -> bool:
    """Is its case about one place, rather than a mix of many or a respelling?"""
    return not (failure.origin.is_random or failure.origin.mistake == RANDOM or failure.repeat)


def swept(failures: list[Failure]) -> list[Failure]:
    """Those that do not depend on the seed, or all if there are none."""
    return [each for each in failures if not each.origin.is_random] or failures


def root(*parts: object) -> str:
    """A key for what is to blame, alike in every contract: a keyword and its value, say."""
    return blake2b(ascii(parts).encode(), digest_size=6).hexdigest()


def grouped(
    failures: Iterable[Failure], diagnosis: Diagnosis | None = None, roots: Iterable[str] = ()
) -> Group:
    """Shown by the plainest failure with that diagnosis, or with the commonest."""
    ordered = sorted(failures, key=Failure.plainness)
    names = Counter(each.diagnosis.name for each in swept(ordered))
    leading = diagnosis.name if diagnosis else names.most_common(1)[0][0]
    ordered.sort(key=lambda each: each.diagnosis.name != leading)
    return Group(ordered[0].invariant, diagnosis or ordered[0].diagnosis, ordered, tuple(roots))


def group(parts: Iterable[Group]) -> list[Group]:
    """A habit is one group wherever it shows. Slips are one only where they share a root."""
    return [_joined(alike) for alike in linked(parts, identities)]


def identities(part: Group) -> list[Hashable]:
    """Groups that share one of these have one cause."""
    code = part.diagnosis.code
    roots = part.roots if code_named(code).is_local else ("",)
    return [(part.invariant, code, each) for each in roots]


def _joined(parts: list[Group]) -> Group:
    weights: Counter[Diagnosis] = Counter()
    for part in parts:
        weights[part.diagnosis] += len(swept(part.failures))
    diagnosis = max(weights, key=lambda each: (len(each.explains), weights[each]))
    parts.sort(key=lambda part: (part.diagnosis != diagnosis, part.failures[0].plainness()))
    failures = [failure for part in parts for failure in part.failures]
    roots = tuple(sorted({each for part in parts for each in part.roots}))
    return _with_its_like(replace(parts[0], failures=failures, roots=roots))


def _with_its_like(found: Group) -> Group:
    """Where a group is named after one probe, its hint also names the others that failed."""
    shown, diagnosis = found.failures[0].case.mistake, found.diagnosis
    if diagnosis.name != shown.name:
        return found
    probes = (
        each
        for each in swept(found.failures)
        if (each.diagnosis.name, each.diagnosis.code) == (each.case.mistake.name, diagnosis.code)
    )
    subjects = dict.fromkeys(each.case.mistake.subject for each in probes if each.place)
    if others := [subject for subject in subjects if subject != shown.subject]:
        hint = f"{diagnosis.hint} The same goes for {first_few(others, _PROBES_NAMED, '; ')}."
        return replace(found, diagnosis=replace(diagnosis, hint=hint))
    return found
