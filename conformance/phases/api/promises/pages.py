"""Pages: while nothing is written, a walk shows each resource of the run's exactly once.

A parameter's name only suggests a way to walk. It counts if the answers bear that out.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from conformance.document.values import Json
from conformance.errors import InputError
from conformance.invariants.diagnoses import Diagnosis
from conformance.openapi.directions import Direction
from conformance.openapi.resources import words
from conformance.phases.api.promises.trial import Trial
from conformance.schema.node import Node
from conformance.targets.api.identify import items_in
from conformance.targets.api.resources import Attempt, Resource
from conformance.targets.api.values import branches, holds, leaves
from conformance.targets.api.views import is_item_of
from conformance.targets.http.wire import Response

Query = dict[str, Json]

_FEWEST, _MOST_MADE = 12, 60
_SMALL = 5  # items a page
_MOST_PAGES = 60
_NUMBERS = [words(each) for each in ("page", "page_number", "page_no", "page_index")]
_OFFSETS = [words(each) for each in ("offset", "skip", "page_offset", "start_index")]
_SIZES = [words(each) for each in ("limit", "size", "per_page", "page_size", "page_limit", "top")]
_CURSORS = [words(each) for each in ("cursor", "page_token", "next_token", "token", "after")]
_NEXT = words("next")[0]
_NEXT_LINK = re.compile(r'<([^>]*)>[^,]*\brel="?next\b')
_HINT = "Order by a unique key, and start each page where the last one ended."
_SKIPPED = Diagnosis("page-skips", "a walk through the pages misses a resource", _HINT)
_REPEATED = Diagnosis("page-repeats", "a walk through the pages shows a resource twice", _HINT)


class Page(NamedTuple):
    query: Query
    attempt: Attempt
    items: list[Json]


Turn = Callable[[list[Page]], Query | None]  # from the pages so far to the next


def check_pages(trial: Trial) -> None:
    kind = trial.listed_kind
    is_declared = any(words(name) in (*_NUMBERS, *_OFFSETS, *_CURSORS) for name in trial.query)
    if not (kind and (is_declared or _declares_a_link(trial))):
        return None
    most = _MOST_MADE if kind.deleters else _FEWEST  # they would stay
    while len(trial.made) < most:
        if not all(trial.make(kind) for _ in range(_FEWEST)):
            return trial.gap("its pages are not walked: too few resources could be made")
        for start in _starts(trial):
            if (way := _way(trial, start)) and (pages := _walk(trial, *way)):
                return _judge(trial, pages, partial(_walk, trial, *way))
        if not all(_counts(trial, [_page(trial, next(_starts(trial)))])):
            break  # there is more than one page already
    return trial.gap("its pages are not walked: no way from the first to the last was found")


def _declares_a_link(trial: Trial) -> bool:
    description = trial.driver.service.description
    for response in trial.operation.successes:
        names = list(response.headers)
        for content in response.content.values():
            with suppress(InputError):  # which the judge of responses reports
                root = (
                    content.schema and description.schema(content.schema, Direction.RESPONSE).root
                )
                names += _outside_items([root] if root else [], depth=2)
        if any(_NEXT in words(name) or name == "link" for name in names):
            return True
    return False


def _outside_items(nodes: list[Node], depth: int) -> Iterator[str]:
    for node in branches(nodes) if depth else ():
        for name, member in node.properties.items():
            yield from (name, *_outside_items([member], depth - 1))


def _starts(trial: Trial) -> Iterator[Query]:
    """Small pages have more seams. A long list needs the usual ones."""
    for name, nodes in trial.query.items():
        if words(name) in _SIZES and any(holds(node, _SMALL) for node in nodes):
            yield {name: _SMALL}
    yield {}


def _page(trial: Trial, query: Query) -> Page:
    declared = {name: value for name, value in query.items() if name in trial.query}
    linked = urlencode({name: value for name, value in query.items() if name not in declared})
    attempt = trial.ask(declared, trial.made[0], linked)
    answer = attempt.answer if attempt.accepted else None
    items = items_in(answer.document) if isinstance(answer, Response) else None
    return Page(query, attempt, items or [])


def _way(trial: Trial, start: Query) -> tuple[Query, Turn] | None:
    """With its first page, which is named too: a server may give all to one who names none."""
    first = _page(trial, start)
    if len(first.items) < 2:
        return None
    if _offered(trial, first):
        return start, lambda pages: _offered(trial, pages[-1])
    for name in trial.query:
        is_offset = words(name) in _OFFSETS
        if is_offset and _page(trial, start | {name: 1}).items[:1] == first.items[1:2]:
            return start | {name: 0}, partial(_by_offset, name)
        for second in (1, 2) if words(name) in _NUMBERS else ():
            items = _page(trial, start | {name: second}).items
            if items and items[:1] != first.items[:1]:
                return start | {name: second - 1}, partial(_by_number, name)
    return None


def _by_offset(name: str, pages: list[Page]) -> Query:
    return pages[0].query | {name: sum(len(each.items) for each in pages)}


def _by_number(name: str, pages: list[Page]) -> Query:
    return pages[0].query | {name: pages[0].query[name] + len(pages)}


def _offered(trial: Trial, page: Page) -> Query | None:
    """The next page, by the reply's own link or cursor."""
    answer, declared = page.attempt.answer, trial.query
    if not (isinstance(answer, Response) and page.attempt.accepted):
        return None
    named = [
        value
        for steps, value in leaves(answer.document)
        if all(isinstance(step, str) for step in steps)
        and any(_NEXT in words(str(step)) for step in steps)
        and isinstance(value, str)
        and value
    ]
    named += (value for name, value in answer.headers.items() if _NEXT in words(name) and value)
    client = trial.driver.service.client
    given = client.credentials.slots | client.address.slots  # which the client adds again
    for url in (*_NEXT_LINK.findall(answer.headers.get("link", "")), *named):
        pairs = parse_qsl(urlsplit(url).query) if "?" in url and "[" not in url[:12] else []
        if query := {n: _typed(trial, n, v) for n, v in pairs if ("query", n.lower()) not in given}:
            return page.query | query
    cursors = [name for name in declared if words(name) in _CURSORS]
    return page.query | {cursors[0]: named[0]} if cursors and len(named) == 1 else None


