"""report.html: one page that needs no other file and no network."""

import base64
import hashlib
from datetime import UTC, datetime
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from conformance.document.write import write
from conformance.reports import disagreements, wording
from conformance.reports.excerpt import Excerpt, condensed, described, excerpt
from conformance.reports.overview import Overview, grouped
from conformance.reports.text import (
    UNUSUAL,
    brief,
    code_point,
    code_spans,
    counted,
    inert,
    is_visible,
    shortened,
)
from conformance.reports.tree import tree_of
from conformance.results import Cause, Finding, Occurrence, Result, Run, Witness

_PAGE = Path(__file__).with_name("page")
_LONGEST_PART = 3_000
_LEGEND = {
    "validation": "Valid documents are accepted, and invalid ones are refused.",
    "identifiers": "No prose gets in at an identifier, and each comes back unchanged.",
    "decimals": "A decimal is taken only as a string, and comes back as that very string.",
    "canonical": "Each value has one canonical text, which no other value has.",
    "versioning": "Documents of earlier versions are still accepted, and keep their bytes.",
    "rules": "The contract's promises that no schema keyword can express are kept.",
    "robustness": "No document crashes or hangs the target.",
    "transport": "A live service keeps to its protocol and to its description.",
    "state": "A live API serves what was written.",
    "interop": "What one target writes, another reads as the same value.",
    "partial": "What was checked holds, but not all of it could be checked.",
    "not-checked": "None of it could be checked, so it has neither passed nor failed.",
    "waived": "It fails only in ways that the waivers file lists as known.",
    "error": "There is no verdict, for the reason that is given below.",
}


def render(run: Run) -> str:
    environment = Environment(
        loader=FileSystemLoader(_PAGE),
        autoescape=True,
        undefined=StrictUndefined,
        optimized=False,  # each template is rendered once
        trim_blocks=True,
        lstrip_blocks=True,
    )
    overview = Overview(run)
    environment.filters |= {
        "brief": brief,
        "shown": _shown,
        "prose": _prose,
        "counted": counted,
        "condensed": condensed,
        "json": write,
        "label": overview.labels.__getitem__,
        "contract": overview.name,
    }
    style, script = ((_PAGE / name).read_text("utf-8") for name in ("style.css", "script.js"))
    numbered = list(enumerate(overview.causes, 1))
    anchors, faulted = _anchors(overview), _faulted_places(overview)
    return environment.get_template("page.html").render(
        run=run,
        overview=overview,
        wording=wording,
        disagreements=disagreements,
        written=datetime.now(UTC),
        sections=grouped(numbered, lambda each: _heading(each[1])),
        legend=_LEGEND,
        facets=_facets(overview),
        anchor=lambda result: anchors.get(_key(result.target, result)),
        document=_document,
        glimpse=_glimpse,
        tree=lambda name, coverage: tree_of(coverage, faulted.get(name, ())),
        style=Markup(style),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _heading(cause: Cause) -> str:
    return "Known, and waived" if cause.waived else cause.harm.meaning


def _facets(overview: Overview) -> dict[str, list[str]]:
    """What the causes can be filtered by, where that would leave any out."""
    causes = overview.causes
    found = {
        "invariant": (str(at.invariant) for cause in causes for at in cause.where),
        "contract": (overview.name(at) for cause in causes for at in cause.where),
        "target": (overview.labels[cause.target] for cause in causes),
        "status": (str(wording.status_of(cause)) for cause in causes),
    }
    options = {name: list(dict.fromkeys(values)) for name, values in found.items()}
    return {name: values for name, values in options.items() if len(values) > 1}


def _key(target: str, at: Result | Occurrence) -> tuple[str, ...]:
    return target, at.contract, at.entry, at.invariant


def _anchors(overview: Overview) -> dict[tuple[str, ...], str]:
    """Where each cell of the matrix leads: to its first cause, or else to what it left open."""
    anchors: dict[tuple[str, ...], str] = {}
    for number, cause in enumerate(overview.causes, 1):
        for at in cause.where:
            anchors.setdefault(_key(cause.target, at), f"cause-{number}")
    for number, gap in enumerate(overview.gaps, 1):
        for result in gap.results:
            anchors.setdefault(_key(result.target, result), f"gap-{number}")
    return anchors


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
