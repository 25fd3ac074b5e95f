"""The last resort for an accepted document: its check is made, but is too lax in some way.

That predicts no more than the failures of this one check.
"""

from collections.abc import Hashable, Iterator

from msgspec.structs import replace

from conformance.clusters import by_key
from conformance.document.pointer import names_in
from conformance.document.write import excerpt
from conformance.generate import mistakes
from conformance.generate.strings import mistakes as of_strings
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.probed import accepted, code_of_keyword
from conformance.phrases import first_few
from conformance.schema.keywords import ONE_SCHEMA, SCHEMA_LISTS
from conformance.schema.node import conjuncts
from conformance.triage.answers import RightAnswers, Wrong
from conformance.triage.faults import Fault, content
from conformance.triage.group import grouped, root
from conformance.triage.hypotheses import edits, readings
from conformance.triage.hypotheses.cover import Hypothesis, as_they_are
from conformance.triage.hypotheses.skipped import ANY_STRING, CLOSING, roots_of

DEFAULTED = Diagnosis(
    mistakes.MISSING.name,
    "a required member with a constant or a default is not required",
    "A default does not stand in for a required member. Give the model's field none.",
    code="required-member-defaulted",
)
_AMONG_OTHERS = Diagnosis(
    "among-others",
    "an invalid value is accepted in a larger document",
    "The same fault is refused in a plain document. Look for a path that skips the check.",
    code="check-skipped",
)
# These probes put an ordinary fault in a special setting, which is to blame only if the plain
# fault is refused.
_OF_A_POSITION = (
    *(mistakes.LATER_ITEM, mistakes.LATER_ENTRY, mistakes.RECURSION),
    *(mistakes.IN_ONE_MODE, mistakes.MISSING_BESIDE_OTHERS),
)
OF_A_SETTING = (mistakes.NAME, mistakes.NAME_CASE, mistakes.OTHER_BRANCH, *_OF_A_POSITION)
# These say less than the name of the keyword that they break.
_OF_AN_EDGE = (
    *(mistakes.BOUND, mistakes.SIZE, mistakes.MAGNITUDE),
    *(of_strings.MIN_LENGTH, of_strings.MAX_LENGTH),
)
# Whatever else is wrong with a pattern, these tend to get in too.
_INDISTINCT = (
    *(of_strings.START_ANCHOR, of_strings.END_ANCHOR),
    *(of_strings.MULTILINE, of_strings.PATTERN),
)
_OF_SUBSCHEMAS = (*ONE_SCHEMA, *SCHEMA_LISTS)
_MEMBERS_NAMED = 3


def lax_checks(
    answers: list[Wrong], narrow: list[Hypothesis], right: RightAnswers
) -> Iterator[Hypothesis]:
    """For those of `answers` that no `narrow` hypothesis predicts. It may then take theirs too."""
    explained = {answer for each in narrow for answer in each.predicted}
    newline = [each for each in narrow if each.diagnosis is readings.NEWLINE.diagnosis]
    by_newline = {answer for each in newline for answer in each.predicted}
    for alike in by_key(answers, _check):
        if left := [each for each in alike if each not in explained]:
            if not any(map(_has_blank_edge, left)) and not _are_nearly_all(left, right):
                alike = [each for each in alike if each not in by_newline]
            yield _of_check(left, alike, right)


def settings(answers: list[Wrong]) -> Iterator[Hypothesis]:
    """For faults that get in only in a special setting, or in that of a random document."""
    strays = [each for each in answers if each.case.mistake not in OF_A_SETTING]
    aimed = [each for each in answers if each.case.mistake in OF_A_SETTING]
    for alike in by_key(aimed, lambda each: (_check(each), each.case.mistake)):
        fault, probe = alike[0].faults[0], alike[0].case.mistake
        diagnosis = _of_names(alike) or accepted(probe, fault.keyword)
        found = Hypothesis(diagnosis, roots_of(fault), as_they_are(alike), 700)
        found.also_predicts(strays if probe in _OF_A_POSITION else ())
        yield found
    if strays:
        yield Hypothesis(_AMONG_OTHERS, [root(_AMONG_OTHERS.name)], as_they_are(strays), 800)


def has_default(fault: Fault) -> bool:
    """Is it the absence of a required member that has a default or only one value?"""
    members = (
        each.properties.get(fault.names[0])
        for each in conjuncts([fault.node] if fault.keyword == "required" else [])
    )
    return any(
        node.const or len(node.enum or ()) == 1 or "default" in node.source
        for node in conjuncts(filter(None, members))
        if isinstance(node.source, dict)
    )


