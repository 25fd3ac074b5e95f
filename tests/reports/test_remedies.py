from xml.etree import ElementTree

import pytest

from conformance.reports import junit, remedies
from conformance.reports.contrast import contrasted
from tests.reports.samples import failing_run
from tests.support import ROOT


def test_each_remedy_is_for_a_reason_that_some_check_gives():
    files = (path for path in (ROOT / "conformance").rglob("*.py") if path.stem != "remedies")
    source = "".join(path.read_text("utf-8") for path in files)
    assert [words for words in remedies.BY_REASON if words not in source] == []


def test_only_a_suite_counts_what_is_skipped():
    root = ElementTree.fromstring(junit.render(failing_run()))
    assert set(root.attrib) == {"name", "tests", "failures", "errors"}
    assert sum(int(suite.attrib["skipped"]) for suite in root) == 2


@pytest.mark.parametrize(
    ("got", "marked"),
    [
        ('{"first":100.0,"second":"a b","third":7.0}', [".0", ".0"]),
        ('{"first":100,"second":"a  b","third":7}', [" "]),
        ("refused: this is nothing like a document", None),
    ],
)
def test_texts_that_are_alike_are_marked_where_they_differ(got, marked):
    expected = '{"first":100,"second":"a b","third":7}, as before'
    pair = contrasted(expected, got)
    assert (pair and [text for text, differs in pair[1] if differs]) == marked
    assert not pair or ["".join(text for text, _ in side) for side in pair] == [expected, got]
