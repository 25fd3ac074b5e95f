"""Which mistake explains the invalid strings that were accepted at one place."""

from collections.abc import Collection
from functools import cache

from conformance.case import Case
from conformance.document.parse import parse
from conformance.document.pointer import Steps, at, replaced, steps_to
from conformance.document.values import Json
from conformance.errors import InputError
from conformance.invariants.check import Failure
from conformance.schema.oracle import Oracle
from conformance.triage.localise.string_slips import NEWLINE, SLIPS, StringSlip

_LENGTHS = ("minLength", "maxLength")
_KEYWORDS = (
    "pattern",
    "enum",
    "const",
    "oneOf",
    "anyOf",
    *_LENGTHS,
    None,  # of a case by a rule's author
)
_LONGEST = 2_000


def probed_string(case: Case) -> tuple[Json, Steps, str] | None:
    """The document, the place and the string, if the case is a near miss of a string."""
    if case.keyword not in _KEYWORDS or case.rule or not (case.keyword or case.pointer):
        return None
    try:
        document = parse(case.text)
    except InputError:
        return None
    steps = steps_to(document, case.pointer)
    if steps is None or not isinstance(value := at(document, steps), str):
        return None
    return document, steps, value


class StringCheck:
    """The string probes of one place: those that were accepted, and those that were refused."""

    def __init__(self, failures: list[Failure], refused: list[Case], oracle: Oracle) -> None:
        self.failures = failures
        self._strings = {id(each): _string(each.case) for each in failures}
        probe = probed_string(min(self.failures, key=Failure.plainness).case)
        assert probe
        document, steps, _ = probe
        self._is_valid = cache(lambda text: oracle.is_valid(replaced(document, steps, text)))
        keywords = {each.case.keyword for each in self.failures}
        self._refused = [_string(case) for case in refused if case.keyword in keywords]

    @property
    def is_unchecked(self) -> bool:
        return _count(self.failures) > max(5, 10 * len(self._refused))

    def explain(
        self, known: Collection[StringSlip] = ()
    ) -> list[tuple[StringSlip | None, list[Failure]]]:
        """One explanation, or two where they account for separate probes.

        A slip that is `known` from another place needs no further support here.
        """
        if all(each.case.keyword in _LENGTHS for each in self.failures):
            return [(None, self.failures)]
        if slip := self._slip_of(self.failures, known):
            return [(slip, self.failures)]
        for slip in (each for each in SLIPS if each.sharp and not self.is_unchecked):
            mine = [each for each in self.failures if self._lets_in(slip, self._strings[id(each)])]
            rest = [
                each for each in self.failures if not self._lets_in(slip, self._strings[id(each)])
            ]
            if not (mine and rest and self._is_supported(slip, mine)):
                continue
            second = self._slip_of(rest, known)
            if (second and second.sharp) or _stand_apart(slip, rest):
                return [(slip, mine), (second, rest)]
        return [(None, self.failures)]

    def _slip_of(self, failures: list[Failure], known: Collection[StringSlip]) -> StringSlip | None:
        strings = [self._strings[id(each)] for each in failures]
        if all(each.case.keyword in _LENGTHS for each in failures):
            return None
        for slip in SLIPS:
            if all(self._lets_in(slip, text) for text in strings) and (
                slip in known or self._is_supported(slip, failures)
            ):
                return slip
        return None

    def _is_supported(self, slip: StringSlip, failures: list[Failure]) -> bool:
        """Were enough of the strings that it would let in accepted? Languages differ on some."""
        if slip.sharp and not self._refused:  # nothing shows that the check is there at all
            return False
        if slip is NEWLINE:
            return True
        accepted = _count(failures)
        refused = sum(self._lets_in(slip, text) for text in self._refused)
        return refused <= accepted if slip.sharp else accepted > 2 and refused * 4 <= accepted

    def _lets_in(self, slip: StringSlip, text: str | None) -> bool:
        if text is None or (len(text) > _LONGEST and slip.sharp):
            return False
        return any(each != text and self._is_valid(each) for each in slip.readings(text))


def _stand_apart(slip: StringSlip, rest: list[Failure]) -> bool:
    """Is it plain that the other probes get in for another reason?"""
    if all(each.case.keyword in _LENGTHS for each in rest):
        return True
    strings = [_string(each.case) or "" for each in rest]
    return slip is NEWLINE and all(text == text.strip() and "\n" not in text for text in strings)


def _count(failures: list[Failure]) -> int:
    return sum(1 + each.more for each in failures)


def _string(case: Case) -> str | None:
    probe = probed_string(case)
    return probe and probe[2]
