"""What `conformance validate` prints: each document's outcome, then how many each check stopped."""

from collections import Counter
from collections.abc import Iterator

from conformance.contracts.assessment import Assessment, Comment
from conformance.contracts.validation import Validation
from conformance.reports.text import brief, counted, inert

_SHOWN_PER_DOCUMENT = 50
_NOT_JSON = "not JSON"
_SCHEMA = "schema"


def as_lines(result: Validation) -> Iterator[str]:
    unchecked: dict[str, None] = {}
    for each in result.documents:
        if (assessment := each.assessment) is None:
            yield inert(f"{each.name}: {each.unreadable}")
            continue
        unchecked |= dict.fromkeys(assessment.unchecked)
        if not each.is_line or not assessment.holds or assessment.warnings:
            entry = f" as {assessment.entry}" if len(result.entries) > 1 else ""
            yield inert(f"{each.name}: {'valid' if assessment.holds else 'invalid'}{entry}")
            yield from _comments(assessment)
    if unchecked:
        yield f"not checked, for want of --context: {inert(', '.join(unchecked))}"
    if result.documents[1:] or any(each.is_line for each in result.documents):
        yield from _summary(result, unchecked)


def _comments(assessment: Assessment) -> Iterator[str]:
    for prefix, comments in (
        ("", assessment.violations + assessment.broken),
        ("warning: ", assessment.warnings),
    ):
        for comment in comments[:_SHOWN_PER_DOCUMENT]:
            place = brief(comment.pointer) or "(root)"
            yield f"  {prefix}{place}: {brief(comment.message, 1_000)} [{inert(comment.name)}]"
            if comment.source:
                yield f"    the contract says: {inert(comment.source)}"
        if (more := len(comments) - _SHOWN_PER_DOCUMENT) > 0:
            yield f"  {prefix}and {more:,} more"


def _summary(result: Validation, unchecked: dict[str, None]) -> Iterator[str]:
    failed: Counter[str] = Counter()
    warned: Counter[str] = Counter()
    for each in result.documents:
        if (assessment := each.assessment) is None:
            failed[_NOT_JSON] += 1
        else:
            failed.update([_SCHEMA] if assessment.violations else _names(assessment.broken))
            warned.update(_names(assessment.warnings))
    count, valid = len(result.documents), sum(each.is_valid for each in result.documents)
    yield f"\n{counted(count, 'document')}: {valid:,} valid, {count - valid:,} invalid"
    rules = dict.fromkeys(rule.name for entry in result.entries for rule in entry.rulebook.rules)
    rows = [
        (name, "not checked" if name in unchecked else f"{failed[name]:,}")
        for name in (_NOT_JSON, _SCHEMA, *rules)
    ]
    rows += [(f"warning: {name}", f"{count:,}") for name, count in warned.items()]
    width = max(len(name) for name, _ in rows)
    for name, shown in rows:
        yield inert(f"  {name:<{width}}  {shown}")


def _names(comments: list[Comment]) -> list[str]:
    return list(dict.fromkeys(comment.name for comment in comments))
