"""Findings as causes: one for each mistake of a target, gravest first."""

from conformance.case import Invariant
from conformance.codes import Harm
from conformance.results import Finding, Result, Run, Status

NEWLINE = "trailing-newline-accepted"


def found(code, contract="a", invariant=Invariant.VALIDATION, target="sdk", message="m", **rest):
    finding = Finding("id", "{}", message, "", None, "", "", "", "", (), 2, code=code, **rest)
    return Result(target, contract, "#", invariant, Status.FAIL, 9, (finding,))


def causes(*results):
    return Run(0, list(results)).causes


def test_a_habit_is_one_cause_across_contracts_and_invariants_but_not_across_targets():
    mine, theirs = causes(
        found(NEWLINE, "a"),
        found(NEWLINE, "b", Invariant.IDENTIFIERS),
        found(NEWLINE, "a", target="other"),
    )
    assert (mine.target, mine.invariant, mine.cases) == ("sdk", Invariant.IDENTIFIERS, 4)
    assert [each.contract for each in mine.where] == ["b", "a"]
    assert theirs.target == "other"


def test_slips_are_one_cause_only_where_they_share_a_root():
    roots = {"a": ("x",), "b": ("y",), "c": ("x", "z"), "d": ("z",)}
    listed = causes(*(found("crash", name, roots=keys) for name, keys in roots.items()))
    assert [[each.contract for each in cause.where] for cause in listed] == [list("acd"), ["b"]]


def test_wording_neither_joins_nor_parts_causes():
    listed = causes(
        found(NEWLINE, "a", message="one"),
        found(NEWLINE, "b", message="other"),
        found("null-accepted", message="one"),
    )
    assert [cause.message for cause in listed] == ["a trailing newline is accepted", "one"]


def test_the_gravest_comes_first_and_the_waived_last():
    listed = causes(
        found("hang", waiver="known"),
        found("a-code-of-another-package"),
        found("valid-value-refused"),
        found(NEWLINE),
        found("number-through-float"),
        found("crash"),
    )
    harms = [harm for harm in Harm if harm is not Harm.BREACH]
    assert [cause.harm for cause in listed] == [*harms, Harm.CRASH]
    assert [cause.waived for cause in listed] == [False] * 5 + [True]
