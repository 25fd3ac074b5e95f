"""Examples for rules whose module gives none, found among random documents."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from conformance.contracts.authoring import Example
from conformance.contracts.judgement import Judgement
from conformance.document.pointer import replaced
from conformance.document.values import Json

_DRAWS = 300
_PER_SIDE = 8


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
        mended, context = fitted()
        drawn = valid()
        for document in (mended, *_spliced(mended, drawn), drawn):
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
    """The document with one member taken from another, at any depth that both have."""
    if isinstance(document, dict) and isinstance(other, dict):
        yield from (replaced(document, (name,), value) for name, value in other.items())
        for name in filter(document.__contains__, other):
            inner = _spliced(document[name], other[name])
            yield from (replaced(document, (name,), each) for each in inner)
