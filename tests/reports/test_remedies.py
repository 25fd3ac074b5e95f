from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from conformance import api
from conformance.reports import junit, remedies
from conformance.reports.contrast import contrasted
from conformance.reports.json_report import read_report
from conformance.reports.targets import ABILITIES
from conformance.results import Remedy
from tests.reports.samples import failing_run, result


def test_each_remedy_is_put_into_words():
    assert sorted([*remedies.WORDED, *ABILITIES]) == sorted(Remedy)


def test_the_words_of_a_reason_choose_no_remedy():
    said = result(status="partial", reason="the target crashed or hung, and has no `emit`")
    assert remedies.remedies([said], is_unsupported=False) == []
    given = replace(said, remedies=("of-a-later-release", "allow-time"))
    assert remedies.remedies([given], is_unsupported=False) == ["Give it a larger --time-budget."]


def test_a_run_stores_its_remedies(tmp_path):
    def crashes(text):
        if text == "null":
            raise KeyError(text)
        if text != "1":
            raise ValueError(text)

    api.run({"const": 1}, target=crashes, examples=0, report_dir=tmp_path)
    stored = {each.invariant: each for each in read_report(tmp_path / "report.json").results}
    assert stored["validation"].remedies == (Remedy.FIX_CRASH,)
    assert stored["canonical"].remedies == (Remedy.DECLARE_CANONICAL,)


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
