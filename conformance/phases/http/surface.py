"""A document that is served rather than posted: `--surface-url`."""

from collections.abc import Iterator

from conformance.case import Invariant
from conformance.contracts.assessment import Assessment, assess
from conformance.document.parse import inspect
from conformance.document.pointer import steps_to
from conformance.document.values import Json
from conformance.engine.job import Job
from conformance.engine.scenarios import judged_by_plugins
from conformance.engine.task import Task
from conformance.errors import InputError, NoVerdictError
from conformance.invariants.bodies import BodyJudge
from conformance.invariants.check import Failure, observed
from conformance.invariants.diagnoses import Diagnosis
from conformance.phases.http.failures import shown_by
from conformance.targets.base import Reply
from conformance.targets.http.client import Client
from conformance.targets.http.served import fetch, request_for

_NEEDS_FLAG = "its actions are not tried: they spend, so that needs --redeem"
_NOTES = 10


class Surface:
    def __init__(self, job: Job, client: Client) -> None:
        self.client = client
        self.document: Json = None  # once it is known to keep the contract
        self._job = job
        self._rulebook = job.contracts[0].rulebook
        self._mask = client.credentials.secrets.masked

    def check(self, task: Task) -> None:
        """The script: one GET, held to the entry point that the document fits best."""
        recorder, body = task.recorder, self._read()
        recorder.selected += 1
        assessment, document = self._assessed(body)
        if assessment:
            task.contract = next(e for e in self._job.contracts if e.entry == assessment.entry)
        shown = self.client.disclosure
        shown.learn(lambda: task.contract.schema.bundled)
        judge = BodyJudge(task.contract, "the response", shown)
        reading = judge.read(body)
        failures = [reading] if isinstance(reading, Failure) else list(judge.failures(*reading))
        if not failures and (assessment is None or assessment.violations):
            name = self.client.address.shown
            raise NoVerdictError(f"{name} gives a document on which validators may differ")
        recorder.cases.update(judge.invariants)
        if assessment and not assessment.violations:
            failures += self._broken_rules(task, assessment, document)
            self.document = document if assessment.holds else None
            for warning in assessment.warnings[:_NOTES]:
                recorder.note(self._mask(f"{warning.pointer or 'the document'}: {warning.message}"))
        failures += judged_by_plugins(task, request_for(self.client).shown, Reply(True))
        for failure in failures:
            recorder.add(shown_by(failure, self.client, request_for(self.client), "surface"))
        if self._rulebook.member("actions") and not self._job.config.redeem:
            recorder.gap(_NEEDS_FLAG, Invariant.RULES)

    def balance(self) -> int:
        assessment, document = self._assessed(self._read())
        is_sound = assessment and assessment.holds
        found = self._rulebook.member("balance")(document) if is_sound else None
        if found is None:
            raise NoVerdictError(f"{self.client.address.shown} no longer shows a balance")
        return int(found)

    def _read(self) -> bytes:
        try:
            response = fetch(self.client)
        finally:
            self.client.close()
        if response.media_type == "text/html" and response.body.lstrip().startswith(b"<"):
            name = self.client.address.shown
            raise NoVerdictError(f"GET {name} gives a web page; does it want credentials?")
        return response.body

    def _assessed(self, body: bytes) -> tuple[Assessment | None, Json]:
        try:
            parsed = inspect(body.decode())
        except (InputError, UnicodeDecodeError):
            return None, None
        return assess(self._job.contracts, parsed, self._job.context), parsed.value

    def _broken_rules(
        self, task: Task, assessment: Assessment, document: Json
    ) -> Iterator[Failure]:
        rulebook = task.contract.rulebook
        if len(assessment.unchecked) < len(rulebook.rules):
            task.recorder.cases[Invariant.RULES] += 1
        if assessment.unchecked:
            task.recorder.gap(f"{', '.join(assessment.unchecked)} need --context", Invariant.RULES)
        for breach in assessment.broken:
            message, place = (
                f"the response breaks the rule {breach.name}",
                self._mask(breach.pointer),
            )
            hint = rulebook.named(breach.name).hint
            shown, steps = self.client.disclosure, steps_to(document, breach.pointer) or ()
            yield observed(
                Invariant.RULES,
                Diagnosis(breach.name, message, hint, code="response-breaks-rule"),
                "the rule is kept",
                "a value that breaks it" if shown.is_secret(steps) else self._mask(breach.message),
                text=shown.around(document, steps, is_secret=shown.is_secret(steps)),
                pointer=place,
                place=place,
                source=breach.source,
            )
