"""What a comparison finds: changes, and the effect of each in either direction."""

import hashlib
import posixpath
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from conformance.contracts.definitions import name_of
from conformance.diff.codes import ChangeCode

_LONGEST_DETAIL = 60


class Verdict(StrEnum):
    COMPATIBLE = "compatible"
    UNKNOWN = "unknown"
    BREAKING = "breaking"


class DiffDirection(StrEnum):
    BACKWARD = "backward"  # new readers accept old documents; old clients can use a new server
    FORWARD = "forward"  # old readers accept new documents; new clients can use an old server


def worst(*verdicts: Verdict) -> Verdict:
    return max(verdicts, key=list(Verdict).index, default=Verdict.COMPATIBLE)


class Level(StrEnum):
    BREAKING = "breaking"
    NOTE = "note"


class Scope(Struct, frozen=True):
    """What is compared: a file or a definition, or one part of an operation."""

    schema: str = ""  # the file or the entry point, where there are several
    operation: str = ""  # "POST /orders"
    side: str = ""  # "request" or "response"
    part: str = ""  # "query parameter limit", "201 application/json"
    inverted: bool = False  # a webhook or a callback, where the server sends the request

    @property
    def name(self) -> str:
        return self.operation or (name_of(self.schema) if self.schema[:2] == "#/" else self.schema)


class Effect(Struct, frozen=True):
    """What a change does in one direction. `scope` and `place` are those of the witness."""

    verdict: Verdict = Verdict.COMPATIBLE
    witness: str | None = None
    scope: Scope | None = None
    place: str = ""
    request: str | None = None  # the request line that carries the witness
    only_if_open: bool = False  # no writer that keeps to the declared members shows it
    proviso: str = ""  # the reading of the schemas that the witness depends on
    is_silent: bool = False  # nothing is refused, but a message no longer means what it did


BREAKS = Effect(Verdict.BREAKING)


class Site(NamedTuple):
    """One use of what changed. The waiver that is written for it covers no other."""

    user: str  # an operation, a definition or a file
    facts: str  # where it is used there, and what is new. Never words of a message


class ReleaseChange(Struct, frozen=True):
    code: ChangeCode
    location: str  # in the schema or the description
    message: str
    effects: dict[DiffDirection, Effect]
    detail: str = ""  # tells apart the changes of one code at one location
    place: str = ""  # in a document
    scope: Scope = Scope()
    sites: tuple[Site, ...] = ()
    level: Level | None = None  # as `--level` sets it
    waiver: str | None = None  # the reason why it may break
    waived_ids: tuple[str, ...] = ()  # the exact ones, where only some of them are waived

    @property
    def reaches(self) -> tuple[str, ...]:
        """The definitions, files or operations that use what changed, the nearest first."""
        return tuple(dict.fromkeys(each.user for each in self.sites if each.user))

    @property
    def full_location(self) -> str:
        """In a folder of schemas, it starts with the file's path in that folder."""
        holder = self.scope.schema.partition("#")[0]
        file, mark, fragment = self.location.partition("#")
        if file and holder and "://" not in file:
            file = posixpath.normpath(posixpath.join(posixpath.dirname(holder), file))
        return (file or holder) + mark + fragment

    @property
    def id(self) -> str:
        """Its name, which does not depend on the wording of the message."""
        return self._id_in(self.scope.operation)

    @property
    def exact_ids(self) -> dict[str, str]:
        """What `--waive` writes, for each of its users, with the short id that it has there."""
        facts: dict[str, list[str]] = {}
        for site in self.sites or [Site("", "")]:
            facts.setdefault(site.user, []).append(site.facts)
        ids = {}
        for user, own in facts.items():
            short = self._id_in(user)
            where = f" in {user}" if user and not self.code.is_of_an_operation else ""
            ids[f"{short}@{_digest(chr(0).join([short, user, *sorted(own)]))}{where}"] = short
        return ids

    def _id_in(self, operation: str) -> str:
        detail = self.detail
        if len(detail) > _LONGEST_DETAIL or any(each in detail for each in "*?["):  # not a glob
            detail = _digest(detail)
        where = operation if self.code.is_of_an_operation else self.full_location
        return ":".join(filter(None, (self.code, self.scope.side, where, detail)))

    def verdict(self, *directions: DiffDirection) -> Verdict:
        if self.level:
            return Verdict.BREAKING if self.level is Level.BREAKING else Verdict.COMPATIBLE
        return worst(*(self.effects[each].verdict for each in directions))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]


def effects(
    backward: Effect | None = None, forward: Effect | None = None
) -> dict[DiffDirection, Effect]:
    """A direction that is not given has no effect."""
    return {
        DiffDirection.BACKWARD: backward or Effect(),
        DiffDirection.FORWARD: forward or Effect(),
    }


def once_each(changes: Iterable[ReleaseChange]) -> list[ReleaseChange]:
    """A change that was met by several ways is listed once, with its gravest effects."""

    def gravity(effect: Effect) -> tuple[int, bool]:
        return list(Verdict).index(effect.verdict), not effect.only_if_open

    listed: dict[tuple[str, ...], ReleaseChange] = {}
    for change in changes:
        key = change.code, change.scope.side, change.full_location, change.detail, change.message
        first = listed.get(key, change)
        weights = {d: max(first.effects[d], change.effects[d], key=gravity) for d in DiffDirection}
        sites = tuple(dict.fromkeys((*first.sites, *change.sites)))
        listed[key] = replace(first, effects=weights, sites=sites)
    return list(listed.values())


class Comparison(Struct, frozen=True):
    changes: tuple[ReleaseChange, ...]

    def verdict(self, *directions: DiffDirection) -> Verdict:
        return worst(*(change.verdict(*directions) for change in self.changes))
