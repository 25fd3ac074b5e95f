"""Crashes and hangs, told apart by what the target says of them or else by what sets them off."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator

from msgspec.structs import replace

from conformance.clusters import by_key, linked
from conformance.codes import code_named
from conformance.errors import InputError
from conformance.generate.mistakes import PLAIN
from conformance.invariants.check import Failure, Symptom
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.probed import refused
from conformance.invariants.terms import Terms
from conformance.schema.verdict import Expect
from conformance.triage.evidence import Evidence
from conformance.triage.experiments import Experiments
from conformance.triage.group import Group, grouped, is_aimed, root, swept
from conformance.triage.localise.faults import faults_of
from conformance.triage.localise.features import Suspects
from conformance.triage.localise.inference import blames, guarded
from conformance.triage.localise.isolate import Isolator
from conformance.triage.localise.subschemas import roots_of

_PYTHON_FRAME = re.compile(r'File "([^"\n]{1,300})", line ([0-9]+)')
_OTHER_FRAME = re.compile(r"([\w-]{1,80}\.(?:[cm]?js|ts|go|java|kt|rs|rb|cs|php)):([0-9]+)")
_NAMED_ERROR = re.compile(r"\w(?:Error|Exception)\b")
_OUT_OF_STACK = re.compile("RecursionError|StackOverflow|call stack|stack overflow")
_QUOTED = re.compile(r"""\\"[^"\n]*\\"|'[^'\n]*'""")
_MARKUP = re.compile(r'<[^<>]*>|"\w+"\s*:')  # a document may have a member of such a name
_WORD = re.compile(r"(?<![\w-])[A-Za-z]{3,}(?![\w-])")
_NAME = re.compile(r'"(\w+)"\s*:')
_URL = re.compile(r"https?://\S+")
_STOCK = re.compile(
    "error|intern|server|servic|unexpect|unhandl|unknown|wrong|fail|fault|except|problem|sorry|oops"
    "|later|again|request|process|occur|happen|contact|unavail|gateway|upstream"
    "|could|unable|operation|complet|please|broke|crash|something|trouble|temporar|admin",
    re.IGNORECASE,
)
_SENTENCE = 4  # words
_ID_WORDS = 2
_MOST_KINDS = 4  # of near miss that crash alike; more show that refusing is what crashes


def localise_crashes(
    failures: list[Failure], evidence: Evidence, terms: Terms, experiments: Experiments | None
) -> list[Group]:
    suspects = Suspects(evidence.accepted, terms, None)
    parts: list[Group] = []
    for named in by_key(failures, lambda crash: crash.diagnosis.name):
        signatures = _signatures(named)
        kinds = by_key(zip(named, signatures, strict=True), lambda pair: pair[1])
        for signature, alike in ((kind[0][1], [crash for crash, _ in kind]) for kind in kinds):
            if _says_why(alike[0]) or (len(alike) > _MOST_KINDS and not evidence.accepted):
                parts.append(grouped(alike, roots=[root(signature)]))
                continue
            # A body that differs between crashes, or is particular, tells their cause.
            telling = [root(signature)] if kinds[1:] or _is_particular(alike[0]) else []
            valid = [each for each in alike if each.case.expect is Expect.ACCEPT]
            others = [each for each in alike if each.case.expect is not Expect.ACCEPT]
            groups = _of_valid(valid, suspects, terms, experiments)
            for part in _by_trigger(groups, others, suspects, terms, bool(evidence.refused)):
                part.roots = (*(root(signature, each) for each in part.roots), *telling)
                parts.append(part)
    return [_joined(alike, suspects) for alike in linked(parts, _ties)]


def _signatures(crashes: list[Failure]) -> list[Hashable]:
    """What the target said of each, without the parts that vary from one document to the next."""
    # A message may name a member, whether its own document has that or not.
    names = {name for crash in crashes for name in _NAME.findall(crash.case.text)}
    named = set(_WORD.findall(" ".join(names)))
    words = [[word for word in _words(crash) if word not in named] for crash in crashes]
    uses = Counter(word for each in words for word in set(each))
    # A word or two that no other crash has are an id. More are a message of their own.
    steady = [[word for word in each if uses[word] > 1] for each in words]
    steady = [a if len(b) - len(a) <= _ID_WORDS else b for a, b in zip(steady, words, strict=True)]
    return [
        (crash.diagnosis.name, *(_place_in_code(crash) or said))
        for crash, said in zip(crashes, steady, strict=True)
    ]


def _is_a_response(crash: Failure) -> bool:
    return crash.diagnosis.name.startswith("HTTP")


def _words(crash: Failure) -> list[str]:
    """Of a response. The end of a process's standard error may be about any earlier document."""
    if crash.symptom is Symptom.HUNG or not _is_a_response(crash):
        return []
    echoed = set(_WORD.findall(crash.case.text))
    said = _QUOTED.sub("", _MARKUP.sub(" ", crash.got))
    return [word for word in _WORD.findall(said) if word not in echoed]


def _is_particular(crash: Failure) -> bool:
    """Does its body hold a sentence with none of the words that stock answers are made of?"""
    body = _URL.sub("", crash.got.partition("\n")[2])
    words = _WORD.findall(_MARKUP.sub(" ", body)) if _is_a_response(crash) else []
    return len(words) >= _SENTENCE and not any(map(_STOCK.match, words))


def _place_in_code(crash: Failure) -> tuple[str, ...] | None:
    """A hang or a stack overflow is caught at any line."""
    if crash.symptom is Symptom.HUNG or _OUT_OF_STACK.search(crash.got):
        return ("",)
    return _innermost_frame(crash.got)


