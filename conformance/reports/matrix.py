"""The reports of separate runs as one. They come from strangers, so they are data and no more."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from conformance.clusters import by_key
from conformance.errors import InputError
from conformance.reports import badges, formats
from conformance.reports.files import check_writable, write_together
from conformance.reports.json_report import read_report
from conformance.reports.overview import Overview
from conformance.reports.text import brief
from conformance.results import Remedy, Result, Run, Status, Subject

_REPORT = "report.json"
_NAME = re.compile("[A-Za-z][A-Za-z0-9_-]{0,63}")  # an invariant's is shown as our own words are


class _Part(NamedTuple):
    """One target of one run."""

    folder: Path
    run: Run
    subjects: list[Subject]
    results: list[Result]

    @property
    def identity(self) -> tuple[str, ...]:
        named = {(i.name, i.version) for s in self.subjects if (i := s.identity) and i.name}
        return named.pop() if len(named) == 1 else (self.results[0].target,)

    @property
    def entries(self) -> set[tuple[str, str]]:
        return {(each.contract, each.entry) for each in self.results}


def gather(folders: Sequence[Path], site: Path | None = None) -> Run:
    """`site` is where the matrix will go."""
    paths = {os.path.realpath(path): path for path in map(_report_in, folders)}
    if site and (own := paths.get(os.path.realpath(site / _REPORT))):
        raise InputError(f"the matrix would write over {own}; --report-dir names another place")
    runs = {path.parent if path.name == _REPORT else path: _read(path) for path in paths.values()}
    parts = [part for folder, run in runs.items() for part in _parts(folder, run)]
    _check_suites(parts)
    whole = Run(0, gathered=sum(run.gathered or 1 for run in runs.values()))
    for name, own_parts in _columns(parts).items():
        for part in own_parts:
            whole.subjects += _subjects(part, name)
            whole.results += (_result(each, part, name) for each in part.results)
    whole.results += _missing(whole.results)
    for folder, run in runs.items():
        whole.problems += (f"{folder}: {problem}" for problem in run.problems)
    return whole


def publish(run: Run, site: Path) -> None:
    files = badges.badges(Overview(run))
    check_writable(site, *formats())
    check_writable(site / badges.FOLDER, *files)
    reports = {name: render(run) for name, render in formats().items()}
    write_together(site, reports | {f"{badges.FOLDER}/{name}": files[name] for name in files})
    badges.remove_others(site / badges.FOLDER, files)


def _report_in(folder: Path) -> Path:
    return folder if os.path.isfile(folder) else folder / _REPORT


def _read(path: Path) -> Run:
    run = read_report(path)
    for result in run.results:
        if not _NAME.fullmatch(result.invariant):
            raise InputError(
                f"{path} is not a report: {brief(result.invariant, 80)} is no invariant"
            )
    return run


def _parts(folder: Path, run: Run) -> Iterator[_Part]:
    for results in by_key(run.results, lambda each: each.target):
        subjects = [each for each in run.subjects if each.target == results[0].target]
        yield _Part(folder, run, subjects, results)


def _check_suites(parts: list[_Part]) -> None:
    firsts: dict[str, tuple[Path, str | None]] = {}
    for part in parts:
        suites = {(each.contract, each.entry): each.suite for each in part.subjects}
        for contract, entry in sorted(part.entries):
            suite = suites.get((contract, entry))
            folder, first = firsts.setdefault(contract, (part.folder, suite))
            if suite != first:
                both = " and ".join(brief(each or "none", 80) for each in (first, suite))
                raise InputError(
                    f"{folder} and {part.folder} ran different suites of {brief(contract)}: {both}"
                )


def _columns(parts: list[_Part]) -> dict[str, list[_Part]]:
    """Runs of one implementation share a column, unless both are of one entry point.

    Strangers may all write `answers:answers.jsonl`, so what a target calls itself counts first.
    """
    columns: dict[str, list[_Part]] = {}
    for part in parts:
        joined = (
            name
            for name, own in columns.items()
            if own[0].identity == part.identity
            and all(part.entries.isdisjoint(each.entries) for each in own)
        )
        if (name := next(joined, None)) is None:
            name = part.results[0].target
            while name in columns:
                name += f" ({part.folder})"
        columns.setdefault(name, []).append(part)
    return columns


def _caveat(part: _Part) -> tuple[str, Remedy] | None:
    """Why its passes are not those of a whole, strict run."""
    if part.run.only or not part.run.complete or any(each.is_part for each in part.subjects):
        return "its run left out some of the cases", Remedy.RUN_WHOLE
    if part.run.tolerances:
        return f"its run tolerated {', '.join(part.run.tolerances)}", Remedy.RUN_STRICTLY
    return None


def _subjects(part: _Part, name: str) -> Iterator[Subject]:
    caveat = _caveat(part)
    for subject in part.subjects:
        rules = (
            replace(each, status=Status.PARTIAL, reason=caveat[0])
            if caveat and each.status is Status.PASS
            else each
            for each in subject.rules
        )
        named = tuple(replace(each, target=name) for each in rules)
        yield replace(subject, target=name, rules=named, coverage=None)


def _result(result: Result, part: _Part, name: str) -> Result:
    if result.findings:
        is_waived = all(each.waiver for each in result.findings)
        result = replace(result, status=Status.WAIVED if is_waived else Status.FAIL)
    elif result.status is Status.PASS and (caveat := _caveat(part)):
        result = replace(result, status=Status.PARTIAL, reason=caveat[0], remedies=caveat[1:])
    return replace(result, target=name)


def _missing(results: list[Result]) -> Iterator[Result]:
    """The entry points that other targets were run on."""
    for own in by_key(list(results), lambda each: each.contract):
        ran = {(each.target, each.entry) for each in own}
        applying = (each for each in own if each.status is not Status.NOT_APPLICABLE)
        places = list(dict.fromkeys((each.entry, each.invariant) for each in applying))
        for target in dict.fromkeys(each.target for each in own):
            left = "its run left out this entry point", 0, (Remedy.RUN_WHOLE,)
            yield from (
                Result(target, own[0].contract, entry, invariant, Status.NOT_CHECKED, 0, (), *left)
                for entry, invariant in places
                if (target, entry) not in ran
            )
