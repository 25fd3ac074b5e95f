"""What a contract's module of rules is written with."""

import inspect
from collections.abc import Callable, Iterable
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from conformance.case import Invariant, Mistake
from conformance.document.pointer import Steps
from conformance.document.values import Json

_DEFAULT_HINT = "No keyword enforces this: check it in code, after the schema."


class Remark(Struct, frozen=True):
    """What a check has to say about one place."""

    steps: Steps
    message: str
    certain: bool


def broken(steps: Steps, message: str) -> Remark:
    """The place at `steps` breaks the rule, or trips the note."""
    return Remark(steps, message, certain=True)


def either(steps: Steps, message: str) -> Remark:
    """Correct implementations differ on whether the place at `steps` keeps the rule."""
    return Remark(steps, message, certain=False)


Check: TypeAlias = Callable[..., Iterable[Remark] | Remark | None]
Level: TypeAlias = Literal["must", "should"]


class Rule(Struct, frozen=True):
    name: str
    source: str  # the sentence or keyword of the schema that it comes from
    hint: str
    check: Check
    needs_context: bool
    binding: bool  # False for a note
    id: str  # of the requirement, as reports and published suites name it
    level: Level = "must"
    url: str | None = None


def rule(
    source: str,
    *,
    hint: str = "",
    id: str | None = None,
    level: Level = "must",
    url: str | None = None,
) -> Callable[[Check], Rule]:
    """Make a rule of a function of `(document)` or `(document, context)` that yields remarks.

    It sees only documents that are valid under the schema. Its name is the function's, and so is
    its `id` by default. To accept what breaks a `should` fails that requirement, but no run.
    """
    if level not in ("must", "should"):
        raise ValueError(f'the level of a rule is "must" or "should", not {level!r}')
    if id is not None and not (isinstance(id, str) and id.strip()):
        raise ValueError(f'the id of a rule is text, such as "LIC-1", not {id!r}')
    if url is not None and not (isinstance(url, str) and url.startswith(("https://", "http://"))):
        raise ValueError(f"the url of a rule begins with https:// or http://, unlike {url!r}")
    declare = _declaring(source, hint, binding=True)

    def as_requirement(check: Check) -> Rule:
        declared = declare(check)
        return replace(declared, id=id or declared.id, level=level, url=url)

    return as_requirement


def note(source: str) -> Callable[[Check], Rule]:
    """Like `rule`, for a heuristic: it is shown, but fails nothing."""
    return _declaring(source, "", binding=False)


def _declaring(source: str, hint: str, *, binding: bool) -> Callable[[Check], Rule]:
    if not isinstance(source, str):
        raise TypeError('a rule cites its source: write @rule("The sentence.")')

    def declare(check: Check) -> Rule:
        name = check.__name__.strip("_").replace("_", "-")
        needs_context = len(inspect.signature(check).parameters) > 1
        return Rule(name, source, hint or _DEFAULT_HINT, check, needs_context, binding, name)

    return declare


class Example(Struct, frozen=True):
    """A document at the edge of a rule; or a near miss that only the schema, and no rule, stops."""

    kind: str  # with `steps`, unique among a contract's examples, and the same on every run
    document: Json
    context: Json = None
    steps: Steps = ()
    rule: str | None = None  # the one rule that it breaks
    mistake: Mistake | None = None  # what a wrong answer points to; a rulebook fills it in
    invariant: Invariant = Invariant.RULES  # another, for a promise that binds every target
