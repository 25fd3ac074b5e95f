"""What the pages that a whole API gives with its crashes say of their causes.

Most services have one page for every error, which says nothing. Where there are several, one page
at one member is one error, in whichever operation. Which it is, is known only at the end of a run.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from conformance.triage.group import root

_WORD = re.compile(r"""[^\s"'`,;:=()\[\]{}<>/\\&?]+""")
_SERIAL = re.compile(r"(?=.*[0-9]).{8}")  # such as the id of a request
_SEVERAL = 3
_MOST_TEXTS = 5_000
_LONGEST = 4_000  # characters of a request in which the words of its page are looked for


@dataclass(eq=False)
class _Page:
    """All the texts that differ only in what they quote of a request, or in a serial number."""

    words: tuple[str, ...]
    count: int = 0
    operations: set[str] = field(default_factory=set)


class ErrorPages:
    def __init__(self) -> None:
        self._pages: dict[str | tuple[str, ...], _Page] = {}  # by each text, and by its words

    def note(self, text: str, request: str, operation: str) -> None:
        if len(self._pages) < _MOST_TEXTS:
            sent = set(_WORD.findall(request[:_LONGEST]))
            words = tuple(w for w in _WORD.findall(text) if not (w in sent or _SERIAL.match(w)))
            page = self._pages.get(text) or self._pages.get(words) or _Page(words)
            self._pages[text] = page
            self._pages.setdefault(words, page)
            page.count += 1
            page.operations.add(operation)

    def roots(
        self, text: str, triggers: Iterable[str], members: Iterable[str], where: object
    ) -> Iterator[str]:
        """Of a crash with that page at those members, in one input of one operation."""
        recurring = {each for each in self._pages.values() if each.count > 1}
        usual = set.intersection(*({*each.words} for each in recurring)) if recurring else set()

        def error(page: _Page) -> str:
            """Its first word of its own. The rest may name a table or a column."""
            return next((word for word in page.words if word not in usual), "")

        page = self._pages.get(text)
        if page is None or len({*map(error, recurring)} - {""}) < _SEVERAL:
            yield from triggers
            return
        yield from (root(error(page), each) for each in triggers)
        yield from (root(page.words, each) for each in members)
        # The page that most operations give may be the one for every other error.
        crashing = {operation for each in recurring for operation in each.operations}
        if 2 * len(page.operations) <= len(crashing):
            yield root(page.words, where)
