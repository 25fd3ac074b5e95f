"""`--interop`: what one target writes, another reads as the same value."""

import json
import shlex

import pytest

from conformance import api
from conformance.errors import InputError

SCHEMA = {
    "type": "object",
    "properties": {"note": {"enum": ["a", "b"]}, "gift": {"type": "boolean", "default": False}},
}


class Sdk:
    """It validates, and writes `written(document)`."""

    profile, is_null_absent = None, False

    def hello(self, request):
        can = ["emit", "canonical"] if self.profile else ["emit"]
        return {"can": can, "profile": self.profile}

    def written(self, document):
        return document

    def signed(self, document):
        return json.dumps(document, sort_keys=True, separators=(",", ":"))

    def takes(self, document):
        notes = ("a", "b", None) if self.is_null_absent else ("a", "b")
        return document.get("note", "a") in notes and type(document.get("gift", True)) is bool

    def check(self, request):
        try:
            document = json.loads(request["text"], parse_constant=int)
        except (ValueError, RecursionError):
            document = None
        if type(document) is not dict or not self.takes(document):
            return {"accepted": False, "reason": "not an order"}
        kept = self.written({name: document[name] for name in ("note", "gift") if name in document})
        return {"accepted": True, "emitted": json.dumps(kept), "canonical": self.signed(kept)}


class Twin(Sdk):
    pass


class WritesNull(Sdk):
    is_null_absent = True

    def written(self, document):
        return {"note": None} | document


class ReadsNull(Sdk):
    is_null_absent = True


class RefusesB(Sdk):
    def takes(self, document):
        return super().takes(document) and document.get("note") != "b"


class SwapsB(Sdk):
    def written(self, document):
        return document | {"note": "a"} if "note" in document else document


class Signs(Sdk):
    profile = "rfc8785"


class SignsDefaults(Signs):
    def written(self, document):
        return {"gift": False} | document


class Validates(Sdk):
    def hello(self, request):
        return {}


def run(*targets, tolerate="", **flags):
    flags = {"examples": 0, "interop": True, "tolerate": f"unknown-members,{tolerate}"} | flags
    return api.run(SCHEMA, target=[each() for each in targets], **flags)


def interop(report):
    return [result for result in report.results if result.invariant == "interop"]


def test_targets_that_agree_pass_and_have_no_such_result_unless_asked():
    report = run(WritesNull, ReadsNull, tolerate="null-as-absent", require="interop")
    assert [(each.status, each.cases > 2) for each in interop(report)] == [("pass", True)] * 2
    assert report.exit_status == 0
    assert not interop(run(Sdk, Twin, interop=False, only="*:plain"))


def test_a_null_that_is_tolerated_of_the_writer_fails_where_the_reader_refuses_it():
    report = run(WritesNull, Sdk, tolerate="null-as-absent")
    (cause,) = report.causes
    assert (cause.code, cause.invariant) == ("written-null-refused", "interop")
    assert all(result.target in cause.message for result in interop(report))
    (finding,) = cause.findings
    assert (finding.pointer, finding.text) == ("/note", '{"note": null}')
    words = shlex.split(finding.reproduce)
    assert words.count("--target") == 2
    assert "--interop" in words
    again = run(WritesNull, Sdk, tolerate="null-as-absent", only=finding.id)
    assert [each.code for each in again.causes] == [cause.code]


@pytest.mark.parametrize("faulty", [RefusesB, SwapsB])
def test_a_fault_of_the_reader_fails_interop_and_is_still_one_cause(faulty):
    report = run(Sdk, faulty)
    writer, reader = interop(report)
    assert (writer.status, reader.status) == ("pass", "fail")
    assert f"{writer.target} writes and {reader.target} reads" in reader.findings[0].message
    (cause,) = report.causes
    assert {each.invariant for each in cause.where} == {"validation", "interop"}


def test_under_one_profile_the_bytes_must_agree():
    report = run(Signs, SignsDefaults, tolerate="defaults")
    assert [cause.code for cause in report.causes] == ["interop-canonical-differs"]
    assert run(Sdk, SignsDefaults, tolerate="defaults").exit_status == 0


def test_a_target_that_does_not_emit_leaves_no_full_pass():
    statuses = [each.status for each in interop(run(Sdk, Validates))]
    assert statuses == ["not-checked", "partial"]


def test_one_target_is_too_few():
    with pytest.raises(InputError, match="two or more targets"):
        run(Sdk)
