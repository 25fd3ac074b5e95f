"""What is done for a whole API before its cases are sent, and after."""

import logging
import time
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from conformance.case import Invariant, Role
from conformance.document.values import ABSENT
from conformance.engine.job import Job
from conformance.errors import NoVerdictError
from conformance.openapi.operation import Operation
from conformance.openapi.resources import ResourceType, shape
from conformance.openapi.unread import unread_notes
from conformance.phases.api import isolation, probes
from conformance.phases.api.credentials import probe_credentials
from conformance.phases.api.hearing import RESPONSES, Hearing
from conformance.phases.api.promises import check_promises
from conformance.phases.api.readback import ReadBack
from conformance.phases.api.records import recorded_sequences
from conformance.phases.api.sequences import SEQUENCES, Player
from conformance.phases.api.thinning import Thinning
from conformance.phrases import first_few
from conformance.reports.text import counted
from conformance.results import Remedy
from conformance.scenario import Step
from conformance.targets.api.controls import Controls
from conformance.targets.api.endpoints import Endpoint
from conformance.targets.api.inputs import PARAMETERS, Body
from conformance.targets.api.service import Service
from conformance.targets.http.confirm import Standing
from conformance.targets.http.pacing import StoppedError
from conformance.targets.http.wire import SAFE_METHODS

log = logging.getLogger(__name__)

_ORDER = ("POST", "GET", "PUT", "PATCH")  # any other comes after, and DELETE last
_SEARCH_SHARE = 0.3  # of the time budget, for requests that follow a refused one
_CASES_A_SEQUENCE = 5  # of `--examples`
_KEPT_ROLES = {Role.DECIMAL: Invariant.DECIMALS, Role.IDENTIFIER: Invariant.IDENTIFIERS}
_NOT_READ_BACK = "nothing that it wrote could be read back: no GET that may be called shows it"


