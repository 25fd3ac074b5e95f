"""The waivers file."""

import fcntl
import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from msgspec.structs import asdict, replace

from conformance.case import Invariant
from conformance.codes import CODES
from conformance.config.files import WAIVERS_FILE
from conformance.diff.codes import ChangeCode
from conformance.document.atomic import write_whole
from conformance.document.files import read_text
from conformance.document.values import Json
from conformance.engine.waivers.migration import migrated
from conformance.engine.waivers.waiver import ANY, Claim, Waiver, Waivers, is_glob, today
from conformance.errors import InputError
from conformance.invariants import added_checks
from conformance.phrases import suggestion
from conformance.reports.files import check_writable
from conformance.reports.text import brief
from conformance.schema.tables import as_json, check_table, read_toml

FORMAT = 1
_LISTS = ("mistakes", "places", "details", "cases", "changes")
_NARROWERS = ("code", "cases", "invariant", "symptom", "message", "mistakes", "places", "details")


def open_waivers(
    file: Path | None, reason: str | None, last_day: str | None, *, no_waivers: bool
) -> Waivers:
    """What `--waivers`, `--waive`, `--expires` and `--no-waivers` ask for."""
    expires = None
    if reason is not None and (no_waivers or not reason.strip()):
        raise InputError("--waive takes a reason, and does not go with --no-waivers")
    if last_day is not None:
        expires = read_day(last_day, "--expires")
        if reason is None or expires < today():
            raise InputError("--expires goes with --waive, and takes a day that has not passed")
    if no_waivers or not (file or reason):
        return Waivers()
    file = file or Path(WAIVERS_FILE)
    if reason is not None:
        real = file.resolve()
        check_writable(real.parent, real.name, what="the waivers", flag="--waivers")
    is_read = reason is None or file.exists()
    return Waivers(file, read_waivers(file) if is_read else (), reason, expires)


def read_waivers(path: Path) -> tuple[Waiver, ...]:
    table = as_json(read_toml(path))
    check_table(table, "waivers.schema.json", str(path))
    listed = enumerate(table.get("waiver", ()), 1)
    return tuple(_waiver(entry, number, f"{path}: waiver {number}") for number, entry in listed)


def _waiver(entry: dict[str, Json], number: int, where: str) -> Waiver:
    if entry.get("code") in set(ChangeCode) and "changes" not in entry:
        entry["changes"] = f"{entry.pop('code')}:*"
    if "changes" in entry and (others := entry.keys() & {*_NARROWERS, "target"}):
        raise InputError(f"{where} is for the changes of diff, so it takes no `{min(others)}`")
    if entry.keys().isdisjoint((*_NARROWERS, "changes")):
        raise InputError(
            f"{where} would waive everything; give it a `code`, `cases` or an `invariant`"
        )
    for key in _LISTS:
        value = entry.get(key, ())
        entry[key] = (value,) if isinstance(value, str) else tuple(value)
    if (named := entry.get("invariant")) and named not in set(Invariant):
        known = [*Invariant, *(check.invariant for check in added_checks())]
        if named not in known:
            raise InputError(f"{where}: there is no invariant {named!r}{suggestion(named, known)}")
    # Another package's invariant may bring codes of its own, so only a near miss is a slip.
    code = entry.get("code", ANY)
    if code not in CODES and not is_glob(code) and (near := get_close_matches(code, CODES, 1, 0.9)):
        raise InputError(f"{where}: no cause has the code {code!r}; did you mean {near[0]}?")
    if "expires" in entry:
        entry["expires"] = read_day(entry["expires"], f"{where}: expires")
    return migrated(Waiver(**entry, number=number))


def read_day(text: str, where: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise InputError(f"{where} takes a day as YYYY-MM-DD, not {text!r}") from None


def rewrite(path: Path, added: Sequence[tuple[str, Waiver]], dropped: Collection[Claim]) -> None:
    """Add waivers, each under a comment, and take patterns out. The user's own lines stay.

    Another run may have written since this one read the file, so it is read again under a lock.
    """
    path = path.resolve()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with _locked(path.parent):
            write_whole(path, _edited(path, added, dropped).encode(errors="replace"))
    except OSError as error:
        raise InputError(f"cannot write the waivers to {path}: {error.strerror}") from None


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Not the file, which each writer replaces."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _edited(path: Path, added: Sequence[tuple[str, Waiver]], dropped: Collection[Claim]) -> str:
    import tomlkit

    text = read_text(path).replace("\r\n", "\n") if path.exists() else f"format = {FORMAT}\n"
    present = [replace(each, number=0) for each in read_waivers(path)] if path.exists() else []
    stale = {(replace(waiver, number=0), pattern) for waiver, pattern in dropped}
    document = tomlkit.parse(text)
    tables: Any = document.setdefault("waiver", tomlkit.aot())
    for index, waiver in reversed(list(enumerate(present))):
        gone = [each for each in waiver.patterns if (waiver, each) in stale]
        if len(gone) == len(waiver.patterns):
            del tables[index], present[index]
        else:
            for pattern in gone:
                tables[index]["cases"].remove(pattern)
    for comment, waiver in (each for each in added if each[1] not in present):
        table = tomlkit.table().add(tomlkit.comment(brief(comment)))
        for name, value in asdict(replace(waiver, number=0)).items():
            if isinstance(value, tuple) and value:
                table[name] = tomlkit.item(list(value)).multiline(len(value) > 1)
            elif value:
                table[name] = value
        tables.append(table)
    return re.sub(r"(?m)^(format = \d+\n)(?=\[)", "\\1\n", tomlkit.dumps(document))
