"""Settings files. Each key is the default of the flag of that name."""

import os
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from conformance.cli.options import stacked
from conformance.cli.preparing import Preparation, preparation
from conformance.errors import InputError

OWN_FILE, PROJECT_FILE = "conformance.toml", "pyproject.toml"
COMMANDS = ("run", "replay", "fuzz", "merge")  # each may have a table of its own

_PATHS = ("corpus", "report-dir", "context", "waivers", "target-dir", "cacert", "cert", "key")
_ALIASES = {"targets": "target", "contract": "contracts", "headers": "header", "refs": "ref"}
_HOME, _TARGET_HOME, _CHOSEN = (f"conformance.{name}" for name in ("home", "target-home", "file"))


def _choose(context: click.Context, option: click.Parameter, value: Any) -> None:
    """Called for both flags. The second call has the two values."""
    chosen = context.meta.setdefault(_CHOSEN, {})
    chosen[option.name] = value
    if len(chosen) == 2 and not context.resilient_parsing:
        _apply(context, **chosen)


settings_options = stacked(
    click.option(
        "--settings",
        type=click.Path(path_type=Path),
        metavar="FILE",
        is_eager=True,
        expose_value=False,
        callback=_choose,
        help=f"Defaults for the flags (the nearest {OWN_FILE}, or {PROJECT_FILE}).",
    ),
    click.option(
        "--no-settings",
        is_flag=True,
        is_eager=True,
        expose_value=False,
        callback=_choose,
        help="Read no settings file.",
    ),
)


def home() -> Path:
    """The folder of the settings file, or else the working one."""
    folder: Path = click.get_current_context().meta[_HOME]
    return folder


def reconciled(given: dict[str, Any]) -> dict[str, Any]:
    """The values of the flags, where one from the command line bears on one from the file."""
    context = click.get_current_context()

    def is_from_file(name: str) -> bool:
        return context.get_parameter_source(name) is ParameterSource.DEFAULT_MAP

    given = dict(given)
    if is_from_file("targets") and not given["target_dir"]:
        folder = context.meta[_TARGET_HOME]
        given["target_dir"] = None if folder == Path() else str(folder)
    elif is_from_file("target_dir") and given["targets"] and not is_from_file("targets"):
        given["target_dir"] = None
    if is_from_file("require") and given["only"] and not is_from_file("only"):
        given["require"] = ()  # a few chosen cases cannot meet it
    return given


def _apply(context: click.Context, settings: Path | None, no_settings: bool) -> None:
    how = preparation() or Preparation()
    start = _near(how.folder)
    found = None if no_settings else (settings, _read(settings)) if settings else _search(start)
    if found and found[1] is None:
        raise InputError(f"{settings} has no [tool.conformance]")
    layers = [(_near(found[0].parent), found[1])] if found else []
    context.meta[_HOME] = layers[0][0] if layers else start
    if how.table:
        layers.append((start, _checked(how.table, "the settings of the suite")))
    values: dict[str, Any] = dict(how.defaults)
    for folder, table in layers:
        assert table is not None
        special = table.get(str(context.info_name), {})
        for key in sorted(special.keys() - set(map(key_of, context.command.params))):
            raise InputError(f"the settings give {key} to {context.info_name}, which has none")
        own = table | special
        values |= {key: _placed(key, value, folder) for key, value in own.items()}
        if "target" in own:
            context.meta[_TARGET_HOME] = folder
    context.default_map = {
        str(option.name): _for_option(option, values[key])
        for option in context.command.params
        if (key := key_of(option)) in values
    }


def key_of(option: click.Parameter) -> str:
    return "contracts" if option.name in ("spec", "specs") else option.opts[0].removeprefix("--")


def _for_option(option: click.Parameter, value: Any) -> Any:
    values = [str(each) for each in (value if isinstance(value, list) else [value])]
    if option.multiple or option.nargs == -1:
        return values
    return values[0] if len(values) == 1 else None  # `fuzz` takes one contract


def _search(start: Path) -> tuple[Path, dict[str, Any]] | None:
    """Upwards, to the root of the repository."""
    start = start.resolve()
    for folder in (start, *start.parents):
        paths = [folder / name for name in (OWN_FILE, PROJECT_FILE)]
        tables = [(path, _read(_near(path))) for path in paths if _may_hold_settings(path)]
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


def _read(path: Path) -> dict[str, Any] | None:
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


def _placed(key: str, value: Any, folder: Path) -> Any:
    """The value with its paths as seen from the working folder."""
    if isinstance(value, list):
        return [_placed(key, each, folder) for each in value]
    if key in _PATHS or (key == "openapi" and "://" not in value and "${" not in value):
        return _path(value, folder)
    if key == "python" and "/" in value:
        return str(Path(_path(value, folder)).absolute())
    if key == "contracts":
        from conformance.contracts.load import BUILT_IN

        name, mark, entry = value.partition("#")
        return value if name in BUILT_IN else _path(name, folder) + mark + entry
    if key == "ref":
        return [f"{uri}={_path(file, folder)}" for uri, file in value.items()]
    if key == "target" and value.startswith("unix:") and not value.startswith("unix:@"):
        return "unix:" + _path(value.removeprefix("unix:"), folder)
    if key == "token-command" and value.startswith(("./", "../")):
        return f"{shlex.quote(str(folder))}/{value}"
    return value


def _path(text: str, folder: Path) -> str:
    return str(folder / os.path.expanduser(text))


def _near(path: Path) -> Path:
    """Relative, so that reports and commands are alike in every checkout."""
    return Path(os.path.relpath(path))