class Scripts:
    def __init__(
        self, job: Job, service: Service, controls: Controls, public: Collection[Operation]
    ) -> None:
        self.job = job
        self.service = service
        self.controls = controls
        self.driver = controls.driver
        self.hearing = Hearing(job, service)
        self.driver.observers.append(self.hearing.hear)
        self.read_back = ReadBack(self.driver, self.hearing)
        self.thinning = Thinning()
        self._player = Player(self.driver, self.hearing, self.read_back)
        self._isolation = isolation.Isolation(self.driver, self.hearing, public)
        self._has_two_users = len(service.client.users) > 1
        self._endpoints = list(service.endpoints.values())
        self._probed_paths: set[str] = set()
        self._is_concluded = self._is_clean = False

    def greet(self) -> None:
        """One accepted request for each operation, so that a short time budget leaves none out."""
        budget = self.job.config.time_budget
        with self._stoppable():
            try:
                for endpoint in sorted(self._endpoints, key=_turn):
                    if self.hearing.task(endpoint).is_out_of_time:
                        break
                    if budget:
                        share = _SEARCH_SHARE * budget / len(self._endpoints)
                        self.controls.deadline = time.monotonic() + share
                    # One that deletes what is not ours waits until nothing else needs that.
                    if endpoint.operation.method != "DELETE" or self._has_own_subject(endpoint):
                        self.controls.reach(endpoint.operation)
            finally:
                self.controls.deadline = None

    def isolate(self) -> None:
        """Before the cases, while lists are short enough to show what has just been made."""
        if self._has_two_users and self._selects(probes.PROBES):
            with self._stoppable():
                self._isolation.check(self._endpoints)

    def probe(self, endpoint: Endpoint) -> None:
        operation, config = endpoint.operation, self.job.config
        if not (self._selects(probes.PROBES) or self._selects(RESPONSES)):  # as a crash is named
            return
        with self._stoppable():
            self.controls.learn(endpoint)
            if operation.is_secured and config.skip_auth_checks:
                reason = "missing and wrong credentials are not tried (--skip-auth-checks)"
                self.hearing.task(endpoint).recorder.gap(reason, Invariant.TRANSPORT)
            elif operation.is_secured:
                probe_credentials(self.driver, self.hearing, endpoint)
            if endpoint.bodies and operation.body and not operation.body.required:
                probes.probe_absent_body(self.driver, self.hearing, endpoint)
            probes.probe_media_types(self.driver, endpoint)
            if endpoint.is_reached:
                check_promises(self.driver, self.hearing, endpoint)
            if config.other_methods and shape(operation.path) not in self._probed_paths:
                self._probed_paths.add(shape(operation.path))
                probes.probe_methods(self.driver, self.hearing, endpoint)

    def probe_unreached(self) -> None:
        if self._selects(probes.PROBES) and any(each.is_reached for each in self._endpoints):
            for endpoint in self._endpoints:
                is_heard = not endpoint.statuses.keys().isdisjoint((400, 422))
                if (
                    endpoint.is_reached is False
                    and is_heard
                    and not self.hearing.task(endpoint).is_out_of_time
                ):
                    with self._unless_stopped():
                        probes.probe_unreached(self.driver, endpoint)

    def search_sequences(self) -> None:
        if not self._selects(SEQUENCES):
            return
        kinds = [each for each in dict.fromkeys(self.driver.graph.by_key.values()) if each.makers]
        for done, kind in enumerate(kinds):
            end = self.hearing.task(self.service.of(kind.makers[0])).deadline
            now = time.monotonic()
            # Half of the time is kept for shrinking.
            deadline = end and now + (end - now) / (2 * (len(kinds) - done))
            with self._unless_stopped():
                self._search(kind, deadline)

    def replay(self) -> None:
        for endpoint, steps, key in recorded_sequences(self.service, self.hearing):
            self.hearing.task(endpoint).recorder.selected += 1
            self.read_back.trusted.add(key)
            with self._unless_stopped():
                needed = [self.service.endpoints[each.operation] for each in steps]
                if all(self.controls.reach(each.operation) for each in (*needed, endpoint)):
                    for each in needed:
                        self.controls.learn(each)
                    self._play(list(steps))
                    if key[1] in isolation.NAMES:
                        self._replay_isolation(endpoint)
                    elif not steps:
                        self.probe(endpoint)
                elif not self.hearing.crashes.has_any(endpoint):
                    why = next(each.why_not for each in (*needed, endpoint) if each.why_not)
                    self.hearing.task(endpoint).recorder.problem(
                        f"{endpoint.operation.label}: {why}", why
                    )

    def _replay_isolation(self, endpoint: Endpoint) -> None:
        if not self._has_two_users:
            why = "it takes two users in --auth"
            self.hearing.task(endpoint).recorder.problem(f"{endpoint.operation.label}: {why}", why)
            return
        for maker in self.driver.graph.made_by:
            self.controls.reach(maker)
        self._isolation.check([endpoint])

    def conclude(self, *, may_ask: bool = True) -> None:
        if self._is_concluded:
            return
        service = self.service
        with self._unless_stopped():
            self._player.report(may_ask=may_ask)
            for endpoint in self._endpoints if may_ask else ():
                self._confirm(endpoint)
        self._player.report(may_ask=False)
        self._is_concluded = True
        is_this_api = any(each.is_reached for each in self._endpoints)
        for endpoint in self._endpoints:
            if is_this_api:
                self._report_crashes(endpoint)
            if is_this_api and not endpoint.is_reached:
                self.hearing.confirm(endpoint)  # it has no control, but the service has
            self._weigh(endpoint)
        self.clean_up()
        notes = self.hearing.task(self._endpoints[0]).recorder.run_notes
        notes += (*self._leftovers(), *service.client.take_repeats(), *self._checks_not_run())
        notes += unread_notes(service.description.document)
        left_out: Counter[str] = Counter()  # each reason is said once for the whole API
        for task in (task for each in self._endpoints for task in self.hearing.tasks[each]):
            left_out += task.recorder.left_out
            task.recorder.left_out.clear()
        notes += (f"{counted(count, 'case')} left out: {why}" for why, count in left_out.items())

    def clean_up(self) -> None:
        if not self._is_clean:
            self._is_clean = True
            with suppress(StoppedError):
                self.driver.clean_up()
            self.service.client.close()

    def _report_crashes(self, endpoint: Endpoint) -> None:
        crashes, tasks = self.hearing.crashes, self.hearing.tasks[endpoint]
        has_uniques = bool(self.driver.uniques(endpoint.operation).names)
        for failure in crashes.unreported(endpoint, tasks[0].key, has_uniques=has_uniques):
            self.hearing.record(endpoint, failure)
        for task in tasks:
            findings = task.recorder.findings
            findings[:] = [(of, crashes.signed(each, task.key)) for of, each in findings]

    def _confirm(self, endpoint: Endpoint) -> None:
        """Nothing counts that an operation has answered since it last accepted a request."""
        if endpoint.is_reached and endpoint.unconfirmed and not endpoint.why_lost:
            standing, why = self.controls.recheck(endpoint)
            if standing is Standing.LOST and why:
                endpoint.why_lost = f"{endpoint.operation.label}: {why}"
        for task in self.hearing.tasks[endpoint] if endpoint.why_lost else ():
            task.recorder.problem(endpoint.why_lost, "its control is no longer accepted")

    def _has_own_subject(self, endpoint: Endpoint) -> bool:
        subject = self.driver.subject_for(endpoint.operation)
        return subject is not None and subject.is_ours

    def _selects(self, origin: str) -> bool:
        only = self.job.config.only
        return not only or any(origin in each or "*" in each.rpartition(":")[2] for each in only)

    @contextmanager
    def _stoppable(self) -> Iterator[None]:
        try:
            yield
        except StoppedError as stop:
            raise NoVerdictError(str(stop)) from None

    @contextmanager
    def _unless_stopped(self) -> Iterator[None]:
        try:
            yield
        except StoppedError as stop:
            for endpoint in self._endpoints:
                self.hearing.task(endpoint).recorder.problem(
                    str(stop), "the service stopped answering"
                )

    def _play(self, steps: list[Step]) -> None:
        for step in steps[-1:]:
            self.hearing.task(self.service.endpoints[step.operation]).recorder.selected += 1
        self.read_back.note([found for found, _ in self._player.play(steps)])

    def _search(self, kind: ResourceType, deadline: float | None) -> None:
        def bodies(operations: list[Operation]) -> list[Body]:
            endpoints = (each for each in map(self.service.of, operations) if not each.only_creates)
            every = (body for each in endpoints for body in each.bodies)
            return [body for body in every if body.control is not ABSENT]

        def play(steps: list[Step]) -> None:
            if deadline is None or time.monotonic() < deadline:
                self._play(steps)
            else:
                for label in {each.operation for each in steps}:
                    reason = "the time ran out before all sequences were tried"
                    self.hearing.task(self.service.endpoints[label]).recorder.gap(
                        reason, Invariant.STATE, Remedy.ALLOW_TIME
                    )

        deleters = [each for each in kind.deleters if self.service.of(each).is_reached]
        maker = next((m for m in map(self.service.of, kind.makers) if m.is_reached), None)
        if not (maker and (kind.readers or kind.lists) and (deleters or bodies(kind.updaters))):
            return
        from conformance.phases.api.machine import Moves, search

        moves = Moves()
        moves.add_maker(maker.operation, maker.body)
        for body in bodies(kind.updaters):
            moves.add_updater(body)
        for deleter in deleters:
            moves.add_deleter(deleter)

        def sequences() -> Iterator[list[Step]]:
            yield from moves.fixed_sequences()
            count = -(-self.job.config.examples // _CASES_A_SEQUENCE)
            if count and (deadline is None or time.monotonic() < deadline):
                yield from search(moves, self.job.seed, count)

        self.service.client.crew.share(sequences(), lambda own: list(map(play, own)))

    def _weigh(self, endpoint: Endpoint) -> None:
        """Record what has not been judged, or read back."""
        operation, recorder = endpoint.operation, self.hearing.task(endpoint).recorder
        compared = self.read_back.compared[endpoint]
        if endpoint.is_withheld:  # what it says to an id that names nothing is no check of it
            recorder.cases.clear()
            recorder.why_idle = endpoint.why_not
        for invariant, reason in endpoint.gaps:
            recorder.gap(reason, invariant)
        if endpoint.statuses:
            answers = ", ".join(
                f"{n:,} HTTP {name}" for name, n in endpoint.statuses.most_common(6)
            )
            log.info("%s: %s", operation.label, answers)
        for task in self.hearing.tasks[endpoint]:
            if reasons := list(endpoint.unstated.get(task.contract.entry, ())):
                advice = "--param" if task.contract.entry == PARAMETERS else "--rules or --set"
                task.recorder.gap(
                    "valid requests are refused for a reason that the schema does not state, "
                    f"which lies in {first_few(reasons, 3)}. {advice} can teach it",
                    Invariant.VALIDATION,
                )
        is_write = operation.method not in SAFE_METHODS and (
            endpoint.body or operation.method == "DELETE"
        )
        if not (is_write and endpoint.is_reached):
            return
        if Invariant.STATE not in compared:
            recorder.cases[Invariant.STATE] += 1
            recorder.gap(_NOT_READ_BACK, Invariant.STATE)
        for task in self.hearing.tasks[endpoint]:
            is_body = isinstance(endpoint.input(task.contract.entry), Body)
            if is_body and task.terms and not task.terms.can("emit"):
                for role in task.terms.roles & _KEPT_ROLES.keys():
                    if _KEPT_ROLES[role] not in compared:
                        task.recorder.gap(_NOT_READ_BACK, _KEPT_ROLES[role])

    def _checks_not_run(self) -> Iterator[str]:
        config = self.job.config
        is_secured = any(each.operation.is_secured for each in self._endpoints)
        skipped = {
            "methods that a path does not have (--other-methods)": not config.other_methods,
            "that every error status is documented (--strict-statuses)": not config.strict_statuses,
            "one user's access to another's resources, which takes two users (--auth)": is_secured
            and not self._has_two_users,
        }
        if names := [name for name, is_skipped in skipped.items() if is_skipped]:
            yield f"these checks were not run: {'; '.join(names)}"

    def _leftovers(self) -> Iterator[str]:
        made = sum(each.is_ours and each.is_alive for each in self.driver.made)
        if count := made + self._isolation.second.left:
            may_delete = self.job.config.allow_delete
            how = "could not be deleted" if may_delete else "will stay: see --allow-delete"
            yield f"{counted(count, 'resource')} that this run has made {how}"


def _turn(endpoint: Endpoint) -> tuple[int, int]:
    method = endpoint.operation.method
    rank = _ORDER.index(method) if method in _ORDER else len(_ORDER) + (method == "DELETE")
    return rank, len(endpoint.operation.placeholders)
