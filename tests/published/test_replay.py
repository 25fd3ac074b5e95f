import json
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from conformance import api
from conformance.errors import InputError
from conformance.published import readme
from tests.implementations.catalog import REGISTERED
from tests.project.stage import serving
from tests.published.answering import answer, vectors_in
from tests.published.licence import RULES, Sdk, write_contract
from tests.support import conformance, thorough

ANSWERS = Path("answers.jsonl")
RUNNERS = Path(readme.__file__).with_name("runners")


def judged(suite, sdk, **flags):
    return api.replay(suite=suite, target=answer(sdk, vectors_in(suite), ANSWERS), **flags)


def statuses(run):
    return {each.id: each.status for each in run.requirements}


class Crashing(Sdk):
    def check(self, request):
        if request["text"] == "null":
            raise TypeError("null has no members")
        return super().check(request)


class Unspaced(Sdk):
    def check(self, request):
        return {"accepted": False} if "\t" in request["text"] else super().check(request)


class Spaced(Sdk):
    def canonical(self, seats):
        return json.dumps({"seats": int(seats)})


@pytest.mark.parametrize(
    ("sdk", "failed"),
    [
        (Sdk(), set()),
        (Sdk(most=500), {"LIC-2"}),
        (Sdk(sevens=True), {"LIC-1", "rules"}),
        (Sdk(most=501), {"LIC-2", "validation"}),
        (Crashing(), {"robustness"}),
        (Unspaced(), {"validation"}),
        (Spaced(), {"canonical"}),
    ],
)
def test_a_running_target_and_its_answers_get_the_same_verdict(suite, sdk, failed):
    for run in (api.replay(suite=suite, target=sdk), judged(suite, sdk)):
        assert {name for name, status in statuses(run).items() if status == "fail"} == failed
        is_violated = bool(failed - {"LIC-2"})
        assert (run.exit_status, len(run.causes), run.problems) == (is_violated, is_violated, [])
        assert failed or set(statuses(run).values()) == {"pass", "not-applicable"}


@thorough
def test_the_command_of_a_finding_shows_it_again(suite):
    (cause,) = judged(suite, Sdk(sevens=True)).causes
    done = conformance(*shlex.split(cause.findings[0].reproduce.partition("conformance ")[2]))
    assert done.returncode == 1 and "Seats come in no multiple of 7." in done.stdout


@pytest.mark.parametrize("kind", ["same_as", "requirement", "latitude"])
def test_a_missing_answer_leaves_no_verdict(suite, kind):
    vectors = vectors_in(suite)
    lost = next(each for each in vectors if kind in each)
    run = api.replay(
        suite=suite, target=answer(Sdk(), [v for v in vectors if v is not lost], ANSWERS)
    )
    assert run.exit_status == 3 and lost["id"] in run.problems[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows_give_the_same_result(suite, encoding):
    shutil.copytree(suite, "suite")
    target = answer(Sdk(), vectors_in(suite), ANSWERS)
    for path in (ANSWERS, Path("suite/vectors.jsonl")):
        path.write_text(path.read_text() + "\n", encoding, newline="\r\n")
    assert api.replay(suite="suite", target=target).exit_status == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ('{"id": "a", "accepted": true}', "1: the first line is the reply to hello"),
        ("{}\nStarting...", "answers.jsonl:2: "),
        ('{}\n{"id": 1, "accepted": true}', "2: a reply needs the `id` of its vector"),
        (
            '{}\n{"id": "a", "accepted": true}\n{"id": "a", "accepted": false}',
            "another answer to a",
        ),
    ],
)
def test_a_bad_file_of_answers_gets_one_message(suite, text, message):
    ANSWERS.write_text(text)
    with pytest.raises(InputError, match=message):
        api.replay(suite=suite, target=f"answers:{ANSWERS}")


def test_answers_go_with_a_suite_and_a_suite_with_no_contract(suite):
    target = answer(Sdk(), [], ANSWERS)
    with pytest.raises(InputError, match="use `replay --suite DIR`"):
        api.run({"type": "null"}, target=target)
    with pytest.raises(InputError, match="--suite takes no CONTRACT"):
        api.replay("verid", suite=suite, target=target)
    with pytest.raises(InputError, match="name one with --target"):
        api.replay(suite=suite)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("vectors.jsonl", '"reject"', '"either"', "is not the one that suite.json describes"),
        ("vectors.jsonl", '"reject"', '"no"', r"vectors.jsonl:\d+: /expect"),
        ("suite.json", '"format": 1', '"format": 2', "this release reads format 1"),
        ("suite.json", '"schemas/schema.json"', '"schemas/../../x.json"', "is not in schemas/"),
    ],
)
def test_a_changed_suite_is_refused(suite, file, old, new, message):
    path = shutil.copytree(suite, Path("suite")) / file
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=message):
        api.replay(suite="suite", target=Sdk())


