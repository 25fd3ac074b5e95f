"""What one target said on one entry point, as plain data."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any

from msgspec.structs import asdict

from conformance.document.parse import parse
from conformance.document.values import Json
from conformance.document.write import write_ascii
from conformance.engine.executor import Question
from conformance.errors import InputError
from conformance.schema.verdict import Expect
from conformance.targets.base import Crash, Identity, Inexpressible, Outcome, Reply, Unanswered

_KINDS = {kind.__name__.lower(): kind for kind in (Reply, Crash, Unanswered, Inexpressible)}


@dataclass
class Transcript:
    identity: Identity | None = None
    failure: str | None = None  # why it did not start
    restarts: bool = True
    # For each question, the first answer, and the second if a failure was tried again.
    answers: dict[str, list[Outcome]] = field(default_factory=dict)
    curls: dict[str, str] | None = None  # for an HTTP endpoint, by document
    refused_what_is_valid: bool = False

    def add(self, question: Question, outcome: Outcome) -> None:
        if isinstance(outcome, Reply) and not outcome.accepted:
            self.refused_what_is_valid |= question.case.expect is Expect.ACCEPT
        heard = self.answers.setdefault(key_of(question), [])
        if len(heard) < 2:
            heard.append(outcome)

    def stored(self) -> Json:
        identity = self.identity and asdict(self.identity) | {"can": sorted(self.identity.can)}
        answers = {key: list(map(_stored, heard)) for key, heard in self.answers.items()}
        return vars(self) | {"identity": identity, "answers": answers}

    @classmethod
    def restored(cls, stored: Json) -> "Transcript":
        identity = stored["identity"]
        if identity:
            lists = {"can": frozenset(identity["can"]), "warnings": tuple(identity["warnings"])}
            identity = Identity(**identity | lists)
        answers = {key: list(map(_restored, heard)) for key, heard in stored["answers"].items()}
        return cls(**stored | {"identity": identity, "answers": answers})


def key_of(question: Question) -> str:
    asked = [question.case.id, str(question.repeat), question.text, question.context]
    return blake2b(write_ascii(asked).encode(), digest_size=10).hexdigest()


def joined(target: str, transcripts: Iterable[Transcript]) -> Transcript:
    """Where two answer one question, the earlier counts."""
    whole = Transcript()
    for each in transcripts:
        if whole.identity and each.identity and whole.identity != each.identity:
            names = (
                f"{i.name} {i.version} {sorted(i.can)}" for i in (whole.identity, each.identity)
            )
            raise InputError(f"the shards met two versions of {target}: {' and '.join(names)}")
        whole.identity = whole.identity or each.identity
        whole.failure = whole.failure or each.failure
        whole.restarts &= each.restarts
        if each.curls is not None:
            whole.curls = each.curls | (whole.curls or {})
        for key, heard in each.answers.items():
            known = whole.answers.get(key, [])
            whole.answers[key] = known + heard[len(known) :]
    return whole


def _stored(outcome: Outcome) -> Json:
    members = {name: value for name, value in asdict(outcome).items() if value is not None}
    members.pop("applies", None)  # only a whole API says so, and that has no shards
    if "shown_reason" in members:  # the rest of a service's answer is not ours to store
        members["reason"] = members.pop("shown_reason")
    if "fields" in members:  # as text, so that no number is rounded
        members["fields"] = write_ascii(members["fields"])
    return {"kind": type(outcome).__name__.lower(), **members}


def _restored(stored: Json) -> Outcome:
    members: dict[str, Any] = {name: value for name, value in stored.items() if name != "kind"}
    if "fields" in members:
        members["fields"] = {} if members["fields"] == "{}" else parse(members["fields"])
    outcome: Outcome = _KINDS[stored["kind"]](**members)
    return outcome
