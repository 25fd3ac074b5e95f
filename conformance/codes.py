"""The catalogue of cause codes: the stable name of each kind of mistake, and the harm that it does.

Reports, waivers and other people's programs hold on to these names. Add codes freely, and never
rename or remove one. `python scripts/cause_codes.py` writes the reference page from this file.
"""

from enum import StrEnum
from typing import NamedTuple


class Harm(StrEnum):
    """What a mistake does to those who rely on the target, gravest first."""

    CRASH = "crash"
    BREACH = "breach"
    DATA_CHANGED = "data-changed"
    INVALID_ACCEPTED = "invalid-accepted"
    VALID_REFUSED = "valid-refused"
    DEVIATION = "deviation"

    @property
    def meaning(self) -> str:
        return _MEANINGS[self]


_MEANINGS = {
    Harm.CRASH: "The target crashes, hangs or cannot be relied on to answer",
    Harm.BREACH: "The target gives away or spends what it must not",
    Harm.DATA_CHANGED: "Data is changed or lost without notice",
    Harm.INVALID_ACCEPTED: "Invalid documents get in",
    Harm.VALID_REFUSED: "Valid documents are refused",
    Harm.DEVIATION: "A reply departs from its description, protocol or canonical form",
}


class Code(NamedTuple):
    name: str
    harm: Harm
    meaning: str  # a clause that can stand as the message of a cause
    # True of a slip at one place, where two places are two causes unless they share a root.
    # False of a habit of the target's parser, validator or writer, which is one cause.
    is_local: bool


UNCLASSIFIED = "unclassified"
_LOCAL = "*"

