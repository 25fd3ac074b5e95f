"""A request as the words of a shell command, with variables where the credentials were."""

import shlex
from collections.abc import Iterable

from conformance.targets.http.client import Client
from conformance.targets.http.credentials import overlaid
from conformance.targets.http.variables import VARIABLE, Variables
from conformance.targets.http.wire import Call

_LONGEST_ARGUMENT = 100_000  # Linux takes 128 KiB


def curl(client: Client, call: Call) -> str:
    """One line of printable ASCII, bar what the user wrote."""
    address, options, variables = client.address, client.options, client.variables
    words = ["curl", "-sS", "-i", "-g", "--compressed", "--noproxy", "'*'"]
    words += ["--head"] if call.method == "HEAD" else ["-X", shlex.quote(call.method)]
    for flag, path in (
        ("--cacert", options.cacert),
        ("--cert", options.cert),
        ("--key", options.key),
    ):
        words += [flag, shlex.quote(path)] if path else []
    if address.shown_login and ("header", "authorization") not in call.without:
        words += [
            "-u",
            _with_variables(address.shown_login + ":" * (":" not in address.shown_login)),
        ]
    credentials = client.users[call.user]
    given = list(credentials.shown(call.without))
    for name, value in overlaid(call.headers, given):
        line = f"{name}: {value}" if value else f"{name};"
        is_own = (name, value) in call.headers
        words += ["-H", _word(variables.split(line)) if is_own else _with_variables(line)]
    query = address.query_with(call.query, call.without, shown=True)
    query = "&".join(filter(None, [query, credentials.query(call.without, shown=True)]))
    url = variables.hidden(f"{address.origin}{call.path}") + "?" * bool(query)
    words.append(_with_variables(url + _hidden_query(variables, query, address.shown_query)))
    if call.body is None:
        return " ".join(words)
    text = call.body.decode("latin-1")
    pieces = list(variables.split(text))
    if _is_plain(text) and len(text) < _LONGEST_ARGUMENT:
        return " ".join([*words, "--data-raw", _word(pieces) or "''"])
    pattern = "".join(_escaped(part.encode("latin-1")) + "%s" * bool(name) for part, name in pieces)
    values = (f'"${name}"' for _, name in pieces if name)
    return " ".join([f"printf '{pattern}'", *values, "|", *words, "--data-binary", "@-"])


def _hidden_query(variables: Variables, query: str, given: str) -> str:
    """The pairs of the URL itself have their variables already."""
    pairs = query.split("&")
    return "&".join(each if each in given.split("&") else variables.hidden(each) for each in pairs)


def _word(pieces: Iterable[tuple[str, str | None]]) -> str:
    """A document of ours may itself hold `${NAME}`, which no shell must fill in."""
    return "".join(
        (part and _quoted(part)) + (f'"${name}"' if name else "") for part, name in pieces
    )


def _is_plain(text: str) -> bool:
    return text.isascii() and text.isprintable() and "::" not in text and "##" not in text


def _escaped(data: bytes) -> str:
    """For `printf`, which is built into every shell, so that no length is too great for it."""
    text = "".join(
        chr(byte) if 32 <= byte < 127 and byte not in b"%\\'#-" else f"\\{byte:03o}"
        for byte in data
    )
    return text.replace("::", ":\\072")


def _quoted(word: str) -> str:
    if _is_plain(word):
        return shlex.quote(word)
    return f"\"$(printf '{_escaped(word.encode(errors='surrogateescape'))}')\""


def _with_variables(word: str) -> str:
    parts = enumerate(VARIABLE.split(word))
    return "".join(f'"${part}"' if at % 2 else _quoted(part) for at, part in parts if part)
