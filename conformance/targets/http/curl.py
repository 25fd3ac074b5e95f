"""A request as the words of a shell command, with variables where the credentials were."""

import shlex

from conformance.targets.http.client import Client
from conformance.targets.http.credentials import overlaid
from conformance.targets.http.secrets import VARIABLE
from conformance.targets.http.wire import Call

_LONGEST_ARGUMENT = 100_000  # Linux takes 128 KiB


def curl(client: Client, call: Call) -> str:
    """One line of printable ASCII, bar what the user wrote."""
    address, options = client.address, client.options
    words = ["curl", "-sS", "-i", "-g", "--compressed", "--noproxy", "'*'"]
    words += ["--head"] if call.method == "HEAD" else ["-X", shlex.quote(call.method)]
    for flag, path in (
        ("--cacert", options.cacert),
        ("--cert", options.cert),
        ("--key", options.key),
    ):
        words += [flag, shlex.quote(path)] if path else []
    if address.shown_login and not call.anonymous:
        words += [
            "-u",
            _with_variables(address.shown_login + ":" * (":" not in address.shown_login)),
        ]
    given = list(client.credentials.shown(call.only_given))
    for name, value in overlaid(call.headers, given):
        quoted = _quoted if (name, value) in call.headers else _with_variables
        words += ["-H", quoted(f"{name}: {value}" if value else f"{name};")]
    query = call.query if call.anonymous else address.query_with(call.query, shown=True)
    words.append(_with_variables(f"{address.origin}{call.path}{'?' if query else ''}{query}"))
    if call.body is None:
        return " ".join(words)
    text = call.body.decode("latin-1")
    if _is_plain(text) and len(text) < _LONGEST_ARGUMENT:
        return " ".join([*words, "--data-raw", shlex.quote(text)])
    return " ".join([_printed(call.body), "|", *words, "--data-binary", "@-"])


def _is_plain(text: str) -> bool:
    return text.isascii() and text.isprintable() and "::" not in text and "##" not in text


def _printed(data: bytes) -> str:
    """`printf` is built into every shell, so that no length is too great for it."""
    text = "".join(
        chr(byte) if 32 <= byte < 127 and byte not in b"%\\'#-" else f"\\{byte:03o}"
        for byte in data
    )
    return "printf '" + text.replace("::", ":\\072") + "'"


def _quoted(word: str) -> str:
    if _is_plain(word):
        return shlex.quote(word)
    return f'"$({_printed(word.encode(errors="surrogateescape"))})"'


def _with_variables(word: str) -> str:
    parts = enumerate(VARIABLE.split(word))
    return "".join(f'"${part}"' if at % 2 else _quoted(part) for at, part in parts if part)
