"""The headers of every request, among them a token that a command or a login renews."""

import base64
import os
import re
import shlex
import subprocess
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from urllib.parse import quote

from conformance.errors import InputError
from conformance.targets.http.address import Address, Slot
from conformance.targets.http.secrets import Secrets, stand_in
from conformance.targets.http.users import TOKEN, Login, Token, TokenError, User
from conformance.targets.http.variables import expanded
from conformance.targets.http.wire import Call, Response
from conformance.targets.options import HttpOptions

_HEADER = re.compile(r"([!#$%&'*+.^_`|~0-9A-Za-z-]+):(.*)", re.DOTALL)
_PUBLIC = ("accept", "accept-language", "content-type", "host", "origin", "user-agent")
_OURS = ("content-length", "transfer-encoding")
_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f]")
_COMMAND_SECONDS = 60
_SHOWN_TOKEN = "${CONFORMANCE_TOKEN}"


def written_headers(options: HttpOptions) -> list[tuple[str, str]]:
    headers = []
    for number, line in enumerate(options.header, 1):
        match = _HEADER.fullmatch(line)
        if match is None:  # it is not repeated, as it may be a bare token
            raise InputError(f"--header takes 'Name: value', which header {number} is not")
        if match[1].lower() in _OURS:
            raise InputError(f"--header {match[1]}: it is worked out for each request")
        headers.append((match[1], match[2].strip()))
    return headers


def shown_value(name: str, value: str) -> str:
    if name.lower() in _PUBLIC or not value or re.fullmatch(r"(\w{1,12} )?\{token\}", value):
        return value
    return stand_in(name, value)


def overlaid(
    headers: Iterable[tuple[str, str]], others: Iterable[tuple[str, str]]
) -> list[tuple[str, str]]:
    """The others take the place of headers of their names, but cookies add up."""
    others = list(others)
    replaced = {name.lower() for name, _ in others} - {"cookie"}
    merged = [*(each for each in headers if each[0].lower() not in replaced), *others]
    cookies = "; ".join(value for name, value in merged if name.lower() == "cookie")
    rest = [each for each in merged if each[0].lower() != "cookie"]
    return [*rest, ("Cookie", cookies)] if cookies else rest


def less(
    headers: Iterable[tuple[str, str]], without: Collection[Slot]
) -> Iterator[tuple[str, str]]:
    for name, value in headers:
        if name.lower() == "cookie" and without:
            kept = [each for each in value.split(";") if _cookie_slot(each) not in without]
            yield from [(name, ";".join(kept).strip())] if kept else []
        elif ("header", name.lower()) not in without:
            yield name, value


def _cookie_slot(pair: str) -> Slot:
    return "cookie", pair.partition("=")[0].strip().lower()


