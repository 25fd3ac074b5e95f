"""What a wrong answer points to, going by its case alone. Triage may then know better."""

from msgspec.structs import replace

from conformance.case import Case, Mistake
from conformance.invariants.diagnoses import Diagnosis

_KEYWORDS = {
    "type-not-enforced": "type",
    "enum-not-enforced": "enum const",
    "range-not-enforced": "minimum maximum exclusiveMinimum exclusiveMaximum",
    "multiple-not-enforced": "multipleOf",
    "length-not-enforced": "minLength maxLength",
    "pattern-not-enforced": "pattern",
    "item-count-not-enforced": "minItems maxItems",
    "unique-items-not-enforced": "uniqueItems",
    "contains-not-enforced": "contains minContains maxContains",
    "required-not-enforced": "required",
    "member-count-not-enforced": "minProperties maxProperties",
    "property-names-not-enforced": "propertyNames",
    "unknown-member-accepted": "additionalProperties unevaluatedProperties",
    "dependency-not-enforced": "dependentRequired dependentSchemas dependencies",
    "union-not-enforced": "anyOf oneOf",
    "condition-not-enforced": "if then else",
    "not-not-enforced": "not",
    "forbidden-value-accepted": "false items additionalItems unevaluatedItems",
}
# By the name of the mistake that a case probes for. One that is not listed goes by its keyword.
_ACCEPTED = {
    "trailing-newline-accepted": "trailing-newline",
    "line-break-accepted": "line-break",
    "unicode-class-accepted": "unicode-class",
    "letter-case-accepted": "letter-case",
    "padding-accepted": "padding",
    "encoded-form-accepted": "decoded-escapes",
    "string-partly-checked": "partial-check",
    "length-miscounted": "length-unit",
    "coercion-accepted": "coercion",
    "null-accepted": "null",
    "fraction-accepted": "fraction",
    "member-of-another-branch-accepted": "member-of-another-branch",
    "member-name-case-accepted": "member-name-case",
    "later-item-unchecked": "later-item",
    "later-entry-unchecked": "later-entry",
    "deep-value-unchecked": "recursion",
    "check-skipped": "in-one-mode missing-beside-others",
    "malformed-json-accepted": "not-json not-json-number not-json-string",
    "non-finite-number-accepted": "not-a-json-number",
    "version-marker-accepted": "version-marker",
}
_REFUSED = {
    "earlier-version-refused": "earlier-version",
    "latest-version-refused": "added-since",
    "optional-member-required": "missing-member",
    "listed-value-refused": "listed-value",
    "null-refused": "null",
    "fraction-refused": "fraction",
    "unknown-member-refused": "extra-member member-of-another-branch member-name-case",
    "member-name-refused": "member-name fragile-names similar-names",
    "runtime-name-mishandled": "runtime-name",
    "empty-string-refused": "empty-string",
    "unusual-text-refused": "special-characters unicode-normalisation text-as-code",
    "format-variant-refused": "format timestamp-form timestamp-range wide-offset",
    "partial-match-refused": "unanchored-pattern",
    "length-miscounted": "length-unit",
    "long-string-refused": "unbounded-length",
    "long-array-refused": "many-items many-numbers",
    "large-map-refused": "many-entries",
    "deep-value-refused": "recursion",
    "large-number-refused": "magnitude",
    "exact-multiple-refused": "multiple",
    "whole-number-spelling-refused": "whole-number-spelling",
    "similar-items-refused": "repeated-item",
    "json-spelling-refused": "json-spelling",
    "member-order-refused": "member-order",
}


RUNTIME_NAME = Diagnosis(
    "runtime-name",
    "a member whose name the runtime uses, such as `__proto__`, is not treated as data",
    "Keep members in a `Map` or a dict, and look names up with `Object.hasOwn`: an ordinary "
    "object has some names already.",
    code="runtime-name-mishandled",
)


def _inverted(table: dict[str, str]) -> dict[str, str]:
    return {name: code for code, names in table.items() for name in names.split()}


_OF_KEYWORD, _OF_ACCEPTED, _OF_REFUSED = map(_inverted, (_KEYWORDS, _ACCEPTED, _REFUSED))


def code_of_keyword(keyword: str | None) -> str:
    return _OF_KEYWORD.get(keyword or "", "invalid-document-accepted")


def accepted(mistake: Mistake, keyword: str | None = None) -> Diagnosis:
    code = _OF_ACCEPTED.get(mistake.name) or code_of_keyword(keyword)
    return Diagnosis(mistake.name, f"{mistake.subject} is accepted", mistake.hint, code=code)


def of_acceptance(case: Case) -> Diagnosis:
    diagnosis = accepted(case.mistake, case.keyword)
    return replace(diagnosis, code="rule-not-enforced") if case.rule else diagnosis


def refused(mistake: Mistake) -> Diagnosis:
    code = _OF_REFUSED.get(mistake.name, "valid-value-refused")
    return Diagnosis(mistake.name, f"{mistake.subject} is refused", mistake.hint, code=code)