def _innermost_frame(trace: str) -> tuple[str, str] | None:
    frames = _PYTHON_FRAME.findall(trace)[-1:] or _OTHER_FRAME.findall(trace)[:1]
    return (frames[0][0].rpartition("/")[2], frames[0][1]) if frames else None


def _says_why(crash: Failure) -> bool:
    is_named = _NAMED_ERROR.search(crash.diagnosis.name) or _OUT_OF_STACK.search(crash.got)
    return bool(is_named or _innermost_frame(crash.got)) and crash.symptom is Symptom.CRASHED


def _by_trigger(
    groups: list[Group], others: list[Failure], suspects: Suspects, terms: Terms, ever_refuses: bool
) -> list[Group]:
    """A bare 500 does not say what went wrong, so each thing that sets one off is a cause.

    `groups` are those of valid documents, and `others` the crashes on the rest.
    """
    guilty = {f for g in groups for f in _shared_suspects(g, suspects)}

    def triggers(crash: Failure) -> Iterator[Hashable]:
        yield from (crash.case.mistake.name, *_edge(crash))
        for fault in faults_of(crash.case, terms.contract.schema.root)[1]:
            yield fault.node, fault.keyword

    kinds = linked(filter(is_aimed, others), triggers)
    if sum(any(map(_edge, kind)) for kind in kinds) > (_MOST_KINDS if ever_refuses else 1):
        kinds = [[each for kind in kinds for each in kind]]
    at_place = {place: group for group in groups for place in group.places}
    for kind in kinds:
        # A near miss may be coerced to a value that crashes in valid documents too, or hold one.
        if all(each.place in at_place and each.case.keyword == "type" for each in kind):
            at_place[kind[0].place].failures += kind
        elif guilty and all(_holds_any(each, guilty, suspects) for each in kind):
            groups[0].failures += (replace(each, place="") for each in kind)
        else:
            groups.append(grouped(kind, roots={each.case.mistake.name for each in kind}))
    for stray in (each for each in others if not is_aimed(each)):
        akin = (group for group in groups if stray.case.mistake.name in group.roots)
        if home := next(akin, groups[-1] if groups else None):
            home.failures.append(stray)
        else:
            groups.append(grouped([stray], roots=[stray.case.mistake.name]))
    return groups


def _of_valid(
    crashes: list[Failure], suspects: Suspects, terms: Terms, experiments: Experiments | None
) -> list[Group]:
    """They are traced as refusals are, but by no experiment that would cost a restart."""
    groups, rest = [], crashes
    if experiments and crashes and _is_a_response(crashes[0]):
        isolated, rest = Isolator(experiments, suspects).groups(crashes)
        for each in isolated:
            group = replace(each, invariant=crashes[0].invariant, diagnosis=crashes[0].diagnosis)
            groups.append(_rooted(group, [each.diagnosis], terms))
    for found in linked(blames(rest, suspects, None), lambda blame: blame.ties):
        blamed = (failure for blame in found for failure in blame.failures)
        group = grouped(replace(each, diagnosis=crashes[0].diagnosis) for each in blamed)
        group.failures.sort(key=lambda each: not (each.place or each.pointer))
        probes = [refused(each.case.mistake) for each in swept(group.failures) if each.place]
        groups.append(_rooted(group, probes, terms))
    return groups


def _rooted(group: Group, probes: list[Diagnosis], terms: Terms) -> Group:
    """Some probes, such as a large number, crash one parser wherever they stand."""
    is_general = bool(probes) and not any(code_named(each.code).is_local for each in probes)
    general = sorted({each.name for each in probes}) if is_general else []
    own = roots_of(group.failures, terms.contract.oracle, of_member=not is_general)
    return replace(group, roots=(*general, *own))


def _shared_suspects(group: Group, suspects: Suspects) -> set[Hashable]:
    held = [set(suspects.of(each.case)) for each in swept(group.failures)]
    return {each for each in set.intersection(*held) if not each.is_trait}


def _holds_any(crash: Failure, features: set[Hashable], suspects: Suspects) -> bool:
    try:
        return not features.isdisjoint(suspects.of(crash.case))
    except InputError:
        return False


def _edge(crash: Failure) -> list[Hashable]:
    case = crash.case
    is_near_miss = case.keyword and case.expect is Expect.REJECT and not case.is_random
    return [(crash.symptom, case.place, case.keyword)] if is_near_miss else []


def _ties(part: Group) -> Iterator[Hashable]:
    """One unguarded step raises one error at many places, or several errors at one."""
    yield from part.roots
    for crash in part.failures:
        yield from _edge(crash)


def _joined(parts: list[Group], suspects: Suspects) -> Group:
    chief = max(parts, key=lambda part: part.cases)
    shown, diagnosis = chief.failures[0], chief.diagnosis
    if not (_NAMED_ERROR.search(diagnosis.name) or shown.symptom is Symptom.HUNG):
        diagnosis = replace(diagnosis, message=f"{diagnosis.message}, on {_trigger(shown)}")
    rest = [each for part in parts if part is not chief for each in part.failures]
    roots = tuple(sorted({each for part in parts for each in part.roots}))
    group = Group(chief.invariant, diagnosis, chief.failures + rest, roots)
    return guarded(group, suspects) if shown.case.expect is Expect.ACCEPT else group


def _trigger(crash: Failure) -> str:
    is_own = crash.pointer == crash.case.pointer and is_aimed(crash)
    if is_own and crash.case.mistake != PLAIN:
        return crash.case.mistake.subject
    kind = "an invalid" if crash.case.expect is Expect.REJECT else "a valid"
    return f"{kind} value at {crash.pointer}" if crash.pointer else f"{kind} document"
