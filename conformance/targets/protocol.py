"""Our own protocol: `hello`, then `check`."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from difflib import get_close_matches
from json.encoder import encode_basestring_ascii

from conformance.contracts.definitions import name_of
from conformance.document.canonical import NAMED_PROFILES
from conformance.document.values import Json
from conformance.document.write import excerpt, write_ascii
from conformance.errors import NoVerdictError
from conformance.targets.base import (
    ABILITIES,
    Crash,
    Hello,
    Identity,
    Outcome,
    Reply,
    Request,
    Unanswered,
)
from conformance.targets.lines import Message

VERSION = 1
UNWRITTEN = "__unwritten__"  # in place of `emitted`: why our own host could not write the value
_PROFILES = ("own", *NAMED_PROFILES)


@dataclass
class CheckWire:
    hello: Hello
    counter = "id"
    farewell = b""
    is_reusable = False
    why_unsupported = ""

    def greet(self, ask: Callable[[Message], Message]) -> Identity | None:
        named = {"definition": name} if (name := name_of(self.hello.entry)) else {}
        about = {name: getattr(self.hello, name) for name in ("contract", "entry", "schema")}
        reply = ask({"op": "hello", "protocol": VERSION, **about, **named})
        self.is_reusable = reply.get("reusable") is True
        self.why_unsupported = as_text(reply.get("reason"))
        return _identity(reply)

    def encode(self, number: int, request: Request) -> bytes:
        text = encode_basestring_ascii(request.text)
        context = "" if request.context is None else f',"context":{write_ascii(request.context)}'
        return f'{{"op":"check","id":{number},"text":{text}{context}}}\n'.encode()

    def decode(self, reply: Message) -> Outcome:
        del reply["id"]
        accepted = reply.pop("accepted", None)
        if type(accepted) is not bool:
            found = "no `accepted`" if accepted is None else f"`accepted`: {excerpt(accepted)}"
            return Unanswered(f"a reply has {found}. Every reply needs it, as true or false.")
        emitted, canonical = reply.pop("emitted", None), reply.pop("canonical", None)
        if not accepted:
            emitted = canonical = None
        for name, text in (("emitted", emitted), ("canonical", canonical)):
            if text is not None and type(text) is not str:
                return Unanswered(
                    f"a reply's `{name}` is not a string. Send the JSON text, not the parsed value."
                )
        return Reply(accepted, as_text(reply.pop("reason", None)), emitted, canonical, reply)


class HostWire(CheckWire):
    """To a script of ours that hosts the user's code. It outlives an exception, and reports it."""

    def encode(self, number: int, request: Request) -> bytes:
        line = super().encode(number, request)
        return line[:-2] + b',"__trace__":true}\n' if getattr(request, "is_traced", False) else line

    def decode(self, reply: Message) -> Outcome:
        if "__raised__" in reply:
            return Crash(as_text(reply["__raised__"]), as_text(reply.get("traceback")))
        return super().decode(reply)


def as_text(value: Json) -> str:
    """A member that is only ever shown, so that any type will do."""
    if value is None:
        return ""
    return value if type(value) is str else excerpt(value, 500)


def _identity(reply: Message) -> Identity | None:
    if reply.get("unsupported") is True:
        return None
    can = [] if reply.get("can") is None else reply["can"]
    if type(can) is not list or any(type(name) is not str for name in can):
        raise NoVerdictError(
            f"the reply to hello has `can`: {excerpt(can)}. "
            'Make it a list of names, such as ["emit"].'
        )
    warnings = [
        _unknown("ability", name, ABILITIES, "it is ignored")
        for name in dict.fromkeys(can)
        if name not in ABILITIES
    ]
    profile = as_text(reply.get("profile")) or "own"
    if profile not in _PROFILES:
        warnings.append(_unknown("profile", profile, _PROFILES, "it is held to `own`"))
        profile = "own"
    return Identity(
        name=as_text(reply.get("name")),
        version=as_text(reply.get("version")),
        can=frozenset(can).intersection(ABILITIES),
        profile=profile,
        warnings=tuple(warnings),
    )


def _unknown(what: str, name: str, known: Collection[str], effect: str) -> str:
    close = get_close_matches(name[:40].lower(), known, n=1)
    advice = f"did you mean {close[0]}?" if close else f"the known ones are {', '.join(known)}"
    return f"the target declares the unknown {what} {excerpt(name)}, so {effect}; {advice}"
