import json
import shlex
import shutil
import sys

import pytest

from conformance.targets import make_target
from conformance.targets.base import ABILITIES, Hello
from conformance.targets.options import TargetOptions
from tests.support import ROOT, conformance
from tests.targets.support import opened, outcomes, verdicts

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
pytestmark = pytest.mark.parametrize(
    "spec",
    [
        pytest.param("cmd:" + shlex.join([program, str(ROOT / "examples" / file)]), **options)
        for program, file, options in [
            (sys.executable, "adapter.py", {"id": "python"}),
            ("node", "adapter.js", {"id": "node", "marks": needs_node}),
        ]
    ],
)
CONTEXT = {"tools": {"pay": ["refund"]}, "limits": {"USD": "123456789012345678.000001"}}


def envelope(*predicates, **changes):
    members = {"schema_version": "1.0", "agent_id": "a", "tool": "pay", "action": "refund"}
    members |= {"environment": "staging", "requested_at": "2024-02-29T00:00:00.000Z"}
    return json.dumps({**members, "predicates": predicates, **changes}, ensure_ascii=False)


def amount(value):
    return {"type": "amount", "currency": "USD", "value": value}


def test_it_has_every_ability_for_verid_alone(spec):
    with opened(spec) as session:
        assert session.identity.can == set(ABILITIES)
    assert make_target(spec, TargetOptions()).open(Hello("velox", "#", True)) is None


def test_it_avoids_the_traps_of_its_language(spec):
    limit, over = amount("123456789012345678.000001"), amount("123456789012345678.000002")
    count = envelope({"type": "record_count", "value": 100})
    valid = [envelope(limit), envelope(over), count, count.replace("100", "1e2")]
    invalid = [envelope(agent_id=value) for value in ("a\n", "a\u2028b", ["a"])]
    invalid += [envelope(amount(value)) for value in (1, "1\u0663")]
    invalid += [envelope({"type": value}) for value in ("constructor", ["region"])]
    invalid += [envelope(tool="constructor"), envelope(__proto__={}), "[" * 100_000]
    invalid += [envelope(requested_at="2023-02-29T00:00:00.000Z")]
    invalid += [count.replace("100", value) for value in ("true", "NaN", "1e999999999", "0.5")]
    with opened(spec) as session:
        found = outcomes(session, valid + invalid, CONTEXT)
    assert verdicts(found) == [True] * len(valid) + [False] * len(invalid)
    assert [reply.fields["decision"] for reply in found[:2]] == ["allow", "deny"]
    assert json.loads(found[0].emitted) == json.loads(valid[0])
    assert found[2].canonical == found[3].canonical


def test_it_passes_the_suite_in_full(spec, tmp_path):
    done = conformance("run", "verid", "--target", spec, "--seed", 1, "--examples", 0, cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    results = json.loads((tmp_path / "reports" / "report.json").read_text())["results"]
    assert {result["status"] for result in results} - {"not-applicable"} == {"pass"}