# A star after a name marks the code as local.
_TABLE = {
    Harm.CRASH: {
        "crash*": "the target crashes",
        "hang*": "the target hangs",
        "server-dies": "the server dies, or takes no new connection",
        "unsteady-answer": "one document gets two answers",
        "erratic-answers": "answers are wrong, and vary",
        "connection-stuck": "after a bad message, the connection is open but nothing is answered",
        "connection-closed": "the connection is closed on a valid message",
    },
    Harm.BREACH: {
        "credentials-ignored": "a secured operation answers without the right credentials",
        "other-user-reads": "one user can read or list what another has made",
        "other-user-changes": "one user can change what another has made",
        "other-user-deletes": "one user can delete what another has made",
        "write-only-member-returned": "a response holds a `writeOnly` member",
        "key-spends-twice": "the same idempotency key, sent twice, spends twice",
        "key-spends-in-race": "the same idempotency key, sent at once, spends more than once",
        "key-makes-twice": "the same idempotency key, sent twice, makes two resources",
        "key-makes-in-race": "the same idempotency key, sent at once, makes several resources",
        "refusal-spends": "a request that was refused has spent all the same",
        "wrong-decision*": "a reply holds another decision or outcome than the rules give",
        "unsteady-decision": "one request gets two decisions",
        "duplicate-key-passed-on": "a duplicate key carries a second value through",
    },
    Harm.DATA_CHANGED: {
        "decimal-through-float": "a string of digits passes through binary floating point",
        "number-through-float": "a JSON number passes through binary floating point",
        "number-rounded": "a number is rounded",
        "decimal-as-number": "a string of digits is written as a JSON number",
        "decimal-respelt": "a decimal loses its trailing zeros or its sign, or gains an exponent",
        "leading-zeros-lost": "a string of digits loses its leading zeros",
        "member-lost*": "a declared member is lost",
        "runtime-name-mishandled": "a member whose name the runtime uses is not treated as data",
        "entry-lost*": "entries of a map or of a free-form object are lost",
        "member-invented*": "a member is added, with a value that the schema does not give it",
        "member-renamed": "a member is written back under another name",
        "value-changed*": "a value is changed",
        "type-changed*": "a value comes back as another JSON type",
        "items-lost*": "an array loses or gains items",
        "items-reordered*": "the items of an array are reordered",
        "string-truncated": "a string is cut short",
        "letter-case-changed": "the case of letters is changed",
        "whitespace-changed": "whitespace in a string is changed",
        "string-normalised": "a string is Unicode-normalised",
        "uri-rewritten": "a URI is written back in another form",
        "timestamp-rewritten": "a timestamp is written back in another form",
        "empty-member-lost": "a member is lost when its value is false, zero or empty",
        "null-lost": "a member whose value is null is lost",
        "unknown-member-lost": "a member that the schema allows and does not declare is lost",
        "default-lost": "a member whose value is its default is lost",
        "null-added": "an absent member is written as null",
        "default-added": "an absent member is written with its default",
        "lesser-branch-chosen*": "a value loses members, being read as a lesser branch of a union",
        "new-member-lost": "a member that a newer release adds is lost",
        "new-value-changed*": "a value that a newer release adds is changed",
        "update-ignored*": "an accepted update leaves a member that it names as it was",
        "patch-changes-more*": "a PATCH changes a member that it does not name",
        "refused-write-applied": "a write that was refused has changed the resource",
        "other-resource-changed": "a write to one resource changes another",
        "stale-tag-accepted": "a write with a stale `If-Match` takes effect",
        "page-skips": "a walk through the pages of a list misses a resource",
        "page-repeats": "a walk through the pages of a list shows a resource twice",
        "filter-ignored*": "a list holds items that its filter excludes",
        "deleted-resource-served": "a resource is still served after it was deleted",
        "created-resource-missing": "a resource is not served after it was created",
    },
    Harm.INVALID_ACCEPTED: {
        "everything-accepted": "invalid documents are all accepted",
        "invalid-value-discarded": "an invalid value is not refused, but dropped or replaced",
        "subschema-unchecked*": "nothing is checked in a part of the document",
        "member-unchecked*": "a required member is neither required nor checked",
        "any-string-accepted*": "any string is accepted where a pattern or a list applies",
        "unanchored-match-accepted": "any text is accepted before or after a valid part",
        "line-break-accepted": "a line break is accepted where the pattern's `.` excludes it",
        "multiline-accepted": "a string is accepted if one of its lines is valid",
        "trailing-newline-accepted": "a trailing newline is accepted",
        "unicode-class-accepted": "digits or letters of other scripts are accepted",
        "padding-accepted": "whitespace around a value is accepted",
        "letter-case-accepted": "letters in the wrong case are accepted",
        "normalised-form-accepted": "characters that normalise to valid ones are accepted",
        "encoded-form-accepted": "a string that is valid only once decoded is accepted",
        "number-syntax-accepted": "whatever reads as a number is accepted for a string",
        "number-for-decimal-accepted": "a JSON number is accepted for a string decimal",
        "string-partly-checked": "only a part of a long string is checked",
        "length-miscounted": "a length is not counted in code points",
        "member-name-mismatched": "a member name is matched wrongly against a pattern",
        "coercion-accepted": "a value that only converts to the right type is accepted",
        "null-accepted*": "null is accepted where the schema does not list it",
        "null-as-absent-accepted": "null is accepted for an optional member",
        "empty-value-accepted": "an empty string, array or object skips the checks of its place",
        "fraction-accepted": "a number with a fraction is accepted for an integer",
        "unknown-member-accepted": "an undeclared member is accepted where the schema forbids it",
        "member-of-another-branch-accepted": "a member of another branch of a union is accepted",
        "member-name-case-accepted": "a member name in another letter case is accepted",
        "required-member-defaulted": "a required member with a default or a constant may be absent",
        "later-item-unchecked": "only some items of an array are checked",
        "later-entry-unchecked": "only some entries of a map are checked",
        "deep-value-unchecked": "a recursive definition is checked only to some depth",
        "check-skipped*": "a check is skipped for one value of another member",
        "malformed-json-accepted": "text that is not JSON is accepted",
        "non-finite-number-accepted": "`NaN` or `Infinity` is accepted",
        "version-marker-accepted*": "another version marker is accepted",
        "rule-not-enforced*": "a document that breaks one of the contract's rules is accepted",
        "type-not-enforced*": "a value that breaks `type` is accepted",
        "enum-not-enforced*": "a value that `enum` or `const` does not list is accepted",
        "range-not-enforced*": "a number beyond its minimum or its maximum is accepted",
        "multiple-not-enforced*": "a number that breaks `multipleOf` is accepted",
        "length-not-enforced*": "a string that breaks `minLength` or `maxLength` is accepted",
        "pattern-not-enforced*": "a string that breaks `pattern` is accepted",
        "item-count-not-enforced*": "an array with too few or too many items is accepted",
        "unique-items-not-enforced*": "an array that breaks `uniqueItems` is accepted",
        "contains-not-enforced*": "an array that breaks `contains` or its counts is accepted",
        "required-not-enforced*": "a member that the schema requires is not required",
        "member-count-not-enforced*": "an object with too few or too many members is accepted",
        "property-names-not-enforced*": "a name that breaks `propertyNames` is accepted",
        "dependency-not-enforced*": "an object that breaks a dependency of its members is accepted",
        "union-not-enforced*": "a value that breaks `anyOf` or `oneOf` is accepted",
        "condition-not-enforced*": "a value that breaks `then` or `else` is accepted",
        "not-not-enforced*": "a value that `not` forbids is accepted",
        "forbidden-value-accepted*": "a value is accepted where the schema allows none",
        "invalid-document-accepted*": "an invalid document or request is accepted",
        "invalid-message-served": "an invalid message gets a result",
    },
    Harm.VALID_REFUSED: {
        "written-null-refused": "the target writes a null that another target refuses",
        "written-document-refused*": "the target writes a document that another target refuses",
        "new-member-refused": "a member that a newer release adds is refused",
        "new-value-refused*": "a value that a newer release adds is refused",
        "everything-refused": "every valid document is refused",
        "earlier-version-refused": "a document of an earlier version is refused",
        "latest-version-refused": "a document that uses what the latest version added is refused",
        "breaking-release*": "a release of the contract refuses what the one before it allowed",
        "every-value-refused*": "every value is refused at a place where the schema allows some",
        "optional-member-required*": "a document without an optional member is refused",
        "optional-body-required*": "a request without its optional body is refused",
        "unstated-rule*": "valid documents are refused for a reason that the schema does not state",
        "unstated-constraint*": "only some of the strings that the schema allows are accepted",
        "branch-refused*": "every value of one branch of a union is refused",
        "listed-value-refused*": "a value that `enum` or `const` lists is refused",
        "valid-value-refused*": "a valid value is refused",
        "null-refused*": "null is refused where the schema allows it",
        "fraction-refused": "a number with a fraction is refused where any number is allowed",
        "unknown-member-refused": "an undeclared member is refused where the schema allows it",
        "member-name-refused": "a member name that the schema allows is refused",
        "empty-string-refused": "an empty string is refused",
        "unusual-text-refused": "text with special characters or markup is refused",
        "format-variant-refused*": "a string that its format allows is refused",
        "partial-match-refused": "text around the match of an unanchored pattern is refused",
        "long-string-refused": "a long string is refused where the schema sets no limit",
        "long-array-refused": "a long array is refused where the schema sets no limit",
        "large-map-refused": "a map of many entries is refused where the schema sets no limit",
        "deep-value-refused": "a value deep inside a recursive definition is refused",
        "large-number-refused": "a number of unusual size is refused",
        "exact-multiple-refused": "an exact multiple is refused",
        "whole-number-spelling-refused": "a whole number with a point or an exponent is refused",
        "similar-items-refused": "an array with items that are or look alike is refused",
        "json-spelling-refused": "other whitespace or escapes in the same JSON are refused",
        "member-order-refused": "another order of members is refused",
        "context-kept": "a valid document is refused after requests with other contexts",
        "key-refused": "an idempotency key of an allowed length is refused",
    },
    Harm.DEVIATION: {
        "interop-canonical-differs": "a writer and a reader sign different bytes",
        "canonical-unstable": "one document gets two canonical texts",
        "canonical-echoed": "the canonical text is the input as it came",
        "canonical-not-fixed": "the canonical text is not a fixed point",
        "canonical-whitespace": "the canonical text is wrong in its whitespace",
        "canonical-member-order": "the canonical text is wrong in its order of members",
        "canonical-numbers": "the canonical text is wrong in its spelling of numbers",
        "canonical-escapes": "the canonical text is wrong in its escapes",
        "canonical-wrong-part": "the canonical text holds more or less than its form covers",
        "canonical-differs": "the canonical text is not what the contract's own function gives",
        "output-missing*": "a reply lacks a field that the target's abilities promise",
        "output-unexpected*": "a refusal has a field that only an acceptance may have",
        "output-not-json": "what the target writes is not JSON",
        "output-duplicate-key": "what the target writes holds a key twice",
        "response-breaks-schema*": "a response or a server's message breaks its schema",
        "response-breaks-rule*": "a response breaks one of the contract's rules",
        "response-media-type": "a response has a media type that its description does not list",
        "response-header*": "a response lacks a documented header, or has a wrong one",
        "response-status-undocumented*": "a status is not among the documented responses",
        "unsupported-method": "a method that the path does not have is not answered with 405",
        "message-unanswered": "a message with an id is never answered",
        "invalid-message-ignored": "an invalid message with an id is ignored",
        "notification-answered": "a message without an id is answered",
        "request-answered-twice": "a request is answered twice",
        "reply-id-wrong": "a reply has another id than its request",
        "reply-id-retyped": "an id comes back as another type",
        "reply-id-rounded": "a large id comes back rounded",
        "wrong-error-code": "an unknown method does not get the error that the protocol gives it",
        "transports-differ": "one payload gets different replies on two transports",
        "frame-garbled": "the server sends what is not one JSON message",
        "frames-together": "messages that arrive together are not each answered",
        "frame-split": "a message that arrives in pieces is mishandled",
        "frame-fragmented": "a message in several WebSocket frames is mishandled",
        "frame-multi-byte": "multi-byte text is mishandled",
        "frame-length": "a message of some lengths is mishandled",
        f"{UNCLASSIFIED}*": "the finding was read from a report that has no codes",
    },
}

# In the order in which causes are listed.
CODES = {
    key.removesuffix(_LOCAL): Code(key.removesuffix(_LOCAL), harm, meaning, key.endswith(_LOCAL))
    for harm, rows in _TABLE.items()
    for key, meaning in rows.items()
}


def code_named(name: str) -> Code:
    """Another package's invariant may bring codes of its own, which count as habits."""
    return CODES.get(name) or Code(name, Harm.DEVIATION, "", is_local=False)
