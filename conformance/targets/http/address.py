"""A URL that the user gave: where it leads, the credentials in it, and how it is shown."""

import ipaddress
import os
import re
from collections.abc import Collection
from typing import TypeAlias
from urllib.parse import quote, unquote, unquote_plus, urlsplit

from msgspec import Struct

from conformance.errors import InputError
from conformance.targets.http.secrets import stand_in
from conformance.targets.http.variables import VARIABLE, Variables, expanded

_PORTS = {"http": 80, "https": 443}
_PARTS = re.compile(r"(https?://)(?:([^/?#]*)@)?([^?#]*)(?:\?([^#]*))?(?:#.*)?", re.I | re.DOTALL)
_SENSITIVE = re.compile(
    "key|token|secret|pass|pw|auth|sig|code|session|jwt|cred|[$]", re.IGNORECASE
)
_SHORTEST_TOKEN = 6


# Where a request carries something: "header", "query" or "cookie", and a name in lower case.
Slot: TypeAlias = tuple[str, str]


class Origin(Struct, frozen=True):
    scheme: str
    host: str
    port: int

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        port = "" if self.port == _PORTS[self.scheme] else f":{self.port}"
        return f"{self.scheme}://{host}{port}"

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"


def origin_of(url: str) -> Origin | None:
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna").decode()
        if not re.fullmatch(r"[\w.:-]+", host) or parts.port == 0:
            return None
        return Origin(parts.scheme, host, parts.port or _PORTS[parts.scheme])
    except (ValueError, KeyError):
        return None


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def escaped(part: str) -> str:
    """Fit for a request line. What is escaped already stays as it is."""
    return quote(os.fsencode(part), safe="%/:=&?~+!$,;'@()*[]")


class Address:
    def __init__(self, template: str, flag: str) -> None:
        url = expanded(template, flag)
        parts, origin = _PARTS.fullmatch(url), origin_of(url)
        # The URL is not repeated: where it is malformed, there is no telling what in it is secret.
        if parts is None or origin is None:
            raise InputError(f"{flag} takes a URL such as http://127.0.0.1:8000/path")
        self.origin = origin
        self.path = escaped(urlsplit(url).path) or "/"
        self.query = escaped(parts[4] or "")
        self.login = None if parts[2] is None else unquote(parts[2])
        self.secrets: list[str] = []
        written = _PARTS.fullmatch(template) or parts
        self.shown_login = written[2] and _shown_login(written[2])
        self.shown_query = "&".join(map(self._shown_pair, (written[4] or "").split("&")))
        login = f"{self.shown_login}@" if self.shown_login else ""
        query = f"?{self.shown_query}" if self.shown_query else ""
        self.shown = f"{written[1]}{login}{written[3]}{query}"
        if VARIABLE.match(template) and not (login or query):
            self.shown = template
        self.shown = Variables([template]).hidden(self.shown) if written is parts else self.shown

    def query_with(self, own: str, without: Collection[Slot] = (), *, shown: bool = False) -> str:
        """The query that was given goes with every request."""
        given = (self.shown_query if shown else self.query).split("&")
        others = [pair for pair in own.split("&") if pair not in self.query.split("&")]
        kept = (pair for pair in given if _slot_of(pair) not in without)
        return "&".join(filter(None, [*kept, *others]))

    @property
    def slots(self) -> set[Slot]:
        return {_slot_of(pair) for pair in self.query.split("&") if pair}

    def inherit(self, other: "Address") -> None:
        """Take the credentials of another URL at this origin, where this one has none."""
        self.login = other.login if self.login is None else self.login
        if not self.query:
            self.query, self.shown_query = other.query, other.shown_query
        self.secrets += other.secrets

    def _shown_pair(self, pair: str) -> str:
        name, equals, value = pair.partition("=") if "=" in pair else ("", "", pair)
        if len(value) < _SHORTEST_TOKEN and not (value and _SENSITIVE.search(name + value)):
            return pair
        secret = expanded(value, "the URL")
        self.secrets += [secret, unquote_plus(secret)]
        return name + equals + stand_in(name or "query", value)


def _slot_of(pair: str) -> Slot:
    return "query", unquote_plus(pair.partition("=")[0]).lower()


def _shown_login(login: str) -> str:
    names = ("user", "password")
    return ":".join(map(stand_in, names, login.split(":", 1)))
