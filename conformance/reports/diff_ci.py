"""A comparison of releases for CI: Markdown for a pull request, GitHub's annotations, and JUnit."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from conformance.diff.changes import ReleaseChange, Verdict
from conformance.diff.history import History
from conformance.diff.result import Diff
from conformance.document.files import read_text
from conformance.document.pointer import names_in
from conformance.document.write import write_ascii
from conformance.errors import InputError
from conformance.reports import diff as words
from conformance.reports import junit
from conformance.reports.files import write_together
from conformance.reports.github import annotation
from conformance.reports.markdown import code_span, fenced, prose
from conformance.reports.text import brief, counted, inert

_MOST_CHARACTERS = 60_000  # GitHub refuses a comment of more than 65,536
_LONGEST_COMPOSED = 1_000_000  # characters of a file in which lines are looked up


def write_files(result: Diff | History, folder: Path) -> None:
    data = words.as_json(result) if isinstance(result, Diff) else words.history_as_json(result)
    contents = {
        "diff.json": write_ascii(data) + "\n",
        "diff.md": as_markdown(result),
        "diff.junit.xml": as_junit(result),
    }
    write_together(folder, contents)


def as_markdown(result: Diff | History) -> str:
    """It fits in a comment on a pull request."""
    if isinstance(result, Diff):
        *remarks, verdict = words.conclusion(result)
        head = [
            f"## {prose(brief(result.name))}: {result.verdict}",
            *map(_sentence, (verdict, *remarks)),
        ]
        return _fitted(head, result)
    *releases, verdict = words.history_in_brief(result)
    listed = "\n".join(f"- {_sentence(' '.join(each.split()))}" for each in releases)
    head = [f"## {prose(brief(result.spec))}: {result.verdict}", _sentence(verdict), listed]
    return _fitted(head, result.first_failed.diff if result.first_failed else None)


def _sentence(text: str) -> str:
    return prose(brief(text, 1_000))


def _fitted(blocks: list[str], diff: Diff | None) -> str:
    text = "\n\n".join(filter(None, blocks)) + "\n"
    entries = [*_failing(diff), *_passing(diff)] if diff else []
    for count, entry in enumerate(entries):
        if len(text) + len(entry) > _MOST_CHARACTERS:
            return text + f"\n{counted(len(entries) - count, 'more change')}: see diff.json.\n"
        text += entry
    return text


def _failing(diff: Diff) -> Iterator[str]:
    for change in sorted(diff.failing, key=lambda each: bool(each.waiver)):
        label = "waived" if change.waiver else diff.kind(change)
        heading = f"### {label.capitalize()}: {code_span(brief(words.subject(diff, change)))}"
        said = f"{_sentence(words.message(diff, change))} ({code_span(change.code)})"
        yield f"\n{heading}\n\n{said}\n\n{fenced([*map(inert, words.details(diff, change))])}\n"


def _passing(diff: Diff) -> Iterator[str]:
    for count, change in enumerate(diff.passing):
        heading = "" if count else "\n### Changes that break nothing\n\n"
        subject = code_span(brief(words.subject(diff, change)))
        yield f"{heading}- {diff.kind(change)}, {subject}: {_sentence(change.message)}\n"


def annotations(result: Diff | History) -> Iterator[str]:
    """Each on the line of NEW where the change is, or of what holds the part that is gone."""
    diff = result if isinstance(result, Diff) else result.first_failed and result.first_failed.diff
    composed = cache(_composed)
    for change in diff.failing if diff else ():
        assert diff
        where: dict[str, object] = {}
        if path := _file_of(diff, change):
            where["file"] = inert(os.path.relpath(path, os.environ.get("GITHUB_WORKSPACE", ".")))
            if root := composed(path):
                where["line"] = _line_of(root, change.location.partition("#")[2])
        title = f"{brief(words.subject(diff, change))} [{change.code}]"
        lines = [brief(words.message(diff, change)), *map(inert, words.details(diff, change))]
        yield annotation("notice" if change.waiver else "error", title, lines, **where)


def _file_of(diff: Diff, change: ReleaseChange) -> Path | None:
    name = change.full_location.partition("#")[0]
    if diff.path is None:
        return None
    path = (diff.path if diff.path.is_dir() else diff.path.parent) / name if name else diff.path
    return path if os.path.isfile(path) else None


def _composed(path: Path) -> Node | None:
    """JSON is YAML too, so one parser gives the lines of both."""
    with suppress(InputError, YAMLError, RecursionError):
        if len(text := read_text(path)) <= _LONGEST_COMPOSED:
            root: Node | None = YAML(typ="safe", pure=True).compose(text.replace("\t", " "))
            return root
    return None


def _line_of(node: Node, pointer: str) -> int:
    line = 0
    for name in names_in(pointer):
        if isinstance(node, MappingNode):
            inside = {str(key.value): (key, value) for key, value in node.value}
        else:
            items = node.value if isinstance(node, SequenceNode) else ()
            inside = {str(index): (item, item) for index, item in enumerate(items)}
        if name not in inside:
            break
        start, node = inside[name]
        line = start.start_mark.line
    return line + 1


def as_junit(result: Diff | History) -> str:
    """A suite for each comparison, with a test case for each change."""
    root = Element("testsuites", name="conformance diff")
    if isinstance(result, Diff):
        _add_suite(root, result.name, result)
    else:
        for each in filter(lambda release: release.binding, result.releases):
            _add_suite(root, f"{each.diff.name} against {each.name}", each.diff)
    return junit.as_text(root)


def _add_suite(root: Element, name: str, diff: Diff) -> None:
    suite = SubElement(root, "testsuite", name=brief(name))
    if not diff.changes:
        SubElement(suite, "testcase", classname=brief(name), name="nothing changed")
    for change in diff.changes:
        case = SubElement(suite, "testcase", classname=brief(name), name=brief(change.id))
        said = brief(f"{words.subject(diff, change)}: {words.message(diff, change)}", 1_000)
        verdict = change.verdict(*diff.directions)
        if verdict is Verdict.COMPATIBLE:
            SubElement(case, "system-out").text = said
            continue
        tag = "skipped" if change.waiver else "error" if verdict is Verdict.UNKNOWN else "failure"
        outcome = SubElement(case, tag, message=said)
        outcome.text = "\n".join(map(inert, words.details(diff, change)))
