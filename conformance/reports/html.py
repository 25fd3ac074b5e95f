"""report.html: one page that needs no other file and no network."""

import base64
import hashlib
import math
from datetime import UTC, datetime
from pathlib import Path
from types import CodeType

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket, BytecodeCache
from markupsafe import Markup, escape

from conformance.document.write import write
from conformance.reports import disagreements, wording
from conformance.reports.contrast import Pieces, contrasted
from conformance.reports.excerpt import Excerpt, condensed, described, excerpt
from conformance.reports.links import Links
from conformance.reports.overview import Overview, grouped
from conformance.reports.requirements import Table
from conformance.reports.text import (
    UNUSUAL,
    brief,
    code_point,
    code_spans,
    counted,
    inert,
    is_visible,
    shortened,
    web_address,
)
from conformance.reports.tree import tree_of
from conformance.results import PROMISES, Cause, Finding, Run, Status, Witness

_PAGE = Path(__file__).with_name("page")
_LONGEST_PART = 3_000
_LEGEND = {
    **PROMISES,
    "partial": "What was checked holds, but not all of it could be checked.",
    "not-checked": "None of it could be checked, so it has neither passed nor failed.",
    "waived": "It fails only in ways that the waivers file lists as known.",
    "error": "There is no verdict, for the reason that is given below.",
}


class _Compiled(BytecodeCache):
    """To compile the templates takes longer than to render them, and a program may run often."""

    def __init__(self) -> None:
        self._codes: dict[str, CodeType | None] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._codes.get(bucket.checksum)

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._codes[bucket.checksum] = bucket.code


_COMPILED = _Compiled()


def render(run: Run) -> str:
    environment = Environment(
        loader=FileSystemLoader(_PAGE),
        bytecode_cache=_COMPILED,
        autoescape=True,
        undefined=StrictUndefined,
        optimized=False,  # most programs render each template once
        trim_blocks=True,
        lstrip_blocks=True,
    )
    overview = Overview(run)
    links = Links(overview)
    environment.filters |= {
        "brief": brief,
        "shown": _shown,
        "prose": _prose,
        "counted": counted,
        "condensed": condensed,
        "json": write,
        "label": overview.labels.__getitem__,
        "contract": overview.name,
        "requirement": links.name,
        "web_address": web_address,
    }
    files = "style.css", "narrow.css", "script.js"
    style, narrow, script = ((_PAGE / name).read_text("utf-8") for name in files)
    numbered = list(enumerate(overview.causes, 1))
    faulted = _faulted_places(overview)
    return environment.get_template("page.html").render(
        run=run,
        overview=overview,
        wording=wording,
        disagreements=disagreements,
        written=datetime.now(UTC),
        sections=grouped(numbered, lambda each: _heading(each[1])),
        legend=_LEGEND,
        facets=_facets(overview, links),
        links=links,
        widths=_Widths(overview),
        answers=_answers,
        document=_document,
        glimpse=_glimpse,
        tree=lambda name, coverage: tree_of(coverage, faulted.get(name, ())),
        style=Markup(style),
        narrow=Markup(narrow),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _heading(cause: Cause) -> str:
    return "Known, and waived" if cause.waived else cause.harm.meaning


def _facets(overview: Overview, links: Links) -> dict[str, list[str]]:
    """What the causes can be filtered by, where the run has more than one."""
    causes = overview.causes
    rows = (row for table in overview.tables for row in table.rows)
    found = {
        "invariant": (str(at.invariant) for cause in causes for at in cause.where),
        "contract": (row.contract for row in overview.rows),
        "target": overview.labels.values(),
        "requirement": (
            links.name(row.about)
            for row in rows
            if {Status.FAIL, Status.WAIVED}
            & {c.status for c in row.cells.values() if c.level == "must"}
        ),
        "status": (str(wording.status_of(cause)) for cause in causes),
    }
    options = {name: list(dict.fromkeys(values)) for name, values in found.items()}
    return {name: values for name, values in options.items() if len(values) > 1}


class _Widths:
    """What each table needs for its columns, in rem. With less, its rows become blocks."""

    def __init__(self, overview: Overview) -> None:
        self.matrix = 16 + math.ceil(6.4 * len(overview.invariants))
        self.all = sorted({self.matrix, *map(self.of, overview.tables)})

    def of(self, table: Table) -> int:
        return 10 + math.ceil(8.5 * len(table.targets))


def _answers(finding: Finding) -> tuple[Markup, Markup, str]:
    """The right answer and the wrong one, marked where they differ; and the rest of the wrong."""
    if "\n" not in finding.got and (pair := contrasted(finding.expected, finding.got)):
        return _with_marks(pair[0]), _with_marks(pair[1]), ""
    got, _, detail = condensed(finding.got).partition("\n")
    return _shown(condensed(finding.expected), 2_000, lines=True), _shown(got, 2_000), detail


def _with_marks(pieces: Pieces) -> Markup:
    return Markup().join(
        Markup("<mark>{}</mark>").format(_shown(text, exact=True)) if differs else _shown(text, 600)
        for text, differs in pieces
    )


def _faulted_places(overview: Overview) -> dict[str, set[str]]:
    """For each entry point, by any target."""
    return {
        name: set(wording.places_of(finding for each in results for finding in each.findings))
        for name, results in grouped(overview.run.results, overview.name).items()
    }


def _document(finding: Finding | Witness) -> Excerpt:
    return excerpt(finding.text, finding.pointer, _LONGEST_PART, indent=True)


def _glimpse(finding: Finding) -> str:
    """One line by which to tell a cause from its neighbours."""
    return wording.offence(finding) if finding.pointer else inert(described(finding.text, 100))


def _shown(text: str, limit: int = 400, *, lines: bool = False, exact: bool = False) -> Markup:
    """Escaped text, with a badge for each invisible character. `exact` also flags look-alikes."""
    parts = UNUSUAL.split(shortened(text, limit))
    for index, part in enumerate(parts):
        if index % 2 == 0 or (lines and part == "\n"):
            parts[index] = escape(part)
        elif not is_visible(part):
            parts[index] = _badge(part)
        elif exact:
            parts[index] = part + _badge(part)
    return Markup("".join(map(str, parts)))


def _badge(character: str) -> str:
    return f'<span class="char">{code_point(character).strip("<>")}</span>'


def _prose(text: str) -> Markup:
    return Markup().join(
        Markup("<code>{}</code>").format(_shown(part, 1_000)) if code else _shown(part, 1_000)
        for part, code in code_spans(shortened(text, 1_000))
    )
