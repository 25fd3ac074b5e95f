"""Examples for rules whose module gives none, found among random documents."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from conformance.contracts.authoring import Example
from conformance.contracts.draft import find
from conformance.contracts.judgement import Judgement
from conformance.document.pointer import Steps, replaced, walk
from conformance.document.values import Json

_DRAWS = 300
_PER_SIDE = 8
_TRIALS_PER_PLACE = 40


def found_examples(
    names: Sequence[str],
    judge: Callable[[Json, Json], Judgement],
    is_valid: Callable[[Json], bool],
    valid: Callable[[], Json],
    fitted: Callable[[], tuple[Json, Json]],
) -> Iterator[Example]:
    """Some documents that keep every rule, and for each name some that break that rule alone."""
    found: Counter[str | None] = Counter()
    for _ in range(_DRAWS):
        if all(found[side] >= _PER_SIDE for side in (None, *names)):
            return
        drawn, context = fitted()
        mended = _mended(drawn, context, judge, is_valid)
        for document in (mended, drawn, *_spliced(mended, valid())):
            if not is_valid(document):
                continue
            judgement = judge(document, context)
            broken = list(dict.fromkeys(breach.rule for breach in judgement.broken))
            if judgement.open or judgement.notes or len(broken) > 1:
                continue
            name = broken[0] if broken else None
            if name is None and document is not mended:
                continue
            if name in (None, *names) and found[name] < _PER_SIDE:
                found[name] += 1
                steps = judgement.broken[0].steps if broken else ()
                yield Example(f"{name or 'all-kept'}-{found[name]}", document, context, steps, name)


def _spliced(document: Json, other: Json) -> Iterator[Json]:
    """The document with one top-level member, or item, taken from another."""
    for steps, value in walk(other):
        if len(steps) == 1 and find(document, *steps) is not None:
            yield replaced(document, steps, value)


def _mended(
    document: Json,
    context: Json,
    judge: Callable[[Json, Json], Judgement],
    is_valid: Callable[[Json], bool],
) -> Json:
    """Rules mostly ask that a value equal another: try those of the context and the document."""
    breaches = judge(document, context).broken if is_valid(document) else []
    for _ in range(len(breaches)):
        for candidate in _substitutions(document, context, breaches[0].steps):
            if is_valid(candidate):
                left = judge(candidate, context).broken
                if len(left) < len(breaches):
                    document, breaches = candidate, left
                    break
        else:
            break
        if not breaches:
            break
    return document


def _substitutions(document: Json, context: Json, steps: Steps) -> Iterator[Json]:
    kind = type(find(document, *steps))
    values = [
        value
        for source in (context, document)
        for place, held in walk(source)
        for value in (held, *place[-1:])
        if type(value) is kind
    ]
    for value in values[:_TRIALS_PER_PLACE]:
        with suppress(LookupError, TypeError, AttributeError):  # a rule may name an absent place
            yield replaced(document, steps, value)
