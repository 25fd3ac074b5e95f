"""Runs to write reports of."""

from decimal import Decimal

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.generate.coverage import CoverageSummary, KeywordPlace, Reason
from conformance.reports import writers
from conformance.results import (
    Disagreement,
    Finding,
    Finished,
    Result,
    Run,
    Side,
    Status,
    Subject,
    Witness,
)
from conformance.targets.base import Identity

NEWLINE = Finding(
    id="identifiers:/agent_id:trailing-newline",
    text='{"tool":"t","agent_id":"a\\n"}',
    message="a trailing newline is accepted",
    pointer="/agent_id",
    value='"a\\n"',
    expected="refused",
    got="accepted",
    hint="`$` also matches before a final newline.",
    reproduce="conformance run verid --target cmd:./sdk",
    places=("/agent_id", "/tool"),
    cases=18,
    code="trailing-newline-accepted",
    context={"limit": Decimal("0.10000000000000000000001")},
)
FLOAT = replace(
    NEWLINE,
    id="decimals:/v:number",
    text='{"v":0.1}',
    message="a JSON number is accepted",
    pointer="/v",
    value="0.1",
    hint="Take only a string.",
    places=(),
    code="coercion-accepted",
)
CRASH = replace(
    FLOAT,
    id="robustness::deep-arrays",
    text="[" * 15_000 + "]" * 15_000,
    message="the target crashes: RecursionError",
    pointer="",
    value=None,
    got="RecursionError\n  File sdk.py, line 1",
    hint="Answer every text.",
    code="crash",
)
COVERAGE = CoverageSummary(
    (
        KeywordPlace("", "type", "#"),
        KeywordPlace("/agent_id", "pattern", "#/$defs/id"),
        KeywordPlace("/agent_id", "minLength", "#/$defs/id", Reason.REDUNDANT),
    )
)
HOSTILE = (
    "<script>document.title='owned'</script><img src=x onerror=alert(1)> \"'&amp; ]]> --> {{7*7}}"
    " \x1b[31m \x9b \0 \x7f \r\n::error::boom\n##[error]boom \u202e \u2028 \ud800 \uffff"
    " | `` ` ```\n```\n# heading [link](http://example.com) ![i](x) *bold* %0A"
)
NO_EMIT = {"remedies": ("declare-emit",)}
NO_FORM = {"remedies": ("declare-canonical",)}


def result(invariant="validation", status="pass", target="cmd:./sdk", cases=40, **fields):
    return Result(target, "verid", "#", Invariant(invariant), Status(status), cases, **fields)


def failing_run():
    identity = Identity("my-sdk", "1.4.0", frozenset({"emit", "rules"}))
    results = [
        result(),
        result("identifiers", "fail", findings=(NEWLINE,)),
        result("decimals", "fail", findings=(FLOAT,)),
        result(
            "canonical", "not-checked", cases=0, reason="the target lacks `canonical`", **NO_FORM
        ),
        result("transport", "not-applicable", cases=0),
    ]
    return Run(7, results, [Subject("cmd:./sdk", "verid", "#", identity, ("a note",), COVERAGE)])


def compared_run():
    run = failing_run()
    run.results += [result(old.invariant, target="cmd:./other") for old in run.results]
    run.subjects.append(Subject("cmd:./other", "verid", "#"))
    sides = Side('{"n":1.0}', ("cmd:./sdk",)), Side('{"n":1}', ("cmd:./other",))
    witness = Witness("validation:/n:point", '{"n":1e0}', "/n", sides, "conformance run verid")
    run.disagreements = [Disagreement("verid", "#", "canonical bytes differ", "", 3, (witness,))]
    return run


def three_targets():
    """The newline shows under two invariants of one target, and in a second target."""
    first, second, third = "python:src/acme/sdk.py:parse", "cmd:node lib/adapter.js", "cmd:./other"
    deep = "/predicates/0@counterpartyReferencePredicate/value"
    in_amount = replace(NEWLINE, id="decimals:/v:newline", places=(deep, deep + "/more"))
    lacks = "that decimals come back verbatim needs `emit`"
    results = [
        result("identifiers", "fail", first, findings=(NEWLINE,)),
        result("decimals", "fail", first, findings=(in_amount, FLOAT), reason=lacks, **NO_EMIT),
        result("robustness", "fail", first, findings=(CRASH,)),
        result(
            "canonical",
            "not-checked",
            first,
            0,
            reason="it does not declare `canonical`",
            **NO_FORM,
        ),
        result("identifiers", "fail", second, findings=(NEWLINE,)),
        *(result(name, target=second) for name in ("decimals", "robustness", "canonical")),
        *(result(name, target=third) for name in ("identifiers", "decimals", "robustness")),
    ]
    subjects = [
        Subject(first, "verid", "#", Identity("src/acme/sdk.py:parse"), coverage=COVERAGE),
        Subject(second, "verid", "#", Identity("acme-node", "2.0", frozenset({"emit"}))),
        Subject(third, "verid", "#"),
    ]
    return Run(7, results, subjects, tolerances=("defaults", "timestamps"))


def run_saying(text):
    """A run with `text` wherever a target or a schema has a say."""
    finding = Finding(*[text] * 9, (text, text + "2"), 1, {text: text}, text, (text,))
    finding = replace(finding, code=text, curl=text.replace("\n", ""))
    failed = Result(text, text, text, Invariant.RULES, Status.FAIL, 1, (finding,), text)
    coverage = CoverageSummary((KeywordPlace("/" + text, text, text, Reason.BEYOND_US),))
    identity = Identity(text, text, frozenset({text}), text, (text,))
    results = [
        failed,
        replace(failed, invariant=Invariant.DECIMALS, status=Status.ERROR, findings=()),
        replace(failed, target=text + "2", status=Status.PASS, findings=()),
    ]
    sides = Side(f"1{text}", (text,)), Side(f"2{text}", (text + "2",))
    split = Disagreement(text, text, text, text, 1, (Witness(text, text, text, sides, text),))
    subject = Subject(text, text, text, identity, (text,), coverage)
    return Run(1, results, [subject], [text], disagreements=[split], tolerances=(text,))


def publish(run, folder, **options):
    for writer in writers(folder, **options):
        writer(Finished(run))
