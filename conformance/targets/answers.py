"""`answers:FILE`: replies to the vectors of a published suite that were made elsewhere."""

import os
from collections.abc import Hashable, Iterable, Iterator

from conformance.document.files import naming
from conformance.document.lines import read_lines
from conformance.document.parse import parse
from conformance.document.values import Json, same
from conformance.document.write import excerpt, write
from conformance.errors import InputError
from conformance.targets.base import (
    UNSUPPORTED,
    Crash,
    Hello,
    Identity,
    Inexpressible,
    Outcome,
    R,
    Session,
    Target,
    Unanswered,
)
from conformance.targets.options import TargetOptions
from conformance.targets.protocol import CheckWire, as_text

_NOT_ASKED = "a file of answers cannot be asked anything new"


class Answers(Target):
    def __init__(self, name: str, path: str) -> None:
        self.name = name
        self._path = path
        self._greeting, self._replies = _read(path)
        self._vectors: dict[str, list[Json]] = {}

    def were_to(self, entry: str, vectors: list[Json]) -> None:
        self._vectors[entry] = vectors

    def open(self, hello: Hello) -> Session | None:
        if hello.entry not in self._vectors:
            raise InputError(f"{self.name} answers a published suite: use `replay --suite DIR`")
        wire = CheckWire(hello)
        identity = wire.greet(lambda _: self._greeting)
        if identity is None:
            return None
        vectors = self._vectors[hello.entry]
        missing = [each["id"] for each in vectors if each["id"] not in self._replies]
        lack = f"{self._path} lacks the answers to {len(missing):,} of {len(vectors):,} vectors"
        unanswered = Unanswered(f"{lack}, such as {''.join(missing[:1])}")

        def outcome(reply: Json) -> Outcome:
            if reply is None:
                return unanswered
            if reply.get("crashed") is None:
                return wire.decode(dict(reply))
            summary, _, detail = as_text(reply["crashed"]).partition("\n")
            return Crash(summary, detail)

        return _Session(identity, [(v, outcome(self._replies.get(v["id"]))) for v in vectors])

    def why_unsupported(self, entry: str) -> str:
        return as_text(self._greeting.get("reason")) or UNSUPPORTED


class _Session:
    def __init__(self, identity: Identity, answered: list[tuple[Json, Outcome]]) -> None:
        self.identity = identity
        self._outcomes: dict[Hashable, Outcome] = {}
        for vector, outcome in answered:
            self._outcomes[vector.get("same_as", vector["id"]), vector["text"]] = outcome
            self._outcomes.setdefault((vector["text"], write(vector.get("context"))), outcome)

    def check(self, requests: Iterable[R]) -> Iterator[tuple[R, Outcome]]:
        return ((request, self._outcome(request)) for request in requests)

    def _outcome(self, request: Json) -> Outcome:
        case, text = request.case, request.text
        known = self._outcomes.get((case.id, text)) or self._outcomes.get(
            (text, write(case.context))
        )
        if request.repeat is None:
            return known or Unanswered(_NOT_ASKED)
        # The first answer, given once more, would show nothing about a second.
        return known if known and text != request.first.case.text else Inexpressible(_NOT_ASKED)

    def restart(self) -> bool:
        return True

    def close(self) -> None:
        pass


def _read(path: str) -> tuple[Json, dict[str, Json]]:
    greeting = None
    replies: dict[str, Json] = {}
    for where, line in read_lines(path):
        with naming(where):
            reply = parse(line)
            if type(reply) is not dict:
                raise InputError(f"{excerpt(reply)} is not a JSON object")
            if greeting is None:
                if "accepted" in reply or "crashed" in reply:
                    raise InputError('the first line is the reply to hello, such as {"can": []}')
                greeting = reply
            elif type(reply.get("id")) is not str:
                raise InputError("a reply needs the `id` of its vector, which is a string")
            elif not same(replies.setdefault(reply["id"], reply), reply):
                raise InputError(f"an earlier line has another answer to {reply['id']}")
    if greeting is None:
        raise InputError(f"{path} is empty; its first line is the reply to hello")
    return greeting, replies


def make(spec: str, options: TargetOptions) -> Target:
    path = os.path.expanduser(spec.partition(":")[2].strip())
    if options.target_dir and path != "-":
        path = os.path.join(options.target_dir, path)  # noqa: PTH118
    return Answers(spec, path)