def _check(answer: Wrong) -> Hashable:
    """The members that one object does not require are one."""
    fault = answer.faults[0]
    return fault.node, fault.keyword, has_default(fault)


def _has_blank_edge(answer: Wrong) -> bool:
    text = answer.faults[0].value
    return isinstance(text, str) and (text != text.strip() or "\n" in text)


def _are_nearly_all(found: list[Wrong], right: RightAnswers) -> bool:
    """Of the strings that break a pattern or a list. A few may be refused for something else."""
    fault, places = found[0].faults[0], {each.case.place for each in found}
    near = (each.case for each in right.refused_by(fault.node.location))
    refused = sum(case.keyword == fault.keyword and case.place in places for case in near)
    strings = sum(1 + a.failure.more for a in found if isinstance(a.faults[0].value, str))
    return fault.keyword in ("pattern", "enum", "const") and strings > max(5, 10 * refused)


def _of_check(plain: list[Wrong], alike: list[Wrong], right: RightAnswers) -> Hypothesis:
    fault = plain[0].faults[0]
    roots = sorted({key for each in plain for key in roots_of(each.faults[0])})
    names = list(dict.fromkeys(name for each in plain for name in each.faults[0].names))
    # To leave out a keyword with subschemas would predict far more than it is seen to let in.
    edit = (
        () if fault.keyword in _OF_SUBSCHEMAS else edits.without(fault.node, fault.keyword, names)
    )
    if fault.keyword == "required":
        diagnosis = DEFAULTED if has_default(fault) else _not_required(names)
        roots.append(root(fault.keyword, content([fault.node])))
    else:
        diagnosis = ANY_STRING if _are_nearly_all(plain, right) else _by_probes(plain)
    found = Hypothesis(diagnosis, roots, as_they_are([*plain, *alike]), 600, edit=edit)
    if fault.keyword == "required":
        found.is_whole_keyword, found.width = True, 90
    return found


def _not_required(names: list[str]) -> Diagnosis:
    listed = first_few(list(map(excerpt, names)), _MEMBERS_NAMED)
    subject = f"the members {listed} are" if names[1:] else f"the member {listed} is"
    hint = "`required` lists it. Refuse a document that lacks it, and give the field no default."
    message = f"{subject} not required"
    return Diagnosis(mistakes.MISSING.name, message, hint, code="required-not-enforced")


def _by_probes(found: list[Wrong]) -> Diagnosis:
    """Named after its probes only if they agree, and else after its keyword."""
    keyword, probes = found[0].faults[0].keyword, {each.case.mistake for each in found}
    if probes == {of_strings.EMPTY} and keyword in ("pattern", "enum", "const"):
        return readings.EMPTY
    if keyword in CLOSING and mistakes.EXTRA in probes:
        return _of_names(found) or accepted(mistakes.EXTRA, keyword)
    failures = [each.failure for each in found]
    telling = [
        f for f in failures if f.case.keyword == keyword and f.case.mistake not in _OF_AN_EDGE
    ]
    if len({each.diagnosis.code for each in failures}) > 1:
        telling = [each for each in telling if each.diagnosis.code == code_of_keyword(keyword)]
    telling = [each for each in telling if each.case.mistake not in _INDISTINCT] or telling
    if not telling or keyword == "false":
        return edits.unenforced(keyword, in_full=False)
    diagnosis = grouped(telling).diagnosis
    return readings.MISCOUNTED if diagnosis.code == readings.MISCOUNTED.code else diagnosis


def _of_names(found: list[Wrong]) -> Diagnosis | None:
    """A pattern for names may be misread as one for values is."""
    cases = [each.case for each in found if not each.case.is_random]
    if not cases or any(case.mistake not in (mistakes.NAME, mistakes.EXTRA) for case in cases):
        return None
    names = [name for case in cases for name in names_in(case.pointer)[-1:]]
    if names and all(name.endswith("\n") for name in names):
        message = "a trailing newline in a member name is accepted"
        return replace(readings.NEWLINE.diagnosis, message=message)
    alike = set(map(readings.of_matched_name, names))
    is_of_pattern = any(case.mistake == mistakes.NAME for case in cases)
    return alike.pop() if is_of_pattern and len(alike) == 1 else None
