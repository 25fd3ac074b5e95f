"""Each faulty server is caught for its one mistake, and each correct one passes.

A run is mostly waiting, so the servers are tried side by side.
"""

from concurrent.futures import ThreadPoolExecutor
from threading import Lock

import pytest

from conformance.builtin.velox.live import defects
from conformance.builtin.velox.live.probes import Composer
from tests.live.velox import kit
from tests.support import sampled

RESPONSE = "the server sends an invalid Response: "
FAULTY = {
    "unix truthy-id": defects.LOST,
    "unix hangs": defects.HUNG,
    "unix stuck": defects.STUCK,
    "unix ignores-invalid": defects.IGNORED,
    "unix ignores-unknown": defects.LOST,
    "unix one-a-read": defects.TOGETHER,
    "native one-a-read": defects.TOGETHER,
    "unix forgets-the-rest": defects.SPLIT,
    "unix small-buffer": defects.LENGTH,
    "unix decodes-each-read": defects.SPLIT,
    "ws one-frame-a-message": defects.FRAGMENTED,
    "native counts-characters": defects.MULTI_BYTE,
    "unix latin-1": defects.MULTI_BYTE,
    "unix pretty": defects.GARBLED,
    "ws binary": defects.GARBLED,
    "unix digits-as-number": defects.ID_TYPE,
    "ws id-as-text": defects.ID_TYPE,
    "unix rounds-id": defects.ID_ROUNDED,
    "unix trims-id": defects.WRONG_ID,
    "unix null-for-unknown": defects.WRONG_ID,
    "unix zero-for-all": defects.WRONG_ID,
    "unix twice": defects.TWICE,
    "unix answers-notifications": defects.ANSWERED,
    "native answers-late": defects.ANSWERED,
    "unix answers-some": defects.ANSWERED,
    "unix wrong-code": defects.WRONG_CODE,
    "unix result-for-unknown": defects.WRONG_CODE,
    "unix result-for-invalid": defects.RESULT,
    "unix lenient": defects.RESULT,
    "unix closes-on-empty-id": defects.CLOSED,
    "ws closes-on-notifications": defects.CLOSED,
    "unix dies-on-bad-json": defects.DIED,
    "unix dies-on-empty-id": defects.DIED,
    "native dies-on-empty-id": defects.DIED,
    "unix extra-member": ("transport", RESPONSE + "`additionalProperties` fails"),
    "unix text-data": ("transport", RESPONSE + "`type` fails at /error/data"),
    "unix omits-null-id": ("transport", RESPONSE + "`required` fails"),
    "unix echoes-any-id": ("transport", RESPONSE + "`type` fails at /id"),
    "unix bare-notifications": (
        "transport",
        "the server sends an invalid Notification: `required` fails",
    ),
    "unix null-result-too": ("rules", "a reply breaks the rule result-or-error"),
    "unix no-detail": ("rules", "a reply breaks the rule error-detail"),
    "unix, ws one-code, native": defects.DIFFERS,
    "unix, ws pong": defects.DIFFERS,
}
CORRECT = (
    "unix closes, ws errs-then-closes, native closes-on-bad-json",
    "unix slow",
    "unix errs-then-closes out-of-order",
    "unix silent chatty in-pieces, native silent chatty in-pieces, ws silent chatty in-pieces",
    "unix null-ids out-of-order",
    "ws zero-for-null out-of-order one-code",
    "unix one-at-a-time closes",
    "unix turns-away",
)
# These mistakes show only on a method that exists.
SAFE = {
    "unix lenient": ("ping",),
    "unix no-detail": ("fetch",),
    "unix, ws pong": ("ping",),
    CORRECT[3]: ('echo={"a":1}', "clock", "fetch"),
}


@pytest.fixture(autouse=True)
def _one_sweep_for_all(monkeypatch):
    of_sweep, made, lock = Composer.of_sweep, {}, Lock()

    def shared(composer, cases):
        with lock:
            if (key := repr(composer.safe)) not in made:
                made[key] = list(of_sweep(composer, cases))
        return made[key]

    monkeypatch.setattr(Composer, "of_sweep", shared)


def _trial(name):
    """The run, and for its first finding, the run that its command makes."""
    safe = SAFE.get(name, ())
    with kit.servers(*name.split(",")) as specs:
        run = kit.run(specs, safe=safe, examples=40 if name in CORRECT else 0)
    found = kit.findings(run)
    if not found:
        return run, None
    named = [specs.index(spec) for spec in kit.arguments(found[0][1], "--target")]
    with kit.servers(*name.split(",")) as specs:
        only = kit.arguments(found[0][1], "--only")
        return run, kit.run([specs[at] for at in named], timeout=3, safe=safe, only=only)


def _summary(run):
    """Its status, and each finding that cites the contract and has a command of its own."""
    return int(run.exit_status), [
        (invariant, finding.message)
        if kit.arguments(finding, "--only") and (finding.source or invariant == "robustness")
        else finding
        for invariant, finding in kit.findings(run)
    ]


def _expected(name):
    if name in CORRECT:
        return [(0, []), None]
    fault = FAULTY[name]
    finding = (fault.invariant, fault.message) if isinstance(fault, defects.Defect) else fault
    return [(1, [finding])] * 2


@pytest.mark.parametrize("third", sampled(range(3), 3))
def test_correct_servers_pass_and_each_faulty_one_gets_one_finding_that_fails_again(third):
    names = [*FAULTY, *CORRECT][third::3]
    with ThreadPoolExecutor(len(names)) as pool:
        trials = dict(zip(names, pool.map(_trial, names), strict=True))
    summaries = {name: [run and _summary(run) for run in runs] for name, runs in trials.items()}
    assert {name: got for name, got in summaries.items() if got != _expected(name)} == {}
    for name in filter(CORRECT.__contains__, names):
        for result in trials[name][0].results:
            if result.invariant == "transport":
                assert (result.status, result.cases > 300) == ("pass", True), name
