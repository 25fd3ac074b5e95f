"""The last resort for an accepted document: its check is made, but is too lax in some way.

That predicts no more than the failures of this one check.
"""

from collections.abc import Hashable, Iterator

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
from conformance.triage.answers import Answer, RightAnswers, Wrong
from conformance.triage.faults import CLOSING, content, roots_of
from conformance.triage.group import grouped, root
from conformance.triage.hypotheses import edits, readings
from conformance.triage.hypotheses.cover import LAX, MEMBER, SETTING, Hypothesis, cause
from conformance.triage.hypotheses.skipped import ANY_STRING, are_nearly_all

DEFAULTED = cause(
    "required-member-defaulted",
    "A default does not stand in for a required member. Give the model's field none.",
    "a required member with a constant or a default is not required",
    mistakes.MISSING.name,
)
_AMONG_OTHERS = cause(
    "check-skipped",
    "The same fault is refused in a plain document. Look for a path that skips the check.",
    "an invalid value is accepted in a larger document",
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
    *(mistakes.BOUND, mistakes.SIZE, mistakes.MAGNITUDE, of_strings.MIN_LENGTH),
    *(of_strings.MAX_LENGTH, of_strings.MULTILINE, of_strings.PATTERN),
)


def checks(
    answers: list[Wrong], narrow: list[Hypothesis], nulls: list[Wrong], right: RightAnswers
) -> Iterator[Hypothesis]:
    """For those of `answers` that no `narrow` hypothesis predicts. It may then take theirs too."""
    explained = {answer: each.diagnosis.code for each in narrow[::-1] for answer in each.answers}
    for alike in by_key(answers, _check):
        left = [each for each in alike if each not in explained]
        if not left:
            continue
        fault, is_open = left[0].faults[0], are_nearly_all(left, right)
        roots = sorted({key for each in left for key in roots_of(each.faults[0])})
        if fault.keyword == "required":
            yield _not_required(alike, [*roots, root(fault.keyword, content([fault.node]))], nulls)
            continue
        # A final newline stays a mistake of its own, unless other blanks get in as well.
        others = [each for each in alike if explained.get(each) != readings.NEWLINE.code]
        texts = [text for each in others if isinstance(text := each.faults[0].value, str)]
        if not is_open and all(text == text.strip() and "\n" not in text for text in texts):
            alike = others
        # To leave out a keyword with subschemas would predict far more than it is seen to let in.
        has_parts = fault.keyword in (*ONE_SCHEMA, *SCHEMA_LISTS)
        edit = () if has_parts else edits.without(fault.node, fault.keyword)
        yield Hypothesis(ANY_STRING if is_open else _by_probes(left), roots, alike, LAX, edit)


def settings(answers: list[Wrong]) -> Iterator[Hypothesis]:
    """For faults that get in only in a special setting, or in that of a random document."""
    strays = [each for each in answers if each.case.mistake not in OF_A_SETTING]
    aimed = [each for each in answers if each.case.mistake in OF_A_SETTING]
    for alike in by_key(aimed, lambda each: (_check(each), each.case.mistake)):
        fault, probe = alike[0].faults[0], alike[0].case.mistake
        diagnosis = _of_names(alike) or accepted(probe, fault.keyword)
        found = Hypothesis(diagnosis, roots_of(fault), alike, SETTING)
        found.also_predicts(strays if probe in _OF_A_POSITION else ())
        yield found
    if strays:
        yield Hypothesis(_AMONG_OTHERS, [root(_AMONG_OTHERS.name)], strays, SETTING + 1)


def has_default(answer: Answer) -> bool:
    """Does it lack a required member that has a default or only one value?"""
    fault = answer.faults[0]
    holders = conjuncts([fault.node]) if fault.keyword == "required" else []
    members = conjuncts(filter(None, (each.properties.get(fault.names[0]) for each in holders)))
    written = (node for node in members if isinstance(node.source, dict))
    return any(n.const or len(n.enum or ()) == 1 or "default" in n.source for n in written)


def _check(answer: Wrong) -> Hashable:
    """The members that one object does not require are one."""
    return answer.faults[0].node, answer.faults[0].keyword, has_default(answer)


def _not_required(found: list[Wrong], roots: list[str], nulls: list[Wrong]) -> Hypothesis:
    names = list(dict.fromkeys(each.faults[0].names[0] for each in found))
    edit = [*edits.without(found[0].faults[0].node, "required", names)]
    if has_default(found[0]):
        return Hypothesis(DEFAULTED, roots, found, MEMBER, edit)
    listed = first_few(list(map(excerpt, names)), 3)
    subject = f"the members {listed} are" if names[1:] else f"the member {listed} is"
    hint = "`required` lists it. Refuse a document that lacks it, and give the field no default."
    diagnosis = cause(
        "required-not-enforced", hint, f"{subject} not required", mistakes.MISSING.name
    )
    # A field that is optional by mistake takes null as well as absence.
    members = {(*each.faults[0].steps, *each.faults[0].names) for each in found}
    nulls = [each for each in nulls if each.faults[0].steps in members]
    edit += (part for each in nulls for part in edits.widened(each.faults[0].node, ["null"]))
    return Hypothesis(diagnosis, roots, found + nulls, MEMBER, edit)


def _by_probes(found: list[Wrong]) -> Diagnosis:
    """Named after its probes only if they agree, and else after its keyword."""
    keyword, probes = found[0].faults[0].keyword, {each.case.mistake for each in found}
    if probes == {of_strings.EMPTY} and keyword in ("pattern", "enum", "const"):
        return readings.EMPTY
    if keyword in CLOSING and mistakes.EXTRA in probes:
        return _of_names(found) or accepted(mistakes.EXTRA, keyword)
    telling = [a.failure for a in found if a.case.keyword == keyword and keyword != "false"]
    if len({each.failure.diagnosis.code for each in found}) > 1:
        telling = [each for each in telling if each.diagnosis.code == code_of_keyword(keyword)]
    if not (telling := [each for each in telling if each.case.mistake not in _OF_AN_EDGE]):
        return edits.unenforced(keyword, in_full=False)
    diagnosis = grouped(telling).diagnosis
    return readings.MISCOUNTED if diagnosis.code == readings.MISCOUNTED.code else diagnosis


def _of_names(found: list[Wrong]) -> Diagnosis | None:
    """A pattern for names may be misread as one for values is."""
    cases = [each.case for each in found if not each.case.is_random]
    probes = {case.mistake for case in cases}
    names = [name for case in cases for name in names_in(case.pointer)[-1:]]
    if not (names and probes <= {mistakes.NAME, mistakes.EXTRA}):
        return None
    if all(name.endswith("\n") for name in names):
        return cause(*readings.NEWLINE[1:3], "a trailing newline in a member name is accepted")
    alike = set(map(readings.of_matched_name, names))
    return alike.pop() if mistakes.NAME in probes and len(alike) == 1 else None
