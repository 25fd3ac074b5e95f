"""Resources with random values in them, by which they are known in any user's response."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from conformance.document.pointer import walk
from conformance.document.values import Json, same
from conformance.openapi.operation import Operation
from conformance.scenario import Step
from conformance.targets.api.driver import Driver
from conformance.targets.api.resources import Attempt, Resource
from conformance.targets.api.values import leaves, member_of, value_at
from conformance.targets.http.wire import Response

_UNGUESSABLE = 7  # random characters
_UNIQUE_ID = 16  # characters


class Marked(NamedTuple):
    resource: Resource
    marks: frozenset[str]

    def is_in(self, attempt: Attempt, answer: Response | None) -> bool:
        """Whether an answer to that request shows it. `attempt` has its maker's answer."""
        if answer is None or not isinstance(attempt.answer, Response):
            return False
        if marks := {each for each in self.marks if shows({each}, attempt.answer)}:
            sent = f"{attempt.call.path} {attempt.call.query} {attempt.call.shown}".casefold()
            if unsent := {each for each in marks if each not in sent}:
                return shows(unsent, answer)
        # Each user may have a resource with that id, so it takes all that its maker is shown.
        birth = self.resource.birth
        is_odd = not self.marks and birth is not None and birth.has_made_up_value
        is_telling = marks or is_odd or len(str(self.resource.id)) >= _UNIQUE_ID
        mine = list(self.rows(attempt.answer)) if is_telling else []
        return any(same(one, other) for one in mine for other in self.rows(answer))

    def rows(self, answer: Response) -> Iterator[Json]:
        """The objects that have its id, and say more than that."""
        name, wanted = self.resource.id_member, str(self.resource.id)
        for _, each in walk(answer.document) if name and answer.status < 300 else ():
            if isinstance(each, dict) and len(each) > 1 and str(each.get(name)) == wanted:
                yield each


def shows(marks: set[str] | frozenset[str], answer: object) -> bool:
    text = answer.text.casefold() if isinstance(answer, Response) else ""
    return any(each in text for each in marks)


def marked_attempts(
    driver: Driver, operation: Operation, subject: Resource | None, *, creates: bool = False
) -> Iterator[tuple[Attempt, frozenset[str]]]:
    """Its control with all values new, then with each text new alone, and then as it is.

    Raises `UnsendableError`.
    """
    body = driver.service.of(operation).body
    places = list(leaves(body.control)) if body else []
    free = [
        (steps, value)
        for steps, value in places
        if body and not any(node.enum for node in body.branches_at(steps))
    ]
    texts = [frozenset([member_of(steps)]) for steps, value in free if isinstance(value, str)]
    every = frozenset(member_of(steps) for steps, _ in free)
    for names in dict.fromkeys([every, *texts[:3], frozenset()]):
        renew = names | driver.uniques(operation).names
        attempt = driver.prepare(Step(operation.label, creates=creates), subject, renew)
        made_up = driver.uniques(operation).made_up
        pairs = ((old, value_at(attempt.document, steps)) for steps, old in free)
        marks = (new for old, new in pairs if _is_random(old, new) and new in made_up)
        yield attempt, frozenset(each.casefold() for each in marks)


def _is_random(old: Json, new: Json) -> bool:
    if not (isinstance(old, str) and isinstance(new, str)):
        return False
    return sum(a != b for a, b in zip_longest(old, new)) >= _UNGUESSABLE
