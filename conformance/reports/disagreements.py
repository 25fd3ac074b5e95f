"""How reports word the places where targets part ways. All that is returned is inert."""

from collections.abc import Iterator, Mapping

from conformance.reports.contrast import alike_for
from conformance.reports.excerpt import Excerpt, excerpt
from conformance.reports.text import brief, counted, inert
from conformance.reports.wording import contract_name
from conformance.results import Disagreement, Witness

TITLE = "Where the targets disagree"
PREAMBLE = "A disagreement alone fails nothing."
_AROUND = 40


def headline(disagreement: Disagreement) -> str:
    cases = counted(disagreement.cases, "case")
    return f"{contract_name(disagreement)}: {brief(disagreement.message)} ({cases})"


def explanation(
    disagreement: Disagreement, labels: Mapping[str, str], limit: int = 400
) -> Iterator[str]:
    for witness in disagreement.witnesses:
        yield f"document: {inert(''.join(excerpt(witness.text, witness.pointer, limit)))}"
        for side, answer in zip(witness.sides, answers(witness), strict=True):
            yield f"  {inert(''.join(answer))}"
            yield f"    from {', '.join(labels[target] for target in side.targets)}"
        yield f"again: {inert(witness.reproduce)}"
    yield f"note: {brief(disagreement.hint)}"


def answers(witness: Witness) -> list[Excerpt]:
    """Each side's answer, as it came. Canonical texts are cut to where they part."""
    texts = [side.answer for side in witness.sides]
    if all(text.replace(" ", "").isalpha() for text in texts):
        return [Excerpt(text, "", "") for text in texts]
    start = alike_for(texts)
    shared_end = alike_for([text[start:][::-1] for text in texts])
    return [_around(text, start, min(len(text) - shared_end, start + _AROUND)) for text in texts]


def _around(text: str, start: int, end: int) -> Excerpt:
    before = "..." * (start > _AROUND) + text[max(start - _AROUND, 0) : start]
    after = text[end : end + _AROUND] + "..." * (len(text) > end + _AROUND)
    return Excerpt(before, text[start:end], after)
