"""The README of a published suite, for an implementer who has nothing else of ours."""

from pathlib import Path
from string import Template

from conformance.document.values import Json
from conformance.reports.markdown import code_span, linked, prose, table
from conformance.reports.text import brief, counted

_HERE = Path(__file__).parent


def readme(index: Json) -> str:
    rows = [
        [
            linked(each["id"], each["url"]),
            each["level"].upper(),
            prose(brief(each["source"], 2_000)),
        ]
        for each in index["requirements"]
    ]
    return Template((_HERE / "README.md.template").read_text("utf-8")).substitute(
        title=prose(brief(f"{index['contract']} {index['version'] or ''}")),
        count=counted(index["vectors"], "vector"),
        schema=code_span(brief(index["schema"])),
        requirements=table(["Id", "Level", "Requirement"], rows),
        node=(_HERE / "runners" / "runner.cjs").read_text("utf-8"),
        go=(_HERE / "runners" / "runner.go").read_text("utf-8"),
    )
