"""Settings files. Each key is the default of the flag of that name."""

import os
import shlex
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

from conformance.config import OPTIONS, Config, options_of
from conformance.config.keywords import LIMITS, configure
from conformance.errors import InputError

OWN_FILE, PROJECT_FILE = "conformance.toml", "pyproject.toml"
WAIVERS_FILE = "conformance-waivers.toml"
_CHECKING = ("run", "replay", "fuzz", "merge", "export")
COMMANDS = (*_CHECKING, "diff", "history", "audit", "matrix")  # each may have a table of its own
_NOT_WITH_A_SUITE = ("contracts", "corpus", "context", "set", "role", "ref", "openapi", "url")
_ALIASES = {"targets": "target", "contract": "contracts", "headers": "header", "refs": "ref"}


def configured(command: str, keywords: Mapping[str, Any]) -> Config:
    """From the keywords of a call, over the file that `settings` names, or the nearest if True."""
    given = {name: value for name, value in keywords.items() if value is not None}
    settings, is_refused = given.pop("settings", None), given.pop("no_settings", False)
    if settings and not is_refused:
        given = with_settings(command, given, settings is True or Path(settings))
    return configure(command, given)


def with_settings(
    command: str,
    given: Mapping[str, Any],
    file: Path | bool,
    *,
    start: Path = Path(),
    table: Mapping[str, Any] | None = None,
    defaults: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """The keywords of a command: those `given`, over `table`, over the settings, over `defaults`.

    `file` is True for the nearest one from `start`, and False for none. The usual waivers file
    lies beside it.
    """
    start = _near(start)
    found = _search(start) if file is True else None if file is False else (file, _named(file))
    home = _near(found[0].parent) if found else start
    layers = [(home, found[1])] if found else []
    if table:
        layers.append((start, _checked(table, "the settings of the suite")))
    stored: dict[str, Any] = {}
    target_home = Path()
    for folder, layer in layers:
        own = _for_command(layer, command)
        stored |= {name: _placed(name, value, folder) for name, value in own.items()}
        target_home = folder if "target" in own else target_home
    keywords = {**(defaults or {}), **_still_meant(stored, given, command), **given}
    if "target" in stored and "target" not in given and target_home != Path():
        keywords.setdefault("target_dir", str(target_home))
    if "waivers" in options_of(command) and ("waive" in keywords or (home / WAIVERS_FILE).exists()):
        keywords.setdefault("waivers", home / WAIVERS_FILE)
    return keywords


def _for_command(table: Mapping[str, Any], command: str) -> dict[str, Any]:
    """The keys that a command has, as keywords. Its own table wins."""
    names = [*options_of(command), *LIMITS]
    names += ["contracts"] if command in ("run", "replay", "fuzz") else []
    known = {name.replace("_", "-"): name for name in names}
    own = table.get(command, {})
    for key in sorted(own.keys() - known.keys()):
        raise InputError(f"the settings give {key} to {command}, which has none")
    shared = table if command in _CHECKING else _beyond_runs(table)
    inherited = table.get("diff", {}) if command == "history" else {}
    return {known[k]: value for k, value in {**shared, **inherited, **own}.items() if k in known}


def _beyond_runs(table: Mapping[str, Any]) -> dict[str, Any]:
    """What narrows a run, such as `exclude`, must not narrow a comparison or an audit as well."""
    of_runs = {name.replace("_", "-") for command in _CHECKING for name in options_of(command)}
    shared = {key: value for key, value in table.get("run", {}).items() if key == "waivers"}
    of_runs -= {"waivers", "role"}
    return {key: value for key, value in table.items() if key not in of_runs} | shared


def _still_meant(stored: dict[str, Any], given: Mapping[str, Any], command: str) -> dict[str, Any]:
    """Less the settings that were written for another call than this one."""
    contracts = stored.get("contracts", "")
    is_moot = {
        "target_dir": "target" in given,
        "require": "only" in given,  # a few chosen cases cannot meet it
        "contracts": "openapi" in given
        or (command == "fuzz" and isinstance(contracts, list) and len(contracts) > 1),
    }
    if "suite" in given or ("suite" in stored and given.keys().isdisjoint(_NOT_WITH_A_SUITE)):
        is_moot |= dict.fromkeys(_NOT_WITH_A_SUITE, True)
    else:
        is_moot["suite"] = True
    return {name: value for name, value in stored.items() if not is_moot.get(name)}


def _search(start: Path) -> tuple[Path, dict[str, Any]] | None:
    """Upwards, to the root of the repository."""
    start = start.resolve()
    for folder in (start, *start.parents):
        paths = [folder / name for name in (OWN_FILE, PROJECT_FILE)]
        tables = [(path, read_settings(_near(path))) for path in paths if _may_hold_settings(path)]
        found = [(path, table) for path, table in tables if table is not None]
        if len(found) > 1:
            raise InputError(f"both {paths[0]} and {paths[1]} have settings; keep them in one")
        if found or os.path.exists(folder / ".git"):
            return next(iter(found), None)
    return None


def _may_hold_settings(path: Path) -> bool:
    """Whatever else is wrong with a project's file is not ours to complain of."""
    with suppress(OSError):
        if path.name == OWN_FILE:
            return path.exists()
        return b"conformance" in path.read_bytes().replace(b"\0", b"")
    return False


def _named(path: Path) -> dict[str, Any]:
    if (table := read_settings(path)) is None:
        raise InputError(f"{path} has no [tool.conformance]")
    return table


def read_settings(path: Path) -> dict[str, Any] | None:
    """None for a pyproject.toml that has none."""
    from conformance.schema.tables import read_toml

    table = read_toml(path)
    tools = table.get("tool")
    if isinstance(tools, dict) and "conformance" in tools:
        return _checked(tools["conformance"], f"{path}: tool.conformance")
    return None if path.name == PROJECT_FILE else _checked(table, str(path))


def _checked(table: Any, where: str) -> dict[str, Any]:
    from conformance.schema.tables import as_json, check_table

    table = _spelt_as_flags(as_json(table), where)
    check_table(table, "settings.schema.json", where)
    return dict(table)


def _spelt_as_flags(table: Any, where: str) -> Any:
    if not isinstance(table, dict):
        return table
    spelt = {}
    for written, value in table.items():
        key = _ALIASES.get(written, written.replace("_", "-"))
        if key in spelt:
            raise InputError(f"{where}: {key} is set twice, once as {written}")
        spelt[key] = _spelt_as_flags(value, where) if key in COMMANDS else value
    return spelt


def _placed(name: str, value: Any, folder: Path) -> Any:
    """The value with its paths as seen from the working folder."""
    if isinstance(value, list):
        return [_placed(name, each, folder) for each in value]
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    is_path = name in OPTIONS and OPTIONS[name].flag.is_path
    if is_path or (name == "openapi" and "://" not in value and "${" not in value):
        return _path(value, folder)
    if name == "python" and "/" in value:
        return str(Path(_path(value, folder)).absolute())
    if name == "contracts":
        from conformance.contracts.load import BUILT_IN

        location, mark, entry = value.partition("#")
        return value if location in BUILT_IN else _path(location, folder) + mark + entry
    if name == "ref":
        return {uri: _path(file, folder) for uri, file in value.items()}
    if name == "target" and value.startswith("unix:") and not value.startswith("unix:@"):
        return "unix:" + _path(value.removeprefix("unix:"), folder)
    if name == "token_command" and value.startswith(("./", "../")):
        return f"{shlex.quote(str(folder))}/{value}"
    return value


def _path(text: str, folder: Path) -> str:
    return str(folder / os.path.expanduser(text))


def _near(path: Path) -> Path:
    """Relative, so that reports and commands are alike in every checkout."""
    return Path(os.path.relpath(path))
