"""schemathesis as a second source of cases. It sends nothing: our oracle labels what it draws."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from random import Random
from typing import Any

from msgspec.structs import replace

from conformance.case import Case, Mistake
from conformance.choices import SeededChoices
from conformance.document.parse import parse
from conformance.document.values import Json
from conformance.engine.commands import Reproducer
from conformance.engine.job import Job
from conformance.engine.task import Phase, Stage, Task
from conformance.errors import InputError
from conformance.generate import mistakes
from conformance.invariants.terms import OWNERS
from conformance.openapi.description import Description
from conformance.openapi.operation import Operation
from conformance.openapi.slips import METHODS
from conformance.schema.verdict import Expect

ORIGIN = "schemathesis"  # in the ids of its cases
EXPERIMENT = "experiment"  # in those of cases that earlier answers have led to

_SHARE = 10  # it draws one valid and one invalid request for every so many of `--examples`
_LOCATIONS = {"query": "query", "header": "headers", "cookie": "cookies"}
_INVALID = Mistake(
    "invalid-body", "an invalid body", "Apply the whole schema, with no coercion between types."
)


class FuzzReproducer(Reproducer, frozen=True):
    def __call__(self, case_id: str | None = None) -> str:
        """Hypothesis mixes in the literals of the loaded modules, which a narrower run changes."""
        needs_all = any(f":{origin}:" in (case_id or "") for origin in (ORIGIN, EXPERIMENT))
        return super().__call__(None if needs_all else case_id)


class OutsideCases:
    def __init__(self, description: Description) -> None:
        self._description = description

    def phases(self, job: Job, operation: Operation, media_type: str | None) -> list[Phase]:
        """For the body in a media type; or with none, for the parameters."""
        is_known = operation.method.lower() in METHODS
        is_varied = media_type or any(each.location in _LOCATIONS for each in operation.parameters)
        if not (is_known and is_varied and job.config.examples and job.may_select_random):
            return []
        stage = Stage.SPARE if job.config.time_budget else Stage.OWN
        return [Phase(ORIGIN, partial(self._cases, operation, media_type), stage)]

    def _cases(self, operation: Operation, media_type: str | None, task: Task) -> Iterator[Case]:
        if task.recorder.error:
            task.recorder.problem("schemathesis was not run where there was no verdict")
            return
        try:
            drawn = self._draw(operation, task.job)
        except Exception as error:  # it has no one class for a description that it cannot use
            why = " ".join(f"{type(error).__name__}: {error}".split())[:200]
            task.recorder.note(f"schemathesis made no cases: {why}")
            return
        texts = set()
        for number, request in enumerate(drawn):
            try:
                value = request.body if media_type else _arguments(request, task)
                document = parse(json.dumps(value, allow_nan=False))
            except (TypeError, ValueError, InputError):  # bytes, or no body at all
                continue
            case = case_of(task, f"{ORIGIN}:random:{number}", document)
            if case and case.text not in texts:
                texts.add(case.text)
                yield case

    def _draw(self, operation: Operation, job: Job) -> list[Any]:
        import hypothesis
        from schemathesis import GenerationMode

        from conformance.generate.storage import hypothesis_storage

        def keep(request: Any) -> bool:
            drawn.append(request)
            return False

        drawn: list[Any] = []
        settings = hypothesis.settings(
            hypothesis.settings.get_profile("default"),  # not the profile of the host program
            max_examples=-(-job.config.examples // _SHARE),
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate],
            verbosity=hypothesis.Verbosity.quiet,
        )
        none_met = suppress(hypothesis.errors.NoSuchExample, hypothesis.errors.Unsatisfiable)
        with hypothesis_storage():
            source = self._schema[operation.path][operation.method]
            for mode in GenerationMode:
                strategy = source.as_strategy(generation_mode=mode)
                with none_met:
                    hypothesis.find(strategy, keep, settings=settings, random=Random(job.seed))
        return drawn

    @cached_property
    def _schema(self) -> Any:
        import schemathesis

        generation = {"allow-extra-parameters": False, "with-security-parameters": False}
        config = schemathesis.Config.from_dict({"generation": generation})
        return schemathesis.openapi.from_dict(self._description.plain, config=config)


def _arguments(request: Any, task: Task) -> Json:
    """The path is the control's, as schemathesis's own would name nothing."""
    plain = parse(task.recorder.accepted.cases[0].text)
    for location, group in task.contract.schema.root.properties.items():
        if location in _LOCATIONS:
            given = getattr(request, _LOCATIONS[location]) or {}
            plain[location] = {name: given[name] for name in group.properties if name in given}
    return plain


def case_of(task: Task, name: str, document: Json) -> Case | None:
    """A document that is wrong in several ways is left out, as it would point to no one cause."""
    contract = task.contract
    case = task.generator.case(name, document, mistakes.RANDOM, SeededChoices(name))
    if case.expect is not Expect.REJECT:
        return case
    violations = contract.oracle.violations(parse(case.text))
    if len(violations) != 1:
        return None
    (found,) = violations
    nodes = (each for each in contract.schema.root.reachable() if each.location == found.location)
    role = next(map(contract.role_of, nodes), None)
    invariant = (role and OWNERS.get(role)) or case.invariant
    return replace(
        case,
        id=f"{invariant}:{name}",
        invariant=invariant,
        mistake=_INVALID,
        pointer=found.pointer,
        place=found.pointer,
        keyword=found.keyword,
        location=found.location,
    )
