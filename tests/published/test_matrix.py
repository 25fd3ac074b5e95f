import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from conformance import api
from conformance.errors import InputError
from conformance.reports.json_report import read_report
from tests.published.answering import answer, vectors_in
from tests.published.licence import Sdk
from tests.reports.samples import HOSTILE


@pytest.fixture
def ran(suite):
    """Every run names its target alike, as strangers would."""

    def run(folder, sdk, leave_out=0, **flags):
        target = answer(sdk, vectors_in(suite)[leave_out:], Path("answers.jsonl"))
        api.replay(suite=suite, target=target, report_dir=folder, **flags)
        return folder

    return run


def badges():
    return {path.stem: json.loads(path.read_text()) for path in Path("site/badges").iterdir()}


def edited(folder, change, into=None):
    text = change(Path(folder, "report.json").read_text())
    Path(into or folder).mkdir(exist_ok=True)
    Path(into or folder, "report.json").write_text(text)
    return into or folder


def test_only_a_whole_pass_of_every_requirement_is_green(ran):
    runs = [
        ran("a", Sdk("full")),
        ran("b", Sdk("should", most=500)),
        ran("c", Sdk("must", sevens=True)),
        ran("d", Sdk("waived", sevens=True), waive="known", waivers="waivers.toml"),
        ran("e", Sdk("unable", can=())),
        ran("f", Sdk("narrow"), only="*"),
        ran("g", Sdk("tolerant"), tolerate="defaults"),
        ran("h", Sdk("silent"), leave_out=9),
        ran("i", Sdk("shard"), shard="1/2"),
    ]
    whole = api.matrix(*runs, report_dir="site")
    assert {name: (each["color"], each["message"]) for name, each in badges().items()} == {
        "full": ("brightgreen", "6 of 6 passed"),
        "should": ("yellow", "5 of 6 passed"),
        "must": ("red", "4 of 6 passed"),
        "waived": ("yellow", "4 of 6 passed"),
        "unable": ("yellow", "2 of 6 passed"),
        "narrow": ("yellow", "0 of 6 passed"),
        "tolerant": ("yellow", "0 of 6 passed"),
        "silent": ("lightgrey", "no verdict"),
        "shard": ("yellow", "0 of 6 passed"),
    }
    row = (
        "| MUST | Seats come in no multiple of 7. | pass | pass | **fail** | waived | not-checked |"
    )
    assert row in Path("site/report.md").read_text()
    assert read_report(Path("site/report.json")).requirements == whole.requirements
    Path("site/badges/mine.json").write_text("{}")
    api.matrix("a", report_dir="site")
    assert badges().keys() == {"full", "mine"}


def test_one_implementation_has_one_column_over_its_contracts_and_two_runs_of_one_have_two(ran):
    first = ran("a", Sdk())
    other = edited(
        first, lambda t: t.replace('"licence"', '"lease"').replace("answers.", "b."), "b"
    )
    api.matrix(first, other, first, report_dir="site")
    assert {name: each["message"] for name, each in badges().items()} == {"full": "12 of 12 passed"}
    api.matrix(first, ran("c", Sdk(sevens=True)), report_dir="site")
    assert sorted(each["color"] for each in badges().values()) == ["brightgreen", "red"]


def test_a_report_that_leaves_out_a_requirement_has_not_passed_it(ran):
    def without_rules(text):
        report = json.loads(text)
        report["results"] = [each for each in report["results"] if each["invariant"] != "rules"]
        return json.dumps(report)

    short = edited(ran("b", Sdk("short", sevens=True)), without_rules)
    api.matrix(ran("a", Sdk()), short, report_dir="site")
    assert badges()["short"]["message"] == "3 of 6 passed"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"suite": "sha256:', '"suite": "sha256:0', "a and b ran different suites of licence"),
        ('"status": "pass"', '"status": "great"', "is not a report: at /requirements/0/status"),
        ('"invariant": "rules"', '"invariant": "<b>"', "<b> is no invariant"),
        ("{", "<html>", "report.json"),
    ],
)
def test_a_bad_report_gets_one_message_and_nothing_is_written(ran, old, new, message):
    first = ran("a", Sdk())
    with pytest.raises(InputError, match=message):
        api.matrix(first, edited(first, lambda t: t.replace(old, new), "b"), report_dir="site")
    assert not Path("site").exists()


def test_the_matrix_writes_over_no_run(ran):
    with pytest.raises(InputError, match="would write over"):
        api.matrix(ran("a", Sdk()), report_dir="a/../a")


def test_a_name_is_never_a_path(ran):
    first, names = (
        ran("a", Sdk("NAME")),
        ["..", "..\\up", "a/", "CON", "sdk", "SDK", "\u202e", "x" * 999],
    )
    runs = [
        edited(first, lambda t, name=name: t.replace('"NAME"', json.dumps(name)), f"run{number}")
        for number, name in enumerate(names)
    ]
    before = set(Path().rglob("*"))
    api.matrix(*runs, report_dir="site")
    assert {path.parts[0] for path in set(Path().rglob("*")) - before} == {"site"}
    assert len({name.lower() for name in badges()}) == len(names)
    assert {"target", "up", "a", "CON_", "sdk", "SDK-2"} <= badges().keys()


def test_a_strangers_text_does_nothing(ran, capsys):
    kept = ("status", "invariant", "level", "context", "harm")
    text = HOSTILE.replace("\ud800", "")

    def hostile(value, name=""):
        if isinstance(value, dict):
            return {key: hostile(each, key) for key, each in value.items()}
        if isinstance(value, list):
            return [hostile(each) for each in value]
        if name == "url":
            return "javascript:alert(1)" if value else f"https://example.com/){text}"
        return value + text if isinstance(value, str) and name not in kept else value

    folder = ran("a", Sdk(sevens=True, most=501))
    edited(folder, lambda report: json.dumps(hostile(json.loads(report))))
    api.matrix(folder, ran("b", Sdk()), report_dir="site")
    markdown = MarkdownIt("gfm-like", {"linkify": False}).render(Path("site/report.md").read_text())
    for page in (Path("site/report.html").read_text(), markdown):
        for active in ("<img", "<script>document", 'href="javascript', 'href="http://ex', "\x1b"):
            assert active not in page
    assert ElementTree.parse("site/junit.xml").find(".//failure") is not None
