"""report.html: one page that needs no other file and no network."""

import base64
import hashlib
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from conformance.document.write import write
from conformance.reports import disagreements, overview, wording
from conformance.reports.excerpt import Excerpt, excerpt, laid_out
from conformance.reports.matrix import matrices_of
from conformance.reports.text import (
    UNUSUAL,
    brief,
    code_point,
    code_spans,
    counted,
    is_visible,
    shortened,
)
from conformance.reports.tree import tree_of
from conformance.results import Finding, Result, Run, Subject, Witness

_PAGE = Path(__file__).with_name("page")
_LONGEST_PART = 3_000


def render(run: Run) -> str:
    environment = Environment(
        loader=FileSystemLoader(_PAGE),
        autoescape=True,
        undefined=StrictUndefined,
        optimized=False,  # each template is rendered once
        trim_blocks=True,
        lstrip_blocks=True,
    )
    labels = overview.labels(run)
    environment.filters |= {
        "brief": brief,
        "shown": _shown,
        "prose": _prose,
        "counted": counted,
        "json": write,
        "label": lambda target: _shown(labels.get(target) or target, 120),
    }
    environment.tests["applicable"] = overview.applies
    style, script = ((_PAGE / name).read_text("utf-8") for name in ("style.css", "script.js"))
    anchors = {_key(result): f"result-{number}" for number, result in enumerate(run.results)}
    return environment.get_template("page.html").render(
        run=run,
        wording=wording,
        disagreements=disagreements,
        overview=overview,
        left_open=wording.left_open(run),
        entries=overview.grouped(run.subjects, wording.contract_name),
        matrices=matrices_of(run),
        with_findings=[result for result in run.results if result.findings],
        anchor=lambda result: anchors[_key(result)],
        document=_document,
        tree_of=tree_of,
        faulted_places=lambda subject: _faulted_places(run, subject),
        style=Markup(style),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _key(result: Result) -> tuple[str, ...]:
    return result.target, result.contract, result.entry, result.invariant


def _faulted_places(run: Run, subject: Subject) -> set[str]:
    """By any target."""
    own = (subject.contract, subject.entry)
    findings = (f for result in run.results if _key(result)[1:3] == own for f in result.findings)
    return {place for finding in findings for place in finding.places}


def _document(finding: Finding | Witness) -> Excerpt:
    return excerpt(laid_out(finding.text), finding.pointer, _LONGEST_PART)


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