class Credentials:
    """Of one user. `post` sends a login, and `suffix` ends the variables that are shown."""

    def __init__(
        self,
        address: Address,
        options: HttpOptions,
        secrets: Secrets,
        post: Callable[[Address, Call], Response],
        user: User | None = None,
        suffix: str = "",
    ) -> None:
        self.secrets = secrets
        self.renewals = 0
        self.name = user.name if user else ""
        self.login = user.login if user else None
        self._origin = address.origin
        self._post = post
        self._suffix = suffix
        self._cookies = ""  # that the last login has set
        self._command = _words(options.token_command) if options.token_command else []
        self._token: str | None = None
        self._lock = threading.Lock()
        self._written = written_headers(options)
        wants_token = any(TOKEN in value for _, value in self._written)
        if wants_token and not self._command:
            raise InputError(f"a --header holds {TOKEN}, but there is no --token-command")
        if self._command and not wants_token:
            self._written.append(("Authorization", f"Bearer {TOKEN}"))
        self._in_query: Token | None = None
        if user:
            self._add(user)
        self.headers_given = [(name, self._value(name, value)) for name, value in self._written]
        for secret in address.secrets:
            self.secrets.add(secret)
        if address.login is not None:
            self._log_in(address.login)
        if sum(name.lower() == "authorization" for name, _ in self.headers_given) > 1:
            raise InputError(
                "Authorization is given twice: use one of --auth, --header, --token-command, "
                "and a user in the URL"
            )

    def _add(self, user: User) -> None:
        if self._command:
            raise InputError("--auth and --token-command both say who calls: use one of them")
        own = [(each.name, each.value) for each in user.fixed_headers]
        if login := user.login:
            address = login.address(self._origin)
            for secret in (*login.secrets(), *address.secrets):
                self.secrets.add(secret)
            for header in login.headers:
                self._value(header.name, header.value)
            if login.token and login.token.send_in == "header":
                own.append((login.token.send_name, login.token.send_template))
            else:
                self._in_query = login.token
        taken = {name.lower() for name, _ in self._written} - {"cookie"}
        for name in (name for name, _ in own if name.lower() in (*taken, *_OURS)):
            raise InputError(f"--auth: {name} is set already, by --header or for each request")
        self._written += own

    @property
    def slots(self) -> set[Slot]:
        """Those of the given headers and cookies that may hold a credential."""
        names = {("header", name.lower()) for name, _ in self.headers_given}
        cookies = (value for name, value in self.headers_given if name.lower() == "cookie")
        pairs = (each for value in (*cookies, self._cookies) for each in value.split(";"))
        names |= {_cookie_slot(each) for each in pairs if each}
        names |= {("query", self._in_query.send_name.lower())} if self._in_query else set()
        return names - {("header", name) for name in (*_PUBLIC, "cookie")}

    def headers(self, without: Collection[Slot] = ()) -> list[tuple[str, str]]:
        if without:
            return list(less(self.headers(), without))
        if not (self._command or self.login):
            return self.headers_given
        token = self._current_token()
        given = [(name, value.replace(TOKEN, token)) for name, value in self.headers_given]
        return given + [("Cookie", self._cookies)] * bool(self._cookies)

    def query(self, without: Collection[Slot] = (), *, shown: bool = False) -> str:
        """The pair that holds the token, if that is where it goes."""
        token = self._in_query
        if token is None or ("query", token.send_name.lower()) in without:
            return ""
        value = self._own(_SHOWN_TOKEN) if shown else quote(self._current_token(), safe="")
        around = (quote(each, safe="") for each in token.send_template.split(TOKEN))
        return f"{quote(token.send_name)}={value.join(around)}"

    def _current_token(self) -> str:
        with self._lock:
            if self._token is None:
                self._token = self._session(self.login) if self.login else self._new_token()
            return self._token

    def _session(self, login: Login) -> str:
        """Nothing of the reply is shown but its status."""
        address = login.address(self._origin)
        try:
            response = self._post(address, call := login.call(address))
            if response.status >= 400:
                raise TokenError(f"it answers {response.name}")
            if login.token:
                self.secrets.add(token := login.token.taken_from(response))
                return token
            self._cookies = login.cookies(call, response)
        except TokenError as error:
            raise TokenError(f"--auth: the login of {self.name!r} has failed: {error}") from None
        for pair in self._cookies.split(";"):
            self.secrets.add(pair.partition("=")[2])
        return ""

    def renew(self, seen: int) -> bool:
        """After a 401. `seen` is `renewals` as it was then, so that workers share one new token."""
        with self._lock:
            if seen == self.renewals:
                self._token = None
                self.renewals += 1
        return bool(self._command or self.login)

    def shown(self, without: Collection[Slot] = ()) -> Iterator[tuple[str, str]]:
        cookies = [("Cookie", self._cookies)] * bool(self._cookies)
        for name, value in less([*self._written, *cookies], without):
            shown = shown_value(name, value).replace(TOKEN, _SHOWN_TOKEN)
            yield name, shown if shown == value else self._own(shown)

    def _own(self, shown: str) -> str:
        return re.sub(r"(\$\{CONFORMANCE_\w+)", rf"\g<1>{self._suffix}", shown)

    def _value(self, name: str, template: str) -> str:
        where = f"the header {name}" if self.name else f"--header {name}"
        value = expanded(template, where).strip()
        if _CONTROL.search(value):
            raise InputError(f"{where}: the value holds a control character")
        if name.lower() not in _PUBLIC:
            self.secrets.add(value.replace(TOKEN, ""))
        return value

    def _log_in(self, login: str) -> None:
        pair = os.fsencode(login if ":" in login else f"{login}:")
        value = f"Basic {base64.b64encode(pair).decode()}"
        self.secrets.add(value)
        self.headers_given.append(("Authorization", value))

    def _new_token(self) -> str:
        """Nothing that the command writes is shown: any of it may be a credential."""
        try:
            done = subprocess.run(
                self._command,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_COMMAND_SECONDS,
            )
        except OSError as error:
            raise TokenError(f"--token-command cannot be run: {error.strerror}") from None
        except subprocess.TimeoutExpired:
            raise TokenError(f"--token-command took more than {_COMMAND_SECONDS} s") from None
        if done.returncode:
            raise TokenError(f"--token-command exited with status {done.returncode}")
        token = os.fsdecode(done.stdout).strip()
        if not token or _CONTROL.search(token):
            raise TokenError("--token-command must print the token alone, on one line")
        self.secrets.add(token)
        return token


def _words(template: str) -> list[str]:
    try:
        words = shlex.split(expanded(template, "--token-command"))
    except ValueError as error:
        raise InputError(f"--token-command: {str(error).lower()}") from None
    if not words:
        raise InputError("--token-command is empty")
    return words