def test_the_shards_of_a_suite_merge(suite):
    target = answer(Sdk(sevens=True), vectors_in(suite), ANSWERS)
    for number in "12":
        api.replay(suite=suite, target=target, shard=f"{number}/2", report_dir=number)
    assert api.merge("1", "2").requirements == api.replay(suite=suite, target=target).requirements


def test_answers_cannot_show_that_a_form_of_their_own_is_stable(suite):
    class Own(Sdk):
        def hello(self, request):
            return super().hello(request) | {"profile": "own"}

    runs = api.replay(suite=suite, target=Own()), judged(suite, Own())
    assert [statuses(run)["canonical"] for run in runs] == ["pass", "partial"]


def test_what_the_contracts_code_says_is_kept_as_data():
    more = """
@rule("Never broken.", id="LIC-3")
def never(licence): ...

def expected_fields(document, context, accepted, abilities):
    return {"left": accepted and 500 - int(document["seats"])} if "rules" in abilities else {}
"""
    contract = write_contract(rules=RULES + more, manifest='[canonical]\nfunction = "form.py:form"')
    (contract / "form.py").write_text("def form(value):\n    return f\"seats={value['seats']}\"")
    api.export(contract, "suite")
    shutil.rmtree(contract)

    class Right(Sdk):
        def canonical(self, seats):
            return f"seats={int(seats)}"

        def check(self, request):
            reply = super().check(request)
            return reply | {"left": reply["accepted"] and 500 - int(reply["canonical"][6:])}

    right, wrong = (statuses(judged(Path("suite"), sdk)) for sdk in (Right(), Sdk()))
    names = "canonical", "rules", "LIC-3"
    assert [right[name] for name in names] == ["pass", "partial", "not-checked"]
    assert [wrong[name] for name in names] == ["fail", "fail", "not-checked"]


NODE = """
exports.hello = () => ({ name: "node" });
exports.check = async ({ text }) => {
  let value;
  try { value = JSON.parse(text); } catch { return { accepted: false }; }
  const { seats, ...rest } = value;
  const isInRange = Number.isInteger(seats) && seats >= 1 && seats <= 500;
  return { accepted: isInRange && !Object.keys(rest).length };
};
"""
GO = """package main
import "encoding/json"
func hello() reply { return reply{"name": "go"} }
func check(asked vector) reply {
    var value map[string]float64
    err := json.Unmarshal([]byte(asked.Text), &value)
    seats := value["seats"]
    return reply{"accepted": err == nil && len(value) == 1 && seats >= 1 && seats <= 500}
}
"""


@pytest.mark.parametrize(
    ("command", "adapter", "code"),
    [
        ("node runner.cjs ./adapter.cjs", NODE, "crash"),
        pytest.param("go run runner.go adapter.go", GO, "fraction-accepted", marks=thorough),
    ],
    ids=["node", "go"],
)
def test_a_runner_answers_every_vector_and_the_one_mistake_is_found(suite, command, adapter, code):
    program, *_, runner, own = command.split()
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    assert (RUNNERS / runner).read_text() in (suite / "README.md").read_text()
    shutil.copy(RUNNERS / runner, runner)
    Path(own).write_text(adapter)
    vectors = (suite / "vectors.jsonl").read_bytes()
    ANSWERS.write_bytes(subprocess.check_output(command.split(), input=vectors))
    run = api.replay(suite=suite, target=f"answers:{ANSWERS}")
    assert ([cause.code for cause in run.causes], run.problems) == ([code], [])


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    home = tmp_path_factory.mktemp("built-in")
    done = {}

    def export(name):
        if name not in done:
            api.export(name, home / name)
            done[name] = home / name, vectors_in(home / name)
        return done[name]

    return export


@thorough
def test_an_endpoint_gets_its_control_from_the_vectors(exported):
    folder, _ = exported("wazuh")
    with serving("conformance serve --port 0", Path()) as address:
        run = api.replay(suite=folder, target=f"{address}/wazuh", only="*:plain")
    assert (run.exit_status, run.problems) == (0, [])


UNSTEADY = "verid-order-changes-with-each-start"  # only a second process shows its mistake


@thorough
@pytest.mark.parametrize("name", REGISTERED)
def test_the_built_in_suites_judge_each_implementation_from_its_answers(exported, name):
    entry = REGISTERED[name]
    contract, _, definition = entry.contract.partition("#")
    folder, vectors = exported(contract)
    own = [each for each in vectors if each["entry"] == f"#{definition}"]
    target = answer(entry.build(), own, ANSWERS)
    run = api.replay(suite=folder, target=target, entry=f"#{definition}")
    if name == UNSTEADY:
        assert statuses(run)["canonical"] == "partial"
    else:
        assert run.exit_status == bool(entry.breaks)
