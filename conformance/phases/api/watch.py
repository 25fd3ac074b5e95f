"""Which requests are worth a look at what they have done. Every step of a sequence is."""

from collections import Counter
from collections.abc import Hashable, Iterator

from conformance.document.differences import differences, place_of
from conformance.document.values import ABSENT, is_number, type_of
from conformance.targets.api.endpoints import Endpoint
from conformance.targets.api.inputs import Body
from conformance.targets.api.resources import Attempt

_OF_ONE_BODY = 4  # accepted writes of one operation, whose body is the same each time
_LISTINGS = 2  # for values of one type at one place
_LONGEST = 2_000  # bytes of a body that is looked into


class Watch:
    def __init__(self) -> None:
        self._seen: Counter[Hashable] = Counter()
        self._careless: set[Endpoint] = set()  # a write that they refused has taken effect
        self._listed: dict[Attempt, bool] = {}

    def is_due(self, attempt: Attempt) -> bool:
        """Before it is sent. If not, only an invalid body that is accepted is read back."""
        if not attempt.is_case or attempt.endpoint in self._careless:
            return True
        if not isinstance(attempt.endpoint.input(attempt.step.entry), Body):
            return attempt.call.method == "DELETE" or self._seen[_flaw(attempt)] < _OF_ONE_BODY
        if attempt.is_valid:
            return _has_own_values(attempt) or self._seen[_flaw(attempt)] < _OF_ONE_BODY
        return not self._seen[_flaw(attempt)]

    def note(self, attempt: Attempt, *, is_wrong: bool) -> None:
        """Of one that was looked at."""
        is_usual = attempt.is_valid and _has_own_values(attempt)
        if attempt.is_case and (attempt.accepted or not attempt.is_valid) and not is_usual:
            self._seen[_flaw(attempt)] += 1
        if is_wrong:
            self._careless.add(attempt.endpoint)

    def shows_news(self, attempt: Attempt) -> bool:
        """Whether a list may show its values otherwise than it has shown earlier ones."""
        if attempt not in self._listed:  # it is asked again while a store lags
            self._listed = {attempt: not attempt.is_case or any([*self._news(attempt)])}
        return self._listed[attempt]

    def _news(self, attempt: Attempt) -> Iterator[bool]:
        body = attempt.body
        assert body
        for steps, _, value in differences(body.control, attempt.document):
            if value is not ABSENT:
                self._seen[key := (body.operation, place_of(steps), type_of(value))] += 1
                has_role = any(map(body.contract.role_of, body.branches_at(steps)))
                yield has_role or is_number(value) or self._seen[key] <= _LISTINGS


def _has_own_values(attempt: Attempt) -> bool:
    """Whether it differs from the control in a member that a service is to keep."""
    body, text = attempt.endpoint.input(attempt.step.entry), attempt.step.text
    if not isinstance(body, Body):
        return False
    changes = differences(body.control, body.label(text).value) if text else ()
    return any(
        body.nodes_at(steps) or not any(node.properties for node in body.branches_at(steps[:-1]))
        for steps, _, _ in changes
    )


def _flaw(attempt: Attempt) -> Hashable:
    """Alike for the requests that one check would refuse."""
    chosen, text = attempt.endpoint.input(attempt.step.entry), attempt.step.text
    if attempt.is_valid or not (isinstance(chosen, Body) and text and len(text) < _LONGEST):
        return chosen, attempt.is_valid
    document = chosen.label(text).value
    violations = chosen.contract.oracle.violations(document) if isinstance(document, dict) else []
    return chosen, *((each.location, each.keyword) for each in violations[:1])
