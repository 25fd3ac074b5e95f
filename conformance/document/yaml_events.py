"""ruamel.yaml's events, with its scanner brought from YAML 1.1 to 1.2 on tabs and line breaks.

In 1.2 a tab separates as a space does, though it never indents (sections 6.1 and 6.2). U+0085,
U+2028 and U+2029 are text and no line breaks (5.4), and any character that JSON allows in a string
may stand in a scalar (5.1).
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.scanner import Scanner, ScannerError

_MISREAD = re.compile("[\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_PRIVATE_USE = range(0xF0000, 0xFFFFE)
_TAB_IN_INDENT = re.compile(r" *\t")


def yaml_events(text: str) -> Iterator[Any]:
    # While it scans, each character that it would misread goes as one that the text does not use.
    spare = (
        code for code in _PRIVATE_USE if chr(code) not in text and f"{code:x}" not in text.lower()
    )
    stand_ins = dict(zip(map(ord, set(_MISREAD.findall(text))), spare, strict=False))
    originals = {stand_in: original for original, stand_in in stand_ins.items()}
    yaml = YAML(typ="safe", pure=True)
    yaml.Scanner = _TabScanner
    for event in yaml.parse(text.translate(stand_ins)):
        if originals and isinstance(event, events.ScalarEvent):
            event.value = event.value.translate(originals)
        yield event


def _tab_as_space(scan: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: Any, *arguments: Any) -> Any:
        peek = self.reader.peek
        self.reader.peek = lambda index=0: peek(index).replace("\t", " ")
        try:
            return scan(self, *arguments)
        finally:
            self.reader.peek = peek

    return method


def _not_after_a_tab(fetch: Callable[[Any], None]) -> Callable[[Any], None]:
    def method(self: Any) -> None:
        reader = self.reader
        if not self.flow_level and _TAB_IN_INDENT.match(
            reader.buffer, reader.pointer - reader.column
        ):
            raise ScannerError(problem="a tab in the indentation", problem_mark=reader.get_mark())
        fetch(self)

    return method


class _TabScanner(Scanner):
    scan_to_next_token = _tab_as_space(Scanner.scan_to_next_token)
    scan_plain_spaces = _tab_as_space(Scanner.scan_plain_spaces)
    scan_directive = _tab_as_space(Scanner.scan_directive)
    scan_tag = _tab_as_space(Scanner.scan_tag)
    scan_block_scalar_indicators = _tab_as_space(Scanner.scan_block_scalar_indicators)
    scan_block_scalar_ignored_line = _tab_as_space(Scanner.scan_block_scalar_ignored_line)
    fetch_block_entry = _not_after_a_tab(Scanner.fetch_block_entry)
    fetch_key = _not_after_a_tab(Scanner.fetch_key)
    fetch_value = _not_after_a_tab(Scanner.fetch_value)
