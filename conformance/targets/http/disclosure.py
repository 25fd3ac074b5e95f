"""What of a response may be shown: the offending place and its value, and never a password."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from urllib.parse import unquote

from conformance.document.parse import parse
from conformance.document.pointer import Steps, at, steps_to, walk
from conformance.document.values import Json, Raw
from conformance.document.write import write
from conformance.errors import InputError
from conformance.targets.base import Reply
from conformance.targets.http.secrets import Secrets
from conformance.targets.http.variables import MASK
from conformance.targets.http.wire import Response

ASK_FOR_IT = "--show-responses shows its body"
_EXCERPT = 300  # characters of a server error
_REASON = 600  # of a refusal, which invariants and triage may read
_WHOLE = 200_000
_ELIDED = {dict: Raw("{...}"), list: Raw("[...]")}


class Disclosure:
    """`schemas` gives the self-contained documents that say which members are secret."""

    def __init__(self, secrets: Secrets | None = None, *, is_whole: bool = False) -> None:
        self.is_whole = is_whole  # --show-responses
        self.schemas: list[Callable[[], Json]] = []
        self.masked = (secrets or Secrets()).masked

    def learn(self, schema: Callable[[], Json]) -> None:
        self.schemas.append(schema)
        vars(self).pop("_secret_names", None)

    def is_secret(self, steps: Steps) -> bool:
        """By its name, since another branch or another response may be the one that marks it."""
        return not self._secret_names.isdisjoint(steps)

    def scrubbed(self, value: Json, steps: Steps = (), sent: Json = None) -> Json:
        """With a mask for each secret member, unless the run has sent that very value there."""
        if value is None or value == sent:
            return value
        if self.is_secret(steps):
            return MASK
        if isinstance(value, dict):
            own = sent if isinstance(sent, dict) else {}
            return {n: self.scrubbed(each, (n,), own.get(n)) for n, each in value.items()}
        if isinstance(value, list):
            items = sent if isinstance(sent, list) and len(sent) == len(value) else None
            return [self.scrubbed(v, (), items and items[n]) for n, v in enumerate(value)]
        return value

    def body(self, response: Response) -> str:
        """The start of a server error; with --show-responses, all of any body."""
        if self.is_whole:
            return self.text(response.text, _WHOLE)
        return self.text(response.text, _EXCERPT) if response.status >= 500 else ""

    def said(self, response: Response) -> str:
        """The body, or how to see it."""
        return self.body(response) or (f"({ASK_FOR_IT})" if response.body.strip() else "")

    def reply(self, response: Response, accepted: bool | None) -> Reply:
        return Reply(True) if accepted else self.refusal(response)

    def refusal(self, response: Response) -> Reply:
        status = f"HTTP {response.status}"
        start = self.masked(response.body[: _REASON * 4].decode(errors="replace"))[:_REASON]
        shown = f"{status} {self.said(response)}".strip()
        return Reply(False, f"{status} {start.strip()}".strip(), shown_reason=shown)

    def text(self, text: str, most: int = _WHOLE) -> str:
        if any(name in text for name in self._secret_names):
            try:
                document = parse(text)
                text = text if (hidden := self.scrubbed(document)) == document else write(hidden)
            except InputError:  # a page that names the member may show its value next
                text = text[: min(text.find(n) for n in self._secret_names if n in text)]
        return self.masked(text[: most * 4])[:most].strip()

    def value(self, value: Json, *, is_secret: bool = False) -> str:
        """Of an offending place. What an object or an array holds is not to blame."""
        if is_secret and value is not None:
            return write(MASK)
        if isinstance(value, dict | list) and value and not self.is_whole:
            return write(_ELIDED[type(value)])
        return self.masked(write(self.scrubbed(value))[:_WHOLE])

    def around(self, document: Json, steps: Steps, *, is_secret: bool = False) -> str:
        """A document that is reduced to one place."""
        if self.is_whole and not (is_secret and not self.is_secret(steps)):
            return self.masked(write(self.scrubbed(document))[:_WHOLE])
        part: Json = Raw(self.value(at(document, steps), is_secret=is_secret))
        for step in reversed(steps):
            part = [part] if isinstance(step, int) else {step: part}
        return self.masked(write(part))

    @cached_property
    def _secret_names(self) -> frozenset[str]:
        return frozenset(name for each in self.schemas for name in _secret_members(each()))


def is_marked_secret(schema: Json) -> bool:
    return isinstance(schema, dict) and (
        schema.get("writeOnly") is True or schema.get("format") == "password"
    )


def _secret_members(document: Json) -> Iterator[str]:
    parts = [each for _, each in walk(document) if isinstance(each, dict)]
    for part in parts if any(map(is_marked_secret, parts)) else ():
        members = part.get("properties")
        for name, schema in members.items() if isinstance(members, dict) else ():
            if any(map(is_marked_secret, _describing(document, schema))):
                yield name


def _describing(document: Json, schema: Json) -> list[Json]:
    """A subschema, and those that describe the same value or its items."""
    found, seen = [schema], set()
    for each in found:
        if isinstance(each, dict) and id(each) not in seen:
            seen.add(id(each))
            found += (each.get(keyword) for keyword in ("items", "additionalProperties"))
            for keyword in ("allOf", "anyOf", "oneOf"):
                found += each[keyword] if isinstance(each.get(keyword), list) else ()
            with suppress(TypeError):
                steps = steps_to(document, unquote(each.get("$ref", "")[1:]))
                found += [at(document, steps)] if steps else ()
    return found
