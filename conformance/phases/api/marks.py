"""Resources with random values in them, by which they are known in any user's response."""

from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import NamedTuple

from msgspec.structs import replace

from conformance.document.pointer import Steps, walk
from conformance.document.values import Json, same
from conformance.document.write import write
from conformance.openapi.operation import Operation
from conformance.scenario import Step
from conformance.targets.api.driver import Driver
from conformance.targets.api.inputs import Body
from conformance.targets.api.resources import Attempt, Resource
from conformance.targets.api.values import leaves, member_of, value_at, with_value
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
    """Its control with all values new, with each text new alone, and then as it is.

    A control with no text is first tried with one of the optional texts. Raises `UnsendableError`.
    """
    body = driver.service.of(operation).body
    step = Step(operation.label, creates=creates)
    if body is None:
        yield driver.prepare(step, subject), frozenset()
        return
    free = _free_places(body, body.control)
    texts = [frozenset([member_of(steps)]) for steps, value in free if isinstance(value, str)]
    every = frozenset(member_of(steps) for steps, _ in free)
    trials = [(body.control, names) for names in dict.fromkeys([every, *texts[:3], frozenset()])]
    for document, names in (*islice(() if texts else _with_a_text(body), 3), *trials):
        step = replace(step, entry=body.entry, text=write(document))
        attempt = driver.prepare(step, subject, names | driver.uniques(operation).names)
        made_up = driver.uniques(operation).made_up
        pairs = ((old, value_at(attempt.document, at)) for at, old in _free_places(body, document))
        marks = (new for old, new in pairs if _is_random(old, new) and new in made_up)
        yield attempt, frozenset(each.casefold() for each in marks)


def own_marks(resource: Resource, view: Json, twin: Resource, its_view: Json) -> frozenset[str]:
    """What the server has given it alone, such as a UUID or an instant to the millisecond."""
    pairs = ((value, value_at(its_view, steps)) for steps, value in leaves(view))
    return frozenset(
        mine.casefold()
        for mine, theirs in pairs
        if isinstance(mine, str) and isinstance(theirs, str) and len(mine) >= _UNIQUE_ID
        if sum(a != b for a, b in zip(mine, theirs, strict=False)) > 2
        if mine.replace(str(resource.id), str(twin.id)) != theirs
    )


def _free_places(body: Body, document: Json) -> list[tuple[Steps, Json]]:
    places = leaves(document)
    return [each for each in places if not any(node.enum for node in body.branches_at(each[0]))]


def _with_a_text(body: Body) -> Iterator[tuple[Json, frozenset[str]]]:
    for name in dict.fromkeys(name for node in body.branches_at(()) for name in node.properties):
        nodes = body.branches_at((name,))
        is_text = any("string" in (node.types or ()) for node in nodes)
        if is_text and not any(node.enum or node.format for node in nodes):
            document = with_value(body.control, (name,), "text")
            if body.is_acceptable(document):
                yield document, frozenset([name])


def _is_random(old: Json, new: Json) -> bool:
    if not (isinstance(old, str) and isinstance(new, str)):
        return False
    return sum(a != b for a, b in zip_longest(old, new)) >= _UNGUESSABLE
