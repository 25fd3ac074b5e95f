import pytest

from conformance.reports import disagreements, html
from conformance.reports.json_report import read_report
from conformance.results import Side, Subject, Witness
from tests.reports.samples import compared_run, publish


@pytest.mark.parametrize("name", ["report.md", "report.html", "junit.xml", "report.json"])
def test_every_file_shows_a_disagreement(name, tmp_path):
    publish(compared_run(), tmp_path)
    assert "canonical bytes differ" in (tmp_path / name).read_text("utf-8")


def test_the_terminal_shows_who_said_what_and_the_json_keeps_it(tmp_path, capsys):
    publish(compared_run(), tmp_path)
    lines = [line.strip() for line in capsys.readouterr().out.splitlines()]
    assert lines[lines.index('{"n":1.0}') + 1] == "from my-sdk"
    assert read_report(tmp_path / "report.json").disagreements == compared_run().disagreements


def test_long_canonical_texts_are_cut_to_where_they_part():
    texts = [f'["{"a" * 900}",{number},"{"z" * 900}"]' for number in ("100.0", "100")]
    witness = Witness("", "", "", tuple(Side(text, ("t",)) for text in texts), "")
    long, short = disagreements.answers(witness)
    assert (long.place, short.place) == (".0", "")
    assert long.before.endswith('a",100') and len("".join(long)) < 100


def test_the_page_draws_a_schema_once_for_all_targets():
    run = compared_run()
    run.subjects[1] = Subject("cmd:./other", "verid", "#", coverage=run.subjects[0].coverage)
    assert html.render(run).count('class="tree"') == 1
