import json
import shlex
from functools import cache

from conformance.contracts.contract import Contract
from conformance.document.canonical import canonical
from conformance.document.parse import parse
from conformance.engine.comparison import joined
from conformance.errors import ExitStatus, InputError
from conformance.results import Disagreement, Side, Witness
from conformance.schema.load import schema_from
from tests.engine.harness import examine
from tests.engine.shop import Shop, TrailingNewline, require


class Twin(Shop):
    pass


class KeepsFirst(Shop):
    def parse(self, text):
        super().parse(text)
        return json.loads(text, object_pairs_hook=lambda pairs: dict(reversed(pairs)))

    def count(self, value):
        return super().count(int(value) if type(value) is float and value.is_integer() else value)


class Strict(Shop):
    def parse(self, text):
        json.loads(text, object_pairs_hook=lambda pairs: require(len(dict(pairs)) == len(pairs)))
        return super().parse(text)


@cache
def on_duplicates():
    return examine(Shop, KeepsFirst, Strict, only=("*duplicate*",))


def sides(disagreement):
    return {side.answer: side.targets for side in disagreement.witnesses[0].sides}


def test_correct_targets_may_part_on_a_duplicate_key_and_nothing_fails():
    run = on_duplicates()
    accepts, keeps = run.disagreements
    assert run.exit_status is ExitStatus.HOLDS
    assert accepts.message == "only some accept a duplicate key" and accepts.cases > 1
    assert sides(accepts) == {"accepted": ("Shop", "KeepsFirst"), "refused": ("Strict",)}
    assert sides(keeps) == {
        "keeps the last value": ("Shop",),
        "keeps the first value": ("KeepsFirst",),
    }


def test_the_command_of_a_witness_names_a_target_of_each_side():
    witness = on_duplicates().disagreements[0].witnesses[0]
    words = shlex.split(witness.reproduce)
    assert words[3:9] == ["--target", "Shop", "--target", "Strict", "--only", witness.id]


def test_neither_equal_answers_nor_a_wrong_one_are_a_disagreement():
    assert not examine(Shop, Twin, TrailingNewline, only=("*:/buyer:*",)).disagreements


def signer(profile):
    class Signer:
        def hello(self, request):
            return {"name": profile, "can": ["canonical"], "profile": profile}

        def check(self, request):
            try:
                text = canonical(parse(request["text"]), profile).decode()
            except InputError:
                return {"accepted": False}
            return {"accepted": text[0] == "{", "canonical": text}

    return type(profile, (Signer,), {})


def test_two_profiles_that_each_pass_would_sign_different_bytes():
    contract = Contract("open", "open.json", schema_from({"type": "object"}))
    run = examine(signer("rfc8785"), signer("canonicaljson"), contract=contract)
    assert run.exit_status is ExitStatus.HOLDS
    found = {each.message: each for each in run.disagreements}
    order = found["canonical bytes differ in member order"]
    document = parse(order.witnesses[0].text)
    assert sides(order) == {
        canonical(document, name).decode(): (name,) for name in ("rfc8785", "canonicaljson")
    }


def test_a_cause_keeps_only_the_documents_that_part_another_pair():
    def dispute(text, *groups):
        answers = tuple(Side(group, tuple(group)) for group in groups)
        return Disagreement("c", "#", "m", "", 1, (Witness(text, text, "", answers, ""),))

    many = [dispute("1" * length, "a", "bc") for length in range(50, 0, -1)]
    (one,) = joined([dispute("0", "a", "b"), *many, dispute("22", "ab", "c")])
    assert (one.cases, [each.text for each in one.witnesses]) == (52, ["1", "22"])
