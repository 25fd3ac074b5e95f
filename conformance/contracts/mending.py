"""`fit` for a module that has none: small edits, tried until the rules are kept."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import islice

from conformance.contracts.draft import Draft
from conformance.contracts.judgement import Breach
from conformance.document.pointer import Steps, replaced, walk
from conformance.document.values import Json

_MOST_EDITS = 8
_TRIALS_PER_EDIT = 60
_VALUES_PER_PLACE = 20


def mend(
    draft: Draft,
    breaches_of: Callable[[Json], list[Breach] | None],
    is_allowed: Callable[[Json], bool],
) -> None:
    """`breaches_of` gives None for a document that the checks cannot read."""
    breaches = breaches_of(draft.document)
    for _ in range(_MOST_EDITS):
        if not breaches:
            return
        for edited in islice(_edits(draft, breaches[0].steps), _TRIALS_PER_EDIT):
            left = breaches_of(edited) if is_allowed(edited) else None
            if left is not None and len(left) < len(breaches):
                draft.document, breaches = edited, left
                break
        else:
            return


def _edits(draft: Draft, steps: Steps) -> Iterator[Json]:
    """Other values at the place, then inside and beside it; last, the document without it."""
    parent = draft.get(*steps[:-1])
    near = [place for place, _ in islice(walk(parent, steps[:-1]), _TRIALS_PER_EDIT)]
    for place in sorted(near, key=lambda place: place[: len(steps)] != steps):
        if draft.is_free(place):
            for value in islice(_alternatives(draft, draft.get(*place)), _VALUES_PER_PLACE):
                yield replaced(draft.document, place, value)
    if steps and steps in near and draft.is_free(steps) and draft.keep != steps[:-1]:
        rest = parent.copy()
        del rest[steps[-1]]
        yield replaced(draft.document, steps[:-1], rest)


def _alternatives(draft: Draft, value: Json) -> Iterator[Json]:
    """Rules mostly ask that a value equal or exceed another, of the context or the document."""
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, list) and value:
        yield from (value[:1], [])
    elif isinstance(value, str | int | Decimal):
        seen = {value}
        for source in (draft.context, draft.document):
            for place, held in walk(source):
                for other in _like(value, held, place if source is draft.context else ()):
                    if other not in seen:
                        seen.add(other)
                        yield other


def _like(value: Json, held: Json, place: Steps) -> list[Json]:
    if isinstance(value, str):
        return [text for text in (held, *place[-1:]) if isinstance(text, str)]
    return [held, held + 1, held - 1] if type(held) in (int, Decimal) else []
