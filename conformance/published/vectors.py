"""A vector: one line of a published suite, as `schemas/vector.schema.json` describes it."""

from msgspec.structs import asdict, replace

from conformance.case import Case, Invariant, Mistake
from conformance.contracts.contract import Contract
from conformance.corpus.entry import expected_fields
from conformance.document.canonical import NAMED_PROFILES, PROFILES
from conformance.document.parse import NotJsonError, inspect
from conformance.document.values import Json
from conformance.generate.labels import relabelled
from conformance.invariants.signed import Signed
from conformance.schema.verdict import Expect, Label

BY_FUNCTION = "contract"  # in place of a profile's name, where the contract has a form of its own
_OF_A_PLACE = ("pointer", "place", "keyword", "location", "found_as")
_UNEXPLAINED = Mistake("vector", "a document of the suite", "")


def vector_of(case: Case, contract: Contract) -> Json:
    """With the label that the contract gives its text today."""
    case = relabelled(contract, case, case.text)
    label = contract.oracle.label(case.text)
    rule = contract.rulebook.named(case.rule) if case.rule else None
    is_valid = case.expect is Expect.ACCEPT
    fields = expected_fields(contract, label.value if is_valid else None, case.context, is_valid)
    optional = {
        "requirement": rule and rule.id,
        "needs": rule and ["rules"],
        "latitude": list(case.latitude),
        "canonical": is_valid and _canonical_texts(label.value, contract),
        "fields" if is_valid else "refusal_fields": fields,
    }
    place = {name: value for name in _OF_A_PLACE if (value := getattr(case, name))}
    return {
        "id": case.id,
        "entry": contract.entry,
        "expect": str(Expect.REJECT if rule and rule.level == "must" else case.expect),
        "invariant": str(case.invariant),
        "reason": _reason(case, label, contract),
        "text": case.text,
        **({} if case.context is None else {"context": case.context}),
        **{name: value for name, value in optional.items() if value},
        "probe": asdict(case.mistake) | place,
    }


def respelt(vector: Json, kind: str, text: str) -> Json:
    """The same value in another text, which must get the same reply."""
    own = {"id": f"{vector['id']}-spelt-{kind}", "text": text, "same_as": vector["id"]}
    own["reason"] = "another spelling of a valid document"
    return {name: value for name, value in (vector | own).items() if name != "probe"}


def case_of(vector: Json, rule: str | None = None) -> Case:
    """`rule` is the name of the one that it breaks. Whether that binds depends on the target."""
    probe = vector.get("probe", {})
    return Case(
        id=vector["id"],
        text=vector["text"],
        expect=Expect.EITHER if rule else Expect(vector["expect"]),
        invariant=Invariant(vector["invariant"]),
        mistake=Mistake(probe["name"], probe["subject"], probe["hint"]) if probe else _UNEXPLAINED,
        entry=vector["entry"],
        context=vector.get("context"),
        rule=rule,
        latitude=tuple(vector.get("latitude", ())),
        **{name: probe[name] for name in _OF_A_PLACE if name in probe},
    )


def _canonical_texts(document: Json, contract: Contract) -> dict[str, str]:
    form = contract.canonical
    if form.function:
        forms = {BY_FUNCTION: form}
    elif form.profile:
        forms = {form.profile: form} if form.profile in NAMED_PROFILES else {}
    else:
        forms = {profile: replace(form, profile=profile) for profile in PROFILES}
    signed = {name: Signed(each, document) for name, each in forms.items()}
    return {name: s.text for name, s in signed.items() if s.is_judged and s.text is not None}


def _reason(case: Case, label: Label, contract: Contract) -> str:
    if case.expect is Expect.ACCEPT:
        return f"{case.mistake.subject}, which is valid"
    if case.expect is Expect.REJECT:
        return f"{case.mistake.subject}: {_violation(case, contract)}"
    if label.valid and (case.rule or not case.latitude):
        judgement = contract.rulebook.judge(label.value, case.context)
        for breach in (*judgement.broken, *judgement.open, *judgement.notes):
            source = contract.rulebook.named(breach.rule).source
            return f"{_at(breach.pointer, breach.message)}. The contract says: {source}"
    return f"{case.mistake.subject}, where implementations may differ: {', '.join(case.latitude)}"


def _violation(case: Case, contract: Contract) -> str:
    try:
        violations = contract.oracle.violations(inspect(case.text).value)
    except NotJsonError as error:
        return f"it is not JSON: {error.reason}"
    for violation in violations:
        if violation.keyword in ("anyOf", "oneOf") and case.keyword and case.location:
            return _at(case.pointer, f"it breaks `{case.keyword}` of {case.location}")
        return _at(violation.pointer, violation.message)
    return "it is invalid"


def _at(pointer: str, message: str) -> str:
    return f"at {pointer}, {message}" if pointer else message
