"""`--auth`: the users in an authentication file of Web Fuzzing Commons, and their logins."""

import json
from collections.abc import Iterator
from typing import Annotated, Literal
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

import msgspec
from msgspec import Meta, Struct, field

from conformance.document import files
from conformance.document.pointer import at, steps_to, walk
from conformance.document.values import Json
from conformance.errors import InputError
from conformance.targets.http.address import Address, Origin
from conformance.targets.http.variables import expanded
from conformance.targets.http.wire import Call, Response

TOKEN = "{token}"

_FORM = "application/x-www-form-urlencoded"
_Name = Annotated[str, Meta(pattern=r"^[!#$%&'*+.^_`|~0-9A-Za-z-]+\Z")]
_Line = Annotated[str, Meta(pattern=r"^[^\x00-\x08\x0a-\x1f\x7f]*\Z")]


class TokenError(Exception):
    """A command or a login gave no credentials."""


class Header(Struct, frozen=True):
    name: _Name
    value: _Line


class Password(Struct, frozen=True, rename="camel"):
    username: str
    username_field: str
    password: str
    password_field: str


class Token(Struct, frozen=True, rename="camel"):
    extract_from: Literal["body", "header"]
    extract_selector: str
    send_in: Literal["header", "query"]
    send_name: _Name
    send_template: _Line = TOKEN

    def __post_init__(self) -> None:
        if self.extract_from == "body" and self.extract_selector[:1] not in ("", "/"):
            raise ValueError("`extractSelector` must be a JSON Pointer, such as /token")
        if TOKEN not in self.send_template:
            raise ValueError(f"`sendTemplate` must hold {TOKEN}")

    def taken_from(self, response: Response) -> str:
        found: Json = response.headers.get(self.extract_selector.lower())
        if self.extract_from == "body":
            steps = steps_to(document := response.document, self.extract_selector)
            found = None if steps is None else at(document, steps)
        if type(found) not in (str, int) or not (str(found).strip() and str(found).isprintable()):
            raise TokenError(f"its {self.extract_from} has no token at {self.extract_selector!r}")
        return str(found).strip()


class Login(Struct, frozen=True, rename="camel"):
    verb: Literal["POST", "GET", "PATCH", "DELETE", "PUT"]
    endpoint: str | None = None
    external_url: str | None = field(default=None, name="externalEndpointURL")
    payload_raw: str | None = None
    payload_user_pwd: Password | None = None
    content_type: _Line | None = None
    headers: tuple[Header, ...] = ()
    token: Token | None = None
    expect_cookies: bool = False

    def __post_init__(self) -> None:
        if (self.endpoint is None) == (self.external_url is None):
            raise ValueError("a login takes either `endpoint` or `externalEndpointURL`")
        if self.payload_raw is not None and self.payload_user_pwd:
            raise ValueError("a login takes `payloadRaw` or `payloadUserPwd`, and not both")
        if self.token and self.expect_cookies:
            raise ValueError("a login takes `token` or `expectCookies`, and not both")
        if self.payload_user_pwd and not (self._is_form or "json" in self._media_type.lower()):
            raise ValueError(f"`payloadUserPwd` is sent as JSON or as {_FORM}")

    def address(self, origin: Origin) -> Address:
        url = self.external_url or f"{origin}/{(self.endpoint or '').lstrip('/')}"
        return Address(url, "--auth")

    def call(self, address: Address) -> Call:
        headers = {each.name.title(): expanded(each.value, "--auth") for each in self.headers}
        if (body := self._body) is not None:
            headers.setdefault("Content-Type", self._media_type)
        data = None if body is None else body.encode(errors="surrogateescape")
        return Call(self.verb, address.path, body=data, headers=tuple(headers.items()))

    def secrets(self) -> Iterator[str]:
        """There is no telling which value of a raw payload is the password."""
        if self.payload_user_pwd:
            yield expanded(self.payload_user_pwd.password, "--auth")
        elif body := self._body:
            try:
                yield from (each for _, each in walk(json.loads(body)) if isinstance(each, str))
            except ValueError:
                yield from [value for _, value in parse_qsl(body)] or [body]

    def cookies(self, call: Call, response: Response) -> str:
        """As a `Cookie` header. A form that was filled in wrongly sets some too."""
        location = response.headers.get("location")
        if (
            response.status >= 300
            and urlsplit(urljoin(call.path, location or "")).path == call.path
        ):
            raise TokenError("it leads back to the login")
        pairs = (line.partition(";")[0].strip().partition("=") for line in response.cookies)
        jar = {name: value for name, _, value in pairs}
        if not (cookies := [f"{name}={value}" for name, value in jar.items() if value.strip('"')]):
            raise TokenError("it sets no cookie")
        return "; ".join(cookies)

    @property
    def _media_type(self) -> str:
        return self.content_type or "application/json"

    @property
    def _is_form(self) -> bool:
        return self._media_type.lower().startswith(_FORM)

    @property
    def _body(self) -> str | None:
        if (given := self.payload_user_pwd) is None:
            return self.payload_raw and expanded(self.payload_raw, "--auth")
        fields = {
            given.username_field: expanded(given.username, "--auth"),
            given.password_field: expanded(given.password, "--auth"),
        }
        return urlencode(fields) if self._is_form else json.dumps(fields)


class User(Struct, frozen=True, rename="camel"):
    name: str
    fixed_headers: tuple[Header, ...] = ()
    login: Login | None = field(default=None, name="loginEndpointAuth")

    def __post_init__(self) -> None:
        if not (self.fixed_headers or self.login):
            raise ValueError("a user needs `fixedHeaders` or `loginEndpointAuth`")


class _File(Struct):
    auth: Annotated[list[User], Meta(min_length=1)]


def read_users(path: str) -> list[User]:
    files.read_text(path)
    try:
        data = files.read_data(path)
    except InputError:  # its message may quote a password
        raise InputError(f"--auth: {path} is not well-formed JSON or YAML") from None
    if isinstance(data, dict) and isinstance(data.get("auth"), list):
        data = {"auth": [_merged(data.get("authTemplate"), each) for each in data["auth"]]}
    try:
        users = msgspec.convert(data, _File).auth
    except msgspec.ValidationError as error:
        raise InputError(f"--auth: {path}: {error}") from None
    if len({(each.fixed_headers, each.login) for each in users[:2]}) < len(users[:2]):
        raise InputError(f"--auth: {path}: the first two users have the same credentials")
    return users


def _merged(template: Json, own: Json) -> Json:
    if not (isinstance(template, dict) and isinstance(own, dict)):
        return own
    return template | {name: _merged(template.get(name), each) for name, each in own.items()}
