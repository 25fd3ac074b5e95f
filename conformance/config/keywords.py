"""A `Config` from keyword arguments, and as the words of a command line."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args

import msgspec

from conformance.config import BUDGETS, EXAMPLES, OPTIONS, Config, options_of
from conformance.config.flags import COUNT, Option
from conformance.errors import InputError
from conformance.limits import Limits, flag
from conformance.phrases import suggestion

LIMITS = asdict(Limits())
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def configure(command: str, keywords: Mapping[str, Any]) -> Config:
    """Raises `InputError` for a keyword that the command lacks, or a value that it cannot use."""
    limits, given = split_limits(keywords)
    contracts = _several(given.pop("contracts", ()))
    known = options_of(command)
    for name in sorted(given.keys() - known.keys()):
        raise InputError(f"{command} has no option {name!r}{suggestion(name, [*known, *LIMITS])}")
    values = {
        name: _checked(known[name], value) for name, value in given.items() if value is not None
    }
    values["has_usual_examples"] = "examples" not in values
    values.setdefault("examples", EXAMPLES.get(command, 0))
    values.setdefault("budget", BUDGETS.get(command, 0.0))
    return Config(command=command, contracts=contracts, limits=limits, **values)


def split_limits(keywords: Mapping[str, Any]) -> tuple[Limits, dict[str, Any]]:
    """The limits that the keywords set, and the other keywords."""
    given = {name: _checked_count(name, each) for name, each in keywords.items() if name in LIMITS}
    return Limits(**given), {name: each for name, each in keywords.items() if name not in given}


def _checked_count(name: str, value: Any) -> int:
    if type(value) is not int or not COUNT.allows(value):
        raise InputError(f"{flag(name)} takes {COUNT.text}, not {value!r}")
    return value


def _references(given: Any) -> dict[str, Path]:
    """The value of `ref`: a file or a folder for each URI."""
    is_mapping = isinstance(given, Mapping)
    if not (is_mapping and all(isinstance(each, str | os.PathLike) for each in given.values())):
        raise InputError(f"ref takes a mapping from URIs to files, not {given!r}")
    for uri, file in given.items():
        if not os.path.exists(file):
            raise InputError(f"--ref {uri}={file}: there is no file or folder {file}")
    return {str(uri): Path(file) for uri, file in given.items()}


def _checked(option: Option, value: Any) -> Any:
    name, kind, bounds = option.name, option.kind, option.flag.range
    if name == "ref":
        return _references(value)
    if kind is Any:
        return _plain(value)
    is_text = bool({str, Path} & set(get_args(kind)))
    if option.choices and value not in option.choices:
        raise InputError(f"{flag(name)} is one of {', '.join(option.choices)}, not {value!r}")
    if option.choices:
        return str(value)
    if option.is_list:
        value = _several(value)
    elif is_text and type(value) is not bool and not isinstance(value, list | tuple | dict):
        value = str(_plain(value))  # a status may be written as a number, and a day as a date
    try:
        value = msgspec.convert(value, kind, dec_hook=lambda make, text: make(text))
    except msgspec.ValidationError:
        raise InputError(f"{flag(name)} takes {_KINDS[option.scalar]}, not {value!r}") from None
    if bounds and not bounds.allows(value):
        shown = f"{value:g}" if isinstance(value, float) else value
        raise InputError(f"{flag(name)} takes {bounds.text}, not {shown}")
    return value


def _several(value: Any) -> tuple[Any, ...]:
    """As in a settings file, one value may stand for a list of it."""
    return tuple(map(_plain, value if isinstance(value, list | tuple) else [value]))


def _plain(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def to_words(config: Config) -> Iterator[str]:
    """The flags that a command needs to show one of the run's findings again."""
    usual = Config()
    for name, option in options_of(config.command).items():
        value = getattr(config, name)
        if not option.flag.is_repeated or value == getattr(usual, name):
            continue
        if value is True:
            yield flag(name)
        elif name == "ref":
            yield from (word for pair in value.items() for word in ("--ref", "{}={}".format(*pair)))
        elif not isinstance(value, dict | list):  # a context that is no file has no word
            yield from (word for each in _several(value) for word in (flag(name), str(each)))
    for name, value in asdict(config.limits).items():
        if value != LIMITS[name]:
            yield from (flag(name), str(value))


def from_words(words: Iterable[str]) -> dict[str, Any]:
    """The keywords for flags that we wrote ourselves. The contracts follow `--`."""
    keywords: dict[str, Any] = {}
    rest = iter(words)
    for word in rest:
        if word == "--":
            keywords["contracts"] = list(rest)
            break
        written, has_value, text = word.partition("=")
        name = written.removeprefix("--").replace("-", "_")
        option = OPTIONS.get(name)
        if option and option.scalar is bool:
            keywords[name] = True
            continue
        text = text if has_value else next(rest, "")
        if name == "ref":
            keywords.setdefault(name, {}).update([split_reference(text)])
        elif option and option.is_list:
            keywords.setdefault(name, []).append(text)
        else:
            keywords[name] = option.scalar(text) if option else int(text)
    return keywords


def split_reference(pair: str) -> tuple[str, Path]:
    """`URI=FILE`. Either side may hold "=", so the split is the one that leaves a file."""
    splits = [(pair[:at], pair[at + 1 :]) for at, character in enumerate(pair) if character == "="]
    splits = [(uri, os.path.expanduser(file)) for uri, file in splits if uri and file]
    if not splits:
        raise InputError(f"--ref takes URI=FILE, not {pair!r}")
    for uri, file in splits:
        if os.path.exists(file):
            return uri, Path(file)
    raise InputError(f"--ref {pair}: there is no file or folder {splits[-1][1]}")
