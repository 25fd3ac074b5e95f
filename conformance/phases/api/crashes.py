"""The crashes of a whole API: those that no case has met, and what ties one to another."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from urllib.parse import unquote_plus

from msgspec.structs import replace

from conformance.document.pointer import names_in
from conformance.invariants.check import Failure
from conformance.invariants.frames import frame_of
from conformance.openapi.resources import shape
from conformance.phases.api.error_pages import ErrorPages
from conformance.phases.http.failures import crashed
from conformance.results import Finding
from conformance.targets.api.driver import HALF_WRITTEN, MADE_UP, SPOILT
from conformance.targets.api.endpoints import Endpoint
from conformance.targets.api.resources import Attempt
from conformance.targets.base import Crash
from conformance.targets.http.wire import Call

_TWICE = "It takes both requests: the second repeats a value that must be unique."


class Crashes:
    """`show` gives a failure its request, and those that lead up to that."""

    def __init__(self, show: Callable[[Failure, Call, Sequence[Call]], Failure]) -> None:
        self._show = show
        self._pages = ErrorPages()
        self._first: dict[Endpoint, dict[tuple[str, str], Failure]] = defaultdict(dict)
        self._controls: dict[Endpoint, Call] = {}  # the first POST that each has accepted

    def hear(self, attempt: Attempt) -> None:
        endpoint, call, crash = attempt.endpoint, attempt.call, attempt.answer
        if attempt.accepted and call.method == "POST":
            self._controls.setdefault(endpoint, call)
        if not isinstance(crash, Crash) or attempt.is_trial:
            return
        failure, occasion = crashed(crash.summary, crash.detail), attempt.occasion
        # Any other occasion is met by every operation alike, and a stack trace says more.
        if occasion in ("", MADE_UP) and not frame_of(failure):
            request = f"{unquote_plus(call.path)}?{unquote_plus(call.query)} {call.body!r}"
            self._pages.note(failure.got, request, endpoint.operation.label)
        if attempt.is_valid and not attempt.is_real:
            endpoint.fatal_references.update(attempt.dangling)
        if not (occasion or attempt.is_case) and call == self._controls.get(endpoint):
            occasion = _TWICE
        if (key := (crash.summary, occasion)) not in self._first[endpoint]:
            self._first[endpoint][key] = self._show(
                failure, call, [call] if occasion == _TWICE else []
            )

    def has_any(self, endpoint: Endpoint) -> bool:
        return bool(self._first[endpoint])

    def unreported(
        self, endpoint: Endpoint, where: object, *, has_uniques: bool
    ) -> Iterator[Failure]:
        """Those that no case has met. `has_uniques`: new values have got its control accepted."""
        crashes, claimed = self._first[endpoint], endpoint.crashes_of_cases
        is_acquitted = bool(endpoint.is_fatal) and not any(endpoint.is_fatal.values())
        is_refuted = {MADE_UP: is_acquitted, _TWICE: not has_uniques}
        for (summary, noted), failure in crashes.items():
            occasion = "" if is_refuted.get(noted) else noted
            # A control that crashes at last may be about something that has gone unnoticed.
            is_stale = not occasion and (summary, MADE_UP) in crashes and not is_acquitted
            if claimed & {(summary, noted), (summary, occasion)} or is_stale:
                continue
            hint = f"{occasion} {failure.diagnosis.hint}".strip()
            roots = [f"{summary}:{each}" for each in _roots(endpoint, occasion)]
            members = sorted(endpoint.fatal_references) if occasion == MADE_UP else []
            if occasion in ("", MADE_UP, _TWICE):
                roots = list(self._pages.roots(failure.got, roots, members, where))
            diagnosis = replace(failure.diagnosis, hint=hint)
            yield replace(failure, diagnosis=diagnosis, roots=tuple(roots), detail=occasion)

    def signed(self, finding: Finding, where: object) -> Finding:
        """The crash of a case, with the roots that its page gives it."""
        if finding.code != "crash":
            return finding
        members = filter(None, map(_member_at, finding.places))
        roots = self._pages.roots(finding.got, finding.roots, members, where)
        return replace(finding, roots=tuple(sorted({*roots})))


def _member_at(place: str) -> str:
    names = (each for each in names_in(place)[::-1] if not (each.isdecimal() or each == "*"))
    return next(names, "")


def _roots(endpoint: Endpoint, occasion: str) -> list[str]:
    """Crashes on one occasion, such as an odd media type, are one cause in every operation.

    An id is looked up by the code of its own type, or by code that like operations share.
    """
    operation = endpoint.operation
    if occasion != MADE_UP:
        return [HALF_WRITTEN if occasion == SPOILT else occasion or operation.label]
    path = shape(operation.path)
    lookups = path, f"{operation.method} {path.rpartition('/')[2]}", *endpoint.fatal_references
    return [f"{occasion} {each}" for each in sorted(lookups)]