def _typed(trial: Trial, name: str, text: str) -> Json:
    is_number = text.isdecimal() and len(text) < 19 and str(int(text)) == text
    fits = is_number and any(holds(node, int(text)) for node in trial.query.get(name, ()))
    return int(text) if fits else text


def _walk(trial: Trial, start: Query, turn: Turn) -> list[Page]:
    """Empty unless it comes to an end. Past that, a server may give 404, or its last page again."""
    pages = [_page(trial, start)]
    while len(pages) < _MOST_PAGES:
        if (query := turn(pages)) is None:
            return pages
        page = _page(trial, query)
        if not (page.attempt.accepted or page.attempt.status == 404):
            return []
        if not page.items or page.items == pages[-1].items:
            return pages if pages[1:] else []
        pages.append(page)
    return []


def _counts(trial: Trial, pages: list[Page]) -> list[int]:
    def count(resource: Resource) -> int:
        return sum(is_item_of(item, resource) for page in pages for item in page.items)

    # A parent may have been lost on the way, and the rest made under another.
    return [count(each) for each in trial.made if each.parents == trial.made[0].parents]


def _judge(trial: Trial, pages: list[Page], walk_again: Callable[[], list[Page]]) -> None:
    """The resources are alike, so a list that shows one must show all. Others may be writing."""
    counts = _counts(trial, pages)
    if set(counts) == {1}:
        return trial.held()
    if not any(counts):
        return trial.gap("its pages show none of the resources that the run has made")
    trial.driver.creations.settle()
    again = _counts(trial, walk_again())
    if set(again) == {1}:
        return trial.held()
    is_repeat, is_missing = max(counts) > 1 and max(again) > 1, 0 in counts and 0 in again
    if not (any(again) and (is_repeat or is_missing)):
        return trial.gap("two walks through its pages gave different answers")
    diagnosis, got = (_REPEATED, "some twice") if is_repeat else (_SKIPPED, "some never")
    calls = [each.attempt.call for each in (*pages[:-1][:3], pages[-1])]
    return trial.fail(diagnosis, "each new resource once", got, calls)
