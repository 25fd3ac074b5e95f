from conformance.case import Invariant
from conformance.contracts.authoring import broken, rule
from conformance.contracts.contract import Contract
from conformance.contracts.rules import Rulebook
from conformance.errors import ExitStatus
from conformance.results import Status
from conformance.targets.base import Unanswered
from tests.engine.harness import examine, findings, messages, shop_contract, shop_with, statuses
from tests.engine.shop import Shop, TrailingNewline
from tests.implementations.in_process import InProcess


def test_a_correct_target_passes_what_applies():
    run = examine(Shop, examples=9)
    assert run.exit_status is ExitStatus.HOLDS
    assert statuses(run) == {
        **dict.fromkeys(("validation", "identifiers", "decimals"), "pass"),
        **dict.fromkeys(("canonical", "robustness"), "pass"),
        **dict.fromkeys(("versioning", "rules"), "not-applicable"),
    }


def test_what_needs_a_missing_ability_says_so_and_does_not_meet_a_requirement():
    validator = shop_with(can=())
    run = examine(validator, require=(Invariant.VALIDATION,))
    assert run.exit_status is ExitStatus.HOLDS
    assert (statuses(run)["decimals"], statuses(run)["canonical"]) == ("partial", "not-checked")
    assert all(result.reason for result in run.results if result.status is not Status.PASS)
    for invariant in (Invariant.DECIMALS, Invariant.CANONICAL, Invariant.RULES):
        assert examine(validator, require=(invariant,)).exit_status is ExitStatus.NO_VERDICT


def test_a_declared_field_that_is_missing_passes_nothing_that_needs_it():
    run = examine(shop_with(emit=lambda *_: None, canonical=lambda *_: None))
    assert [name for name, _ in messages(run)] == ["validation", "canonical"]
    assert statuses(run)["identifiers"] == statuses(run)["decimals"] == "partial"


def test_only_runs_one_case_and_passes_no_other_invariant():
    (finding,) = findings(examine(TrailingNewline))
    assert findings(examine(TrailingNewline, only=(finding.id,)))[0].text == finding.text
    run = examine(Shop, only=(finding.id,))
    assert {r.invariant: r.cases for r in run.results if r.status is Status.PASS} == {
        "identifiers": 1,
        "robustness": 1,
    }


def test_only_that_matches_nothing_is_no_verdict():
    run = examine(Shop, only=("identifiers:/nowhere:*",))
    assert run.exit_status is ExitStatus.NO_VERDICT
    assert "matches no case" in run.problems[0]


def test_a_refusal_proves_nothing_of_a_target_that_refuses_all():
    (finding,) = findings(examine(TrailingNewline))
    run = examine(shop_with(check=lambda *_: {"accepted": False}), only=(finding.id,))
    assert (run.exit_status, statuses(run)["identifiers"]) == (ExitStatus.NO_VERDICT, "error")


def test_a_crash_is_no_refusal():
    run = examine(shop_with(id=lambda self, value: Shop.id(self, value + "")))
    assert messages(run) == [
        ("robustness", "the target crashes: TypeError, on a value of another JSON type")
    ]
    assert statuses(run)["identifiers"] == "partial"


def test_an_unanswered_case_leaves_no_pass(monkeypatch):
    answer = InProcess.check

    def check(self, requests):
        for request, outcome in answer(self, requests):
            yield request, Unanswered("it sulks") if request.text == "" else outcome

    monkeypatch.setattr(InProcess, "check", check)
    run = examine(Shop)
    assert (run.exit_status, run.problems) == (ExitStatus.NO_VERDICT, ["it sulks"])
    assert "pass" not in statuses(run).values()


def test_an_unsupported_contract_is_not_checked(monkeypatch):
    monkeypatch.setattr(InProcess, "open", lambda *_: None)
    run = examine(Shop)
    assert set(statuses(run).values()) == {"not-checked"}
    assert run.exit_status is ExitStatus.NO_VERDICT


def test_an_interrupted_run_is_incomplete_and_passes_nothing():
    def price(self, value):
        raise KeyboardInterrupt

    run = examine(shop_with(price=price), Shop)
    assert (run.complete, run.exit_status) == (False, ExitStatus.NO_VERDICT)
    assert "pass" not in {result.status for result in run.results}


def test_several_targets_give_one_run():
    run = examine(Shop, TrailingNewline)
    assert [r.status for r in run.results if r.invariant == "identifiers"] == ["pass", "fail"]


def test_a_rule_that_no_case_breaks_is_not_passed():
    @rule("The buyer is never that one.")
    def rare(order):
        if order["buyer"] == "Zq7-xx_91":
            yield broken(("buyer",), "it is that one")

    @rule("Nothing is counted twice.")
    def counted(order):
        if "counts" in order:
            yield broken(("counts",), "it has counts")

    rulebook = Rulebook({"rare": rare, "counted": counted})
    contract = Contract("shop", "shop.json", shop_contract().schema, rulebook=rulebook)
    run = examine(shop_with(can=("rules",), counts=lambda *_: int("no")), contract=contract)
    (result,) = (each for each in run.results if each.invariant == "rules")
    assert (result.status, result.reason) == ("partial", "no case breaks rare")
    assert statuses(examine(Shop, contract=contract))["rules"] == "not-checked"


def test_a_few_chosen_cases_do_not_meet_a_requirement():
    def status(*only):
        return examine(shop_with(), only=only, require=(Invariant.VALIDATION,)).exit_status

    assert status("validation::plain") is ExitStatus.NO_VERDICT
    assert status("validation:*") is ExitStatus.HOLDS
    narrowed = examine(shop_with(), only=("robustness:*",), require=(Invariant.ROBUSTNESS,))
    assert narrowed.exit_status is ExitStatus.NO_VERDICT
