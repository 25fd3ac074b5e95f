"""junit.xml: a suite for each target and contract, and a test case for each invariant."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from conformance.errors import ExitStatus
from conformance.reports import disagreements, wording
from conformance.reports.text import brief, brief_lines
from conformance.results import Result, Run, Status

_SKIPPED = (Status.NOT_APPLICABLE, Status.NOT_CHECKED)
_COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def render(run: Run) -> str:
    root = Element("testsuites", name="conformance")
    suites: dict[tuple[str, str, str], Element] = {}
    for result in run.results:
        key = (result.target, result.contract, result.entry)
        if key not in suites:
            name = f"{wording.contract_name(result)} on {brief(result.target)}"
            suites[key] = SubElement(root, "testsuite", name=name)
            properties = SubElement(suites[key], "properties")
            SubElement(properties, "property", name="seed", value=str(run.seed))
        _add_case(suites[key], result)
    if run.disagreements:  # a suite with no test case, as they neither pass nor fail
        suite = SubElement(root, "testsuite", name=disagreements.TITLE)
        SubElement(suite, "system-out").text = "\n\n".join(
            "\n  ".join((disagreements.headline(each), *disagreements.explanation(each, 2_000)))
            for each in run.disagreements
        )
    if run.problems or not run.complete or _looks_green_without_verdict(root, run):
        _add_run_error(root, run)
    if run.stale_waivers:
        _add_stale_waivers(root, run)
    for element in (root, *root):
        for attribute, tag in _COUNTS.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _add_case(suite: Element, result: Result) -> None:
    case = SubElement(
        suite, "testcase", classname=suite.attrib["name"], name=result.invariant.value
    )
    shortfall = wording.shortfall(result)
    if result.status is Status.FAIL:
        # Many readers show only the first failure of a test case, so one holds every finding.
        new = (brief(finding.message) for finding in result.findings if not finding.waiver)
        failure = SubElement(
            case, "failure", message="; ".join(new) or shortfall, type=result.invariant.value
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
