import pytest

from conformance.ddmin import SpentError, Trial, ddmin


def needing(*wanted, log=None):
    def test(edits):
        if log is not None:
            log.append(tuple(edits))
        return Trial.FAILS if set(wanted) <= set(edits) else Trial.PASSES

    return test


@pytest.mark.parametrize("wanted", [(0,), (99,), (3, 77), (10, 11, 50)])
def test_just_the_edits_that_it_takes_remain_in_their_order(wanted):
    log = []
    assert ddmin(range(100), needing(*wanted, log=log)) == list(wanted)
    assert len(log) == len(set(log))
    assert not {(), tuple(range(100))} & set(log)


def test_one_edit_of_a_thousand_is_found_by_halving():
    log = []
    assert ddmin(range(1000), needing(700, log=log)) == [700]
    assert len(log) <= 20


def test_an_edit_stays_if_nothing_can_be_learnt_without_it():
    def test(edits):
        return needing(5)(edits) if 2 in edits else Trial.UNRESOLVED

    assert ddmin(range(8), test) == [2, 5]


def test_a_spent_search_gives_the_fewest_that_have_failed():
    def test(edits):
        if len(edits) < 4:
            raise SpentError
        return needing(1)(edits)

    assert ddmin(range(16), test) == [0, 1, 2, 3]
