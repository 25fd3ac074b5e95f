"""schemathesis's engine, run on the operations that may be called."""

import copy
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

from conformance.case import Invariant
from conformance.document.pointer import at
from conformance.invariants.check import observed
from conformance.invariants.diagnoses import Diagnosis
from conformance.openapi.bundling import parts
from conformance.openapi.operations import METHODS, Operation, route
from conformance.phases.http.responses import is_ambient
from conformance.phases.http.watch import NO_VERDICT, Watch
from conformance.targets.http.client import Client
from conformance.targets.http.wire import Call

if TYPE_CHECKING:
    from conformance.phases.http.relay import Relay, Sent

# No adapter takes this scheme, so whatever gets round the relay reaches no socket.
_NOWHERE = "ftp://relay.invalid"
_CHECKS_OFF = (
    # These call other methods, or drop the credentials.
    *("unsupported_method", "allow_header_conformance"),
    *("ignored_auth", "object_level_authorization"),
    # We judge these ourselves, on our own requests too.
    *("not_a_server_error", "status_code_conformance", "response_schema_conformance"),
)
_ACCEPTS_INVALID = ("negative_data_rejection", "missing_required_header")
_STATEFUL = ("use_after_free", "ensure_resource_availability")
_CODES = {
    "negative_data_rejection": "invalid-document-accepted",
    "missing_required_header": "required-header-not-enforced",
    "use_after_free": "deleted-resource-served",
    "ensure_resource_availability": "created-resource-missing",
    "content_type_conformance": "response-media-type",
    "response_headers_conformance": "response-header",
}
_HINT = "schemathesis's check {} found this. Change the service, or its description."


