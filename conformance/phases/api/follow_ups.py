"""Cases that are made of the documents which an operation has accepted."""

from collections.abc import Iterator
from itertools import count, islice

from msgspec.structs import replace

from conformance.case import Case
from conformance.document.pointer import Steps, pointer
from conformance.document.values import Json
from conformance.engine.task import Task
from conformance.generate import mistakes
from conformance.phases.http.outside import EXPERIMENT, case_of
from conformance.schema.verdict import Expect
from conformance.targets.api.inputs import Body
from conformance.targets.api.values import with_value

_HOSTS, _MEMBERS, _SAMPLES = 3, 12, 8
_WRONG_VALUES: tuple[Json, ...] = ([], "a")
# Each of a scalar, an object and an array is written over each of the others.
_IN_TURN: tuple[Json, ...] = (7, {"k": 7}, [7], 7, [7], {"k": 7}, 7)


def beside_others(body: Body, task: Task) -> Iterator[Case]:
    """A value of the wrong type may be read only when some other member is there."""
    names = (f"{EXPERIMENT}:beside:random:{number}" for number in count())
    for host in _hosts(body):
        for steps in islice(_declared(body, host), _MEMBERS):
            spoilt = (with_value(host, steps, each) for each in _WRONG_VALUES)
            cases = (case_of(task, next(names), each) for each in spoilt)
            yield from islice((c for c in cases if c and c.expect is Expect.REJECT), 1)


def overwrites(body: Body, task: Task) -> Iterator[Case]:
    """An update that merges may take for granted that what is stored has the new value's type."""
    holders: list[Steps] = [(), *_declared(body, body.control)]
    places = ((*each, "merged") for each in holders if not _names(body, each) or each)
    for steps in places if body.operation.method in ("PATCH", "PUT") else ():
        documents = [with_value(body.control, steps, each) for each in _IN_TURN]
        is_object = any("object" in (node.types or ()) for node in body.branches_at(steps[:-1]))
        if is_object and all(map(body.is_acceptable, documents)):
            for number, document in enumerate(documents):
                name = f"{pointer(steps)}:{EXPERIMENT}:overwrite-{number}"
                case = task.generator.case(name, document, mistakes.FREE_DATA)
                yield replace(case, pointer=pointer(steps), place=pointer(steps))
            return


def _hosts(body: Body) -> Iterator[Json]:
    """A few that have every member between them: accepted ones, as far as there are such."""
    seen = set(_present(body, body.control))

    def gain(document: Json) -> tuple[int, int]:
        return len({*_present(body, document)} - seen), -len(str(document))

    for _ in range(_HOSTS):
        host = max([body.control, *body.accepted], key=gain)
        if not gain(host)[0]:  # a member that is refused alone may want another, and read it
            host = max([host, *_with_one_more(body)], key=gain)
        if not gain(host)[0]:
            return
        seen.update(_present(body, host))
        yield host


def _with_one_more(body: Body) -> Iterator[Json]:
    for sample in body.samples(_SAMPLES):
        for name in _present(body, sample):
            if body.is_acceptable(document := with_value(body.control, (name,), sample[name])):
                yield document


def _present(body: Body, document: Json) -> Iterator[str]:
    return (name for name in _names(body, ()) if isinstance(document, dict) and name in document)


def _declared(body: Body, document: Json) -> list[Steps]:
    return [(name,) for name in _names(body, ())] if isinstance(document, dict) else []


def _names(body: Body, steps: Steps) -> list[str]:
    return list(dict.fromkeys(name for node in body.branches_at(steps) for name in node.properties))
