import pytest

from conformance.reports.targets import ability_advice, labels
from conformance.results import Run, Subject
from conformance.targets.base import Identity
from tests.reports.samples import result


@pytest.mark.parametrize(
    ("selves", "expected"),
    [
        ({"cmd:node lib/a.js": "acme 1", "cmd:./b": None}, ["acme", "b"]),
        ({"python:src/x/sdk.py:parse": "src/x/sdk.py:parse "}, ["sdk.py:parse"]),
        ({"cmd:old/sdk": "acme 1", "cmd:new/sdk": "acme 2"}, ["acme 1", "acme 2"]),
        ({"cmd:old/sdk": "acme 1", "cmd:new/sdk": "acme 1"}, ["old/sdk", "new/sdk"]),
        ({"cmd:a": "b 1", "cmd:b": None}, ["b 1", "cmd:b"]),
        ({"https://example.com/v1": "HTTP 1"}, ["example.com/v1"]),
    ],
)
def test_a_target_goes_by_the_shortest_name_that_tells_it_apart(selves, expected):
    subjects = [
        Subject(target, "verid", "#", said and Identity(*said.split(" ")))
        for target, said in selves.items()
    ]
    assert list(labels(Run(1, subjects=subjects)).values()) == expected


def test_long_names_that_differ_in_the_middle_stay_short_and_apart():
    run = Run(1, [result(target=f"cmd:{'a' * 99}{n}{'z' * 99}") for n in (1, 2)])
    first, second = labels(run).values()
    assert first != second and len(first) < 40


@pytest.mark.parametrize(
    ("target", "remedy"),
    [("cmd:./sdk", "`can`"), ("https://example.com", "--echo"), ("python:a:b", "An adapter")],
)
def test_a_missing_ability_is_explained_with_how_to_get_it(target, remedy):
    meaning, how = ability_advice([result(target=target, remedies=("declare-emit",))])
    assert "`emit` writes" in meaning and "`canonical`" not in meaning
    assert remedy in how
    assert ability_advice([result(target=target, remedies=("run-to-end",))]) == []
