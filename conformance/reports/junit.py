"""junit.xml: the causes, then a suite for each target and contract with a test an invariant."""

from collections.abc import Iterable, Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from conformance.errors import ExitStatus
from conformance.reports import disagreements, requirements, wording
from conformance.reports.overview import Overview
from conformance.reports.text import brief, brief_lines, web_address
from conformance.results import Result, Run, Status

_SKIPPED = (Status.NOT_APPLICABLE, Status.NOT_CHECKED)
_COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def render(run: Run) -> str:
    root = Element("testsuites", name="conformance")
    overview = Overview(run)
    if run.changed or run.only or run.checks_references or run.gathered:
        lines = [": ".join(wording.verdict(run))]
        lines += [f"{wording.CHANGED}: {wording.changes(run)}"] if run.changed else []
        _add_text(root, "Verdict", lines)
    if overview.causes:
        _add_text(root, "Causes", [wording.order_of_harm(overview.causes), *_causes(overview)])
    suites: dict[tuple[str, str, str], Element] = {}
    for result in run.results:
        key = (result.target, result.contract, result.entry)
        if key not in suites:
            name = f"{wording.contract_name(result)} on {brief(result.target)}"
            suites[key] = SubElement(root, "testsuite", name=name)
            properties = SubElement(suites[key], "properties")
            SubElement(properties, "property", name="seed", value=str(run.seed))
            if run.tolerances:
                SubElement(properties, "property", name="tolerances", value=wording.tolerances(run))
        _add_case(suites[key], result)
    if overview.tables:
        _add_text(root, requirements.TITLE, _requirements(overview))
    if run.disagreements:
        _add_text(root, disagreements.TITLE, _disagreements(overview))
    if run.problems or not run.complete or _looks_green_without_verdict(root, run):
        _add_run_error(root, run)
    if run.stale_waivers:
        _add_stale_waivers(root, run)
    return as_text(root)


def as_text(root: Element) -> str:
    """A `testsuites` element as a file, with its counts filled in."""
    for element in (root, *root):
        for attribute, tag in _COUNTS.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    del root.attrib["skipped"]  # which the schemas of Jenkins and others allow only on a suite
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _add_text(root: Element, title: str, blocks: Iterable[str]) -> None:
    """A suite with no test case, so that nothing is counted twice."""
    SubElement(SubElement(root, "testsuite", name=title), "system-out").text = "\n\n".join(blocks)


def _causes(overview: Overview) -> Iterator[str]:
    for cause in overview.causes:
        status = wording.status_of(cause).upper()
        first = f"{status}  {cause.invariant}  {wording.headline(cause)}  [{brief(cause.code)}]"
        places = (f"{at.invariant} of {wording.contract_name(at)}" for at in cause.where)
        yield "\n  ".join((first, f"target: {overview.labels[cause.target]}", *places))


def _requirements(overview: Overview) -> Iterator[str]:
    for table in overview.tables:
        for target in table.targets:
            name = f"{brief(table.contract) or 'the API'} on {overview.labels[target]}"
            lines = (
                f"{row.status(target)}  {brief(row.about.id)}  {row.about.level.upper()}  "
                f"{brief(row.about.source)}  {web_address(row.about.url)}".rstrip()
                for row in table.rows
            )
            yield "\n  ".join((f"{name}: {table.total(target)}", *lines))
    yield from map(str, overview.unmet)


def _disagreements(overview: Overview) -> Iterator[str]:
    for each in overview.run.disagreements:
        lines = disagreements.explanation(each, overview.labels, 2_000)
        yield "\n  ".join((disagreements.headline(each), *lines))


def _add_case(suite: Element, result: Result) -> None:
    case = SubElement(suite, "testcase", classname=suite.attrib["name"], name=str(result.invariant))
    shortfall = wording.shortfall(result)
    if result.status is Status.FAIL:
        # Many readers show only the first failure of a test case, so one holds every finding.
        new = (brief(finding.message) for finding in result.findings if not finding.waiver)
        failure = SubElement(
            case, "failure", message="; ".join(new) or shortfall, type=str(result.invariant)
        )
        failure.text = wording.account(result)
    elif result.status is Status.ERROR or result.unanswered:
        SubElement(case, "error", message=shortfall)
    elif result.status is Status.WAIVED:
        skipped = SubElement(case, "skipped", message=f"waived: {wording.waivers(result)}")
        skipped.text = wording.account(result)
    elif result.status in _SKIPPED:
        SubElement(case, "skipped", message=f"{result.status}: {shortfall}".removesuffix(": "))
    elif shortfall:
        SubElement(case, "system-out").text = f"{result.status}: {shortfall}"


def _looks_green_without_verdict(root: Element, run: Run) -> bool:
    return run.exit_status is ExitStatus.NO_VERDICT and root.find(".//error") is None


def _add_stale_waivers(root: Element, run: Run) -> None:
    suite = SubElement(root, "testsuite", name="waivers")
    case = SubElement(suite, "testcase", classname="conformance", name="waivers")
    failure = SubElement(case, "failure", message="a waiver is no longer needed")
    failure.text = "\n".join(brief(each.message, 1_000) for each in run.stale_waivers)


def _add_run_error(root: Element, run: Run) -> None:
    suite = SubElement(root, "testsuite", name="conformance")
    case = SubElement(suite, "testcase", classname="conformance", name="run")
    error = SubElement(case, "error", message=wording.verdict(run).detail)
    error.text = "\n".join(line for problem in run.problems for line in brief_lines(problem))