@dataclass
class Campaign:
    """One run of the engine. What it finds goes to the watches."""

    client: Client
    base: str  # the path before each operation's own
    everything: Sequence[Operation]
    watches: Sequence[Watch]
    seed: int
    examples: int
    given: Mapping[str, str] = field(default_factory=dict)  # values of parameters
    share: float = 1.0  # of what is left of the time budget
    has_run: bool = False

    def run(self, progress: Callable[[int], None]) -> None:
        if self.has_run:
            return
        self.has_run = True
        from conformance.generate.storage import hypothesis_storage
        from conformance.phases.http.relay import Relay

        relay = Relay(self.client, self.base, self.everything, self.watches)
        relay.public = f"{self.everything[0].description.plain} {self.given} application/json"
        with hypothesis_storage():
            try:
                shortfall = self.client.pace.stopped or self._follow(relay, progress)
            finally:
                relay.closed = True
                self.client.close()
        if relay.error:
            raise relay.error
        for watch in self.watches:
            if shortfall:
                watch.recorder.problem(f"schemathesis did not finish: {shortfall}", NO_VERDICT)
            elif not watch.statuses:
                watch.recorder.gap("schemathesis made no request for it", Invariant.VALIDATION)

    def allows(self, operation: Operation, call: Call) -> bool:
        """Whether a request of ours reaches that operation, and no other."""
        return route(self.everything, call.method, call.path.removeprefix(self.base)) is operation

    def _follow(self, relay: "Relay", progress: Callable[[int], None]) -> str:
        """Why it did not finish, if it did not."""
        from schemathesis.engine import events, from_schema

        pace = self.client.pace
        try:
            stream = from_schema(self._schema(relay)).execute()
        except Exception as error:  # it has no one class for a description that it cannot use
            return self._masked(f"it cannot read the description: {error}")
        deadline = time.monotonic() + pace.seconds_left * self.share
        shortfall = ""

        def pulse(count: int) -> None:
            nonlocal shortfall
            progress(count)
            if time.monotonic() > deadline:
                shortfall = "its share of the time budget is spent (--time-budget)"
            if pace.stopped or shortfall or relay.error:
                stream.stop()

        relay.pulse = pulse
        try:
            for event in stream:
                is_stopped = pace.stopped or shortfall or relay.error
                if isinstance(event, events.Interrupted) and not is_stopped:
                    raise KeyboardInterrupt
                with relay.lock:
                    if isinstance(event, events.ScenarioFinished):
                        self._collect(event.recorder, relay)
                    elif isinstance(event, events.NonFatalError):
                        self._note_error(event)
                    elif isinstance(event, events.FatalError):
                        shortfall = self._masked(str(event.exception))
        finally:
            stream.stop()
        return pace.stopped or shortfall

    def _schema(self, relay: "Relay") -> Any:
        import schemathesis

        from conformance.phases.http.relay import RelayTransport

        config = schemathesis.Config.from_dict(self._settings())
        schema: Any = schemathesis.openapi.from_dict(self._document(), config=config)
        schema = schema.include(name=[watch.operation.label for watch in self.watches])
        schema.config.base_url = _NOWHERE
        # `transport` is a property, with no other way to set it.
        kind = type(schema)
        schema.__class__ = type(kind.__name__, (kind,), {"transport": RelayTransport(relay)})
        return schema

    def _settings(self) -> dict[str, Any]:
        explores = self.examples > 0
        return {
            "seed": self.seed,
            "continue-on-failure": True,
            "cache": {"enabled": False},
            "auth": {"auto-signup": False},
            "suppress-health-check": ["all"],
            "parameters": {name: value.replace("$", "$$") for name, value in self.given.items()},
            "generation": {
                "mode": "all",
                "max-examples": max(self.examples, 1),
                "no-shrink": True,
                "allow-extra-parameters": False,
                "database": "none",
                "with-security-parameters": False,
            },
            "checks": {name: {"enabled": False} for name in _CHECKS_OFF},
            "phases": {
                "coverage": {"unexpected-methods": []},
                "fuzzing": {"enabled": explores, "error-feedback": {"enabled": False}},
                "stateful": {"enabled": explores},
            },
        }

    def _document(self) -> dict[str, Any]:
        """Less its servers, and the credentials, which the client sets on every request."""
        description = self.everything[0].description
        document = copy.deepcopy(description.plain)
        headers = {name.lower() for name, _ in self.client.credentials.shown()} | {"authorization"}
        query = dict(parse_qsl(self.client.address.query))

        def is_ours(parameter: Any) -> bool:
            name, where = parameter["name"], parameter["in"]
            in_header = name.lower() if where == "header" else where
            return in_header in headers or (where == "query" and name in query)

        paths: dict[str, Any] = {}
        for operation in self.everything:  # links may name those that are not called
            source = at(document, operation.steps)
            kept = [at(document, s) for s, each in operation.parameters if not is_ours(each)]
            item = paths.setdefault(operation.path, {})
            item[operation.method.lower()] = {**source, "parameters": kept}
        document = {**document, "x-paths": document["paths"], "paths": paths}
        for steps, part in parts(document):
            if not steps or steps[-1] in METHODS:
                for name in ("security", "servers", "basePath", "host"):
                    part.pop(name, None)
            if str(part.get("$ref")).startswith("#/paths/"):
                part["$ref"] = "#/x-" + part["$ref"][2:]
        return document

    def _collect(self, recorder: Any, relay: "Relay") -> None:
        for case_id in list(recorder.cases):
            if sent := relay.sent.pop(case_id, None):
                for check in recorder.checks.get(case_id, ()):
                    if check.failure_info:
                        self._record(sent, check.name, check.failure_info.failure)

    def _record(self, sent: "Sent", check: str, failure: Any) -> None:
        watch, status = sent.watch, sent.response.status
        accepted = watch.meanings.verdict(status)
        if not watch.described:
            return
        if check == "positive_data_acceptance":
            if accepted is False:
                watch.refused_valid(sent.call, is_json=sent.is_json)
            return
        if check in _ACCEPTS_INVALID:
            is_ours = sent.is_json and sent.body_is_negative and sent.call.body is not None
            if is_ours or not accepted:
                return
        elif is_ambient(status) and not (check in _STATEFUL and status == 404):
            return
        invariant = Invariant.VALIDATION if check in _ACCEPTS_INVALID else Invariant.TRANSPORT
        title = str(failure.title)
        diagnosis = Diagnosis(
            check.replace("_", "-"),
            title if title[:2].isupper() else title[:1].lower() + title[1:],
            _HINT.format(f"`{check}`"),
            code=_CODES.get(check, "schemathesis-check"),
        )
        expected = "refused" if check in _ACCEPTS_INVALID else "what the description says"
        got = self._masked(f"{sent.response.name}\n{failure.message}")
        watch.add(observed(invariant, diagnosis, expected, got), sent.call)

    def _note_error(self, event: Any) -> None:
        gap = self._masked(f"schemathesis could not run in full: {event.info.message}")
        for watch in self.watches:
            if watch.operation.label == event.label or not event.related_to_operation:
                watch.recorder.gap(" ".join(gap.split())[:300], Invariant.VALIDATION)

    def _masked(self, text: str) -> str:
        return self.client.credentials.secrets.masked(text[:2_000]).strip()
