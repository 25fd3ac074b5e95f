"""The responses of one operation, held to its description."""

from collections.abc import Callable, Iterator

from conformance.case import Invariant
from conformance.document.pointer import Steps
from conformance.errors import InputError
from conformance.invariants.check import Failure, observed
from conformance.invariants.diagnoses import Diagnosis
from conformance.openapi.description import RESPONSE
from conformance.openapi.operations import Operation, is_json
from conformance.phases.http.bodies import BodyJudge
from conformance.targets.http.wire import Response

# What a framework, a gateway or a lack of real data brings about, whatever an operation says.
_AMBIENT = frozenset(
    (*range(300, 402), *range(403, 410), 411, 412, 413, 414, 415, 422, 429, 431, *range(500, 600))
)
_NOT_ITS_OWN = (401, 403, 429)
_BODILESS = (204, 205, 304)


def is_ambient(status: int) -> bool:
    return status in _AMBIENT


class ResponseJudge:
    def __init__(self, operation: Operation, mask: Callable[[str], str] = str) -> None:
        self.unreadable: list[str] = []  # why some schemas cannot be applied
        self._operation = operation
        self._mask = mask
        self._judges: dict[Steps, BodyJudge | None] = {}

    def flaws(self, response: Response) -> Iterator[Failure]:
        if self._operation.documented(response.status) is None and not is_ambient(response.status):
            diagnosis = Diagnosis(
                f"undocumented-{response.status}",
                f"{response.name} is not among the documented responses",
                "Add it to the operation's `responses`, or answer with one that is there.",
                code="response-status-undocumented",
            )
            yield observed(Invariant.TRANSPORT, diagnosis, "a documented status", response.name)
        if judge := self.body_judge(response):
            yield from judge.flaws(response.body)

    def body_judge(self, response: Response) -> BodyJudge | None:
        """None where the description says nothing about this body."""
        operation, status = self._operation, response.status
        key = operation.documented(status)
        if key is None or status in (*_NOT_ITS_OWN, *_BODILESS) or status >= 500:
            return None
        if operation.method == "HEAD" or not is_json(response.media_type):
            return None
        if key == "default" and is_ambient(status) and operation.documented(200) == key:
            return None  # the only response described is then the successful one
        steps = operation.response_schema(key, response.media_type)
        if steps is not None and steps not in self._judges:
            self._judges[steps] = self._new_judge(steps, key)
        return None if steps is None else self._judges[steps]

    def _new_judge(self, steps: Steps, key: str) -> BodyJudge | None:
        try:
            contract = self._operation.description.contract("response", steps, RESPONSE)
        except InputError as error:
            self.unreadable.append(f"the {key} response is not judged: {error}")
            return None
        return BodyJudge(contract, f"the {key} response", self._mask)
