"""The control of each operation: a request that it accepts, which the cases then vary."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from itertools import chain

from conformance.choices import Choices, SeededChoices
from conformance.contracts.authoring import Example
from conformance.contracts.pins import near_misses_of_real_value
from conformance.ddmin import Trial, ddmin
from conformance.document.differences import differences
from conformance.document.pointer import Steps
from conformance.document.values import ABSENT, Json
from conformance.document.write import write
from conformance.generate.on_control import BasedOnControl
from conformance.openapi.encoding import UnsendableError
from conformance.openapi.operation import Operation
from conformance.openapi.resources import KEY_WORDS, is_id_of_another, words
from conformance.scenario import Step
from conformance.targets.api.driver import Driver
from conformance.targets.api.endpoints import Endpoint
from conformance.targets.api.inputs import Body, Input
from conformance.targets.api.orders import in_order
from conformance.targets.api.resources import GONE, Attempt
from conformance.targets.api.service import Service
from conformance.targets.api.values import leaves, member_of, with_value
from conformance.targets.api.writes import NEEDS_FLAG
from conformance.targets.base import Crash, Unanswered
from conformance.targets.http.confirm import Standing
from conformance.targets.http.guard import CounterError, WithheldError
from conformance.targets.http.session import advice_for
from conformance.targets.http.wire import Response

_SAMPLES = 24
_MOST_TYPES = 6  # that a member of unknown meaning is tried as the id of
_GUESSES = 4  # at the parameters
_PATIENCE = {
    "deaf": 2,
    "missing": 12,
    "crashed": 5,
}  # answers of a sort, after which no more is sent
_TAKEN = "each of its valid requests holds the id of something that exists"
_MOST_MEMBERS = 12  # that are tried one at a time


class Controls:
    def __init__(
        self, service: Service, given: Mapping[str, str], allowed: Collection[Operation]
    ) -> None:
        self.deadline: float | None = None  # after which a search is put off
        self.driver = Driver(service, given, allowed, self)
        self._service = service
        self._learnt: set[Endpoint] = set()
        self._prepared: dict[Input, str] = {}

    def reach(self, operation: Operation) -> bool:
        """Whether it accepts some request. That is looked for once."""
        endpoint = self._service.of(operation)
        if endpoint.is_reached is None:
            with self._service.client.crew.alone():
                self._reach(endpoint)
        return bool(endpoint.is_reached)

    def _reach(self, endpoint: Endpoint) -> None:
        operation, endpoint.is_reached = endpoint.operation, False
        body = endpoint.bodies[0] if endpoint.bodies else None
        endpoint.why_not = self._search(endpoint, body)
        may_be_bare = body and operation.body and not operation.body.required
        for other in endpoint.bodies[1:] if endpoint.why_not else ():
            if endpoint.why_not and not self._search(endpoint, other):
                endpoint.why_not = ""
        if endpoint.why_not and may_be_bare and not self._search(endpoint, None):
            self._prepared[endpoint.bodies[0]], endpoint.why_not = endpoint.why_not, ""
        is_put_off = endpoint.why_not and self._is_late()
        endpoint.is_reached = None if is_put_off else not endpoint.why_not

    def prepare(self, endpoint: Endpoint, chosen: Input) -> str:
        """Base the cases of an input on its control. Returns why it has none, if so."""
        if not self.reach(endpoint.operation):
            return endpoint.why_not
        if chosen not in self._prepared:
            self.learn(endpoint)
            why_not = ""
            if not isinstance(chosen, Body):
                chosen.control = endpoint.arguments
            elif chosen.control is ABSENT:
                why_not = self._search(endpoint, chosen)
            if not why_not and chosen.plainest is not ABSENT:
                self._simplify(endpoint, chosen)
                places = list(self._naming_places(endpoint, chosen))
                chosen.contract.rulebook = _WithRealIds(chosen, places)
            self._prepared[chosen] = why_not
        return self._prepared[chosen]

    def learn(self, endpoint: Endpoint) -> None:
        """Send the control again. If it is now refused, find what must be new each time."""
        operation, driver = endpoint.operation, self.driver
        if endpoint in self._learnt or operation.method not in ("POST", "PATCH", "PUT"):
            return
        self._learnt.add(endpoint)
        step = Step(operation.label)
        if self._accepts(step) or (driver.go_back(operation) and self._accepts(step)):
            return
        kind = driver.graph.subject(operation)
        if kind and operation in kind.makers and self._accepts(Step(operation.label, creates=True)):
            endpoint.only_creates = True
            return
        if not self._find_uniques(endpoint) and (subject := driver.subject_for(operation)):
            driver.retire(subject)
            endpoint.spends_its_subject = True

    def _find_uniques(self, endpoint: Endpoint) -> bool:
        """Whether new values in some members get the control accepted again."""
        step, uniques = (
            Step(endpoint.operation.label),
            self.driver.uniques(endpoint.operation).names,
        )
        control = endpoint.body.control if endpoint.body else None
        names = list(dict.fromkeys(member_of(steps) for steps, _ in leaves(control)))
        names.sort(key=lambda name: not set(words(name)[-1:]) & set(KEY_WORDS))
        for name in names[:_MOST_MEMBERS]:
            if self._accepts(step, {name}):
                uniques.add(name)
                return True
        if not (names[1:] and self._accepts(step, set(names))):
            return False

        def trial(renewed: list[str]) -> Trial:
            return Trial.FAILS if self._accepts(step, set(renewed)) else Trial.PASSES

        uniques.update(ddmin(names, trial))
        return True

    def recheck(self, endpoint: Endpoint, chosen: Input | None = None) -> tuple[Standing, str]:
        """Send the control again. If it is lost, say how, unless the run itself has spent it."""
        operation = endpoint.operation
        text = write(chosen.control) if chosen and chosen.control is not ABSENT else None
        step = Step(operation.label, chosen.entry if chosen and text else None, text)
        if (first := self._tried(step, ())) and first.accepted:
            return Standing.STEADY, ""
        with self._service.client.crew.alone():
            return self._restore(endpoint, step, first)

    def _restore(
        self, endpoint: Endpoint, step: Step, first: Attempt | None
    ) -> tuple[Standing, str]:
        driver, operation = self.driver, endpoint.operation
        endpoint.outages += 1
        if first and first.status == 403:
            (credentials := self._service.client.credentials).renew(credentials.renewals)
        # Other operations rely on the resources that it shares, so those are replaced last.
        if first and first.status == 409 and self._find_uniques(endpoint):
            return Standing.RESTORED, ""
        if driver.go_back(operation):
            first = self._tried(step, driver.uniques(operation).names)
            if first and first.accepted:
                return Standing.RESTORED, ""
        for resource in first.parents if first else ():
            driver.start_afresh(resource)
        last = self._tried(step, driver.uniques(operation).names)
        may_be_taken = last and (last.accepted is False or last.status == 409)
        if (last and last.accepted) or (may_be_taken and self._find_uniques(endpoint)):
            return Standing.RESTORED, ""
        is_anothers = driver.graph.needs[operation] and not (
            last and last.subject and last.subject.is_ours
        )
        if is_anothers and (driver.guard.has_deleted_anothers or endpoint.spends_its_subject):
            return Standing.LOST, ""
        if last is None:
            return Standing.LOST, "no more of the resources that it needs can be made"
        if isinstance(last.answer, Unanswered):
            return Standing.LOST, last.answer.reason
        name = last.answer.summary if isinstance(last.answer, Crash) else last.answer.name
        advice = advice_for(last.status) if last.status in (401, 403) else ""
        return (
            Standing.LOST,
            f"it now answers {name} to a request that it had accepted. {advice}".strip(),
        )

    def _tried(self, step: Step, renew: Collection[str]) -> Attempt | None:
        with suppress(UnsendableError):
            attempt = self.driver.send(self.driver.prepare(step, renew=renew))
            self.driver.discard_if_spare(attempt.made)
            return attempt
        return None

    def _is_late(self) -> bool:
        return self.deadline is not None and time.monotonic() > self.deadline

    def _accepts(self, step: Step, renew: set[str] | None = None) -> bool:
        attempt = self._tried(step, renew or ())
        return bool(attempt and attempt.accepted and not attempt.is_repeat)

    def _search(self, endpoint: Endpoint, body: Body | None) -> str:
        """Returns why no request was accepted, if none was. A PUT may create, or only update."""
        driver, operation = self.driver, endpoint.operation
        kind = driver.graph.subject(operation)
        if not (kind and operation in kind.makers) or driver.subject_for(operation):
            return self._search_as(endpoint, body, creates=False)
        if not (why_none_is_made := self._search_as(endpoint, body, creates=True)):
            return ""
        should_create = "201" in operation.responses and not endpoint.is_withheld
        driver.only_update(kind)
        why_not = self._search_as(endpoint, body, creates=False)
        if why_not and should_create:
            endpoint.is_withheld = False
            return why_none_is_made
        return why_not

    def _search_as(self, endpoint: Endpoint, body: Body | None, *, creates: bool) -> str:
        driver, operation = self.driver, endpoint.operation
        may_guess = endpoint.parameters is not None and not endpoint.is_reached
        documents = self._documents(body)
        document, renew = next(documents, (ABSENT, False))
        if body and document is ABSENT:
            return "the schema gives no valid document that can be sent"
        refusals: list[Attempt] = []
        endpoint.is_withheld, why_withheld = False, ""
        patience, guess = dict(_PATIENCE), 0
        while all(patience.values()) and not (refusals and self._is_late()):
            if may_guess and endpoint.parameters:
                is_last = guess % _GUESSES == _GUESSES - 1
                also = self._naming_parameters(operation) if is_last else ()
                endpoint.arguments = endpoint.parameters.guess(guess % _GUESSES, also)
            text = write(document) if body else None
            step = Step(operation.label, body.entry if body else None, text, creates)
            names = {member_of(steps) for steps, _ in leaves(document)} if renew else ()
            try:
                attempt = driver.prepare(step, renew=names)
                if attempt.call not in (each.call for each in refusals):
                    refusals.append(driver.send(attempt))
            except CounterError:
                attempt = Attempt(endpoint, step, None)
            except WithheldError as error:
                attempt = Attempt(endpoint, step, None)
                why_withheld = _TAKEN if error.members else NEEDS_FLAG
                if not error.members:
                    break
            except UnsendableError:
                attempt = Attempt(endpoint, step, None)
            if attempt.accepted and not (attempt.is_vacant and operation.method == "DELETE"):
                if body:
                    body.control = attempt.document if renew else document
                    endpoint.body = endpoint.body or body
                driver.keep(attempt)
                return ""
            if creates and attempt.status in GONE and "201" not in operation.responses:
                patience["missing"] = min(patience["missing"], 2)
            patience[_sort_of(attempt)] = patience.get(_sort_of(attempt), 99) - 1
            is_about_path = body is None or attempt.status in (403, *(() if creates else GONE))
            if may_guess and guess + 1 < _GUESSES and is_about_path:
                guess += 1
                continue
            if (following := next(documents, None)) is None:
                break
            (document, renew), guess = following, guess + (len(refusals) > _GUESSES)
        # A write to an id that names nothing has shown nothing of the operation.
        is_untried = all(each.is_vacant and not creates for each in refusals)
        if is_untried and (why_withheld or (refusals and operation not in driver.guard.allowed)):
            endpoint.is_withheld = True
            return why_withheld or NEEDS_FLAG
        return self._why_not(endpoint, refusals)

    def _naming_parameters(self, operation: Operation) -> list[str]:
        """Those that name something which the run can make: one of them may be needed after all."""
        kinds = {p.name: self.driver.graph.referred_to(p.name) for p in operation.parameters}
        return [name for name, kind in kinds.items() if kind and self.driver.shared(kind)]

    def _documents(self, body: Body | None) -> Iterator[tuple[Json, bool]]:
        """Each with whether its values are to be made unused ones."""
        if body is None:
            return
        fit, choices = body.contract.rulebook.fit, SeededChoices("examples")
        examples = [fit(each, choices=choices)[0] for each in body.content.examples[:4]]
        given = (each for each in (body.plainest, *examples) if each is not ABSENT)
        likely = list(filter(body.is_acceptable, given))
        referred_to, by_bare_names = (
            self.driver.graph.referred_to,
            self.driver.references.by_bare_names,
        )
        bare = [value for steps, value in leaves(body.plainest) if referred_to(member_of(steps))]
        if int in map(type, bare):  # as it stands, `"project": 1` may well name another's
            by_bare_names.add(body)
            yield from ((each, False) for each in likely[:1])
            by_bare_names.discard(body)
        yield from ((each, False) for each in likely)
        if bare:
            by_bare_names.add(body)
            yield from ((each, False) for each in likely[:1])
        yield from ((each, True) for each in likely[:2])
        yield from self._with_other_references(body, likely[:1])
        yield from ((each, False) for first in likely[:1] for each in in_order(body, first))
        hinted = _with_examples(body)
        yield from ((each, renew) for each in hinted for renew in (False, True))
        yield from self._with_optional_members(body)
        yield from ((each, False) for each in body.samples(_SAMPLES))

    def _with_optional_members(self, body: Body) -> Iterator[tuple[Json, bool]]:
        """A description may call optional what is needed: most often a parent, or else all."""
        by_bare_names, graph = self.driver.references.by_bare_names, self.driver.graph
        full = {name: value for name, value in body.fullest.items() if value is not ABSENT}
        parents = {name: value for name, value in full.items() if graph.referred_to(name)}
        was_bare = body in by_bare_names
        by_bare_names.update([body] if parents else ())
        for members in (parents, full) if isinstance(body.plainest, dict) else ():
            if members and body.is_acceptable(document := members | body.plainest):
                yield from ((document, renew) for renew in (False, True))
        by_bare_names.difference_update(() if was_bare else [body])

    def _with_other_references(self, body: Body, likely: list[Json]) -> Iterator[tuple[Json, bool]]:
        """An `author_id` may be the id of a user. Each type is tried, until one works."""
        graph = self.driver.graph
        names = {member_of(steps) for steps, _ in leaves(body.plainest)}
        names = {each for each in names if is_id_of_another(each) and not graph.referred_to(each)}
        own = graph.made_by.get(body.operation)
        kinds = [each for each in graph.made_by.values() if each is not own and each.readers]
        for kind in kinds[:_MOST_TYPES] if names else ():
            graph.aliases |= dict.fromkeys(names, kind)
            yield from ((each, False) for each in likely)
            graph.aliases = {
                name: each for name, each in graph.aliases.items() if name not in names
            }

    def _simplify(self, endpoint: Endpoint, chosen: Input) -> None:
        """Undo each difference from the plainest document that the service does not need."""
        if not isinstance(chosen, Body):
            return
        for steps, plain, _ in list(differences(chosen.plainest, chosen.control))[
            : _MOST_MEMBERS * 2
        ]:
            simpler = with_value(chosen.control, steps, plain)
            step = Step(endpoint.operation.label, chosen.entry, write(simpler))
            if chosen.is_acceptable(simpler) and self._accepts(step):
                chosen.control = simpler

    def _naming_places(self, endpoint: Endpoint, chosen: Input) -> Iterator[Steps]:
        """Those of the control that get a real id as it is sent."""
        graph = self.driver.graph
        needs = {(need.location, need.name) for need in graph.needs[endpoint.operation]}
        for steps, _ in leaves(chosen.control):
            name = member_of(steps)
            is_reference = isinstance(chosen, Body) and graph.referred_to(name)
            if steps in needs or is_reference or name in self.driver.given:
                yield steps

    def _why_not(self, endpoint: Endpoint, refusals: list[Attempt]) -> str:
        if not refusals:
            return "no request could be made that reaches it; give its parameters with --param"
        answer, client = refusals[0].answer, self._service.client
        if not isinstance(answer, Response | Crash):
            return answer.reason
        is_crash = isinstance(answer, Crash)
        name = answer.summary if isinstance(answer, Crash) else client.describe(answer)
        said = answer.detail if isinstance(answer, Crash) else client.disclosure.said(answer)
        advice = "" if is_crash else advice_for(refusals[0].status)
        if _sort_of(refusals[0]) != "deaf" and refusals[0].status != 403:
            flags = ["--param NAME=VALUE"] * bool(endpoint.parameters)
            flags += ["--set /POINTER=VALUE"] * bool(endpoint.bodies)
            advice += f" If it wants real values, give them with {' or '.join(flags)}." * any(flags)
        count = f"none of {len(refusals)} valid requests" if refusals[1:] else "no valid request"
        endpoint.said = endpoint.said or said
        return f"it accepts {count}: it answers {name}. {advice.strip()}".strip()


def _sort_of(attempt: Attempt) -> str:
    if attempt.status in (401, 405, 415) or 0 < attempt.status < 400:
        return "deaf"
    if isinstance(attempt.answer, Crash):
        return "crashed"
    return "missing" if attempt.status in (403, *GONE) else "refused"


def _with_examples(body: Body) -> Iterator[Json]:
    """A document of the examples that the members give, one by one."""
    document = body.plainest
    for name in dict.fromkeys(n for node in body.branches_at(()) for n in node.properties):
        sources = (each.source for each in body.branches_at((name,)))
        for source in (each for each in sources if isinstance(each, dict)):
            listed = source["examples"] if isinstance(source.get("examples"), list) else []
            for example in chain([source["example"]] if "example" in source else [], listed[:1]):
                if document is not ABSENT and body.is_acceptable(
                    changed := with_value(document, (name,), example)
                ):
                    document = changed
    if document is not body.plainest:
        yield document


class _WithRealIds(BasedOnControl):
    """Its examples include near misses of the values that stand for real ids."""

    def __init__(self, chosen: Input, naming_places: list[Steps]) -> None:
        super().__init__(chosen.contract, chosen.plainest, chosen.control)
        self._input = chosen
        self._naming_places = naming_places

    def examples(
        self, valid: Callable[[], Json], choices: Choices, context: Json = None
    ) -> Iterator[Example]:
        yield from super().examples(valid, choices, context)
        for steps in self._naming_places:
            yield from near_misses_of_real_value(self._input.contract, steps, self._control, None)

    def _shows_each_change(self) -> bool:
        return isinstance(self._input, Body)
