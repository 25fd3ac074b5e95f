"""What a wrong answer to each kind of probe points to. Those for strings are in `strings/`."""

from conformance.case import Mistake

PLAIN = Mistake(
    "valid",
    "a valid document",
    "Compare the check that refused it with the schema: it asks for more than the schema does.",
)
RANDOM = Mistake(
    "combination",
    "a valid combination of values",
    "Look for a limit or a dependency between members that the schema does not have.",
)
OTHER_TYPE = Mistake(
    "other-type",
    "a value of another JSON type",
    "Check the JSON type before the value, and allow every type that the schema lists.",
)
COERCION = Mistake(
    "coercion",
    "a value that only converts to the right type",
    'Turn off coercion: "1" is no number, 1 is no boolean or string, and true is no integer.',
)
NULL = Mistake(
    "null",
    "null",
    "null is a value, not an absent member. It is valid exactly where the schema lists it.",
)
LISTED = Mistake(
    "listed-value",
    "a listed value",
    "The implementation's list of values differs from the schema's.",
)
UNLISTED = Mistake(
    "unlisted-value",
    "a value that is not listed",
    "Compare the whole value with the listed ones, by JSON type and content.",
)
BOUND = Mistake(
    "bound",
    "a number at the edge of its range",
    "Check the bound, and whether it is inclusive: `minimum` and `maximum` are.",
)
MULTIPLE = Mistake(
    "multiple",
    "a number at the edge of `multipleOf`",
    "Divide in decimal arithmetic: in binary floating point, 0.07 is no multiple of 0.01.",
)
FRACTION = Mistake(
    "fraction",
    "a number with a fraction",
    "An integer has no fraction, and is not made one by rounding. A number may have one.",
)
WHOLE_SPELLING = Mistake(
    "whole-number-spelling",
    "a whole number written with a point or an exponent",
    "From draft 6 on, 1.0 and 1e2 are integers: test the value, not the parser's type for it.",
)
MAGNITUDE = Mistake(
    "magnitude",
    "a number of unusual size",
    "Look for a narrow integer type or a float on the way. Keep a number exactly, or refuse it.",
)
SIZE = Mistake(
    "size",
    "a value at the edge of its allowed size",
    "Check the limit on its length or count: both ends are inclusive.",
)
MISSING = Mistake(
    "missing-member",
    "a document that lacks a member",
    "Require exactly the members that `required` lists. A default does not stand in for one.",
)
MISSING_BESIDE_OTHERS = Mistake(
    "missing-beside-others",
    "a document with every optional member but without a required one",
    "The member is required whatever else is there. Does another member stand in for it?",
)
OPTIONAL = Mistake(
    "optional-members",
    "a document with its optional members",
    "Every declared member may be present, in any combination that the schema allows.",
)
ORDER = Mistake(
    "member-order", "another order of members", "The order of an object's members means nothing."
)
EXTRA = Mistake(
    "extra-member",
    "an undeclared member",
    "Most parsers drop unknown members silently. Refuse them exactly where the schema does, "
    "at every depth, and keep them elsewhere.",
)
OTHER_BRANCH = Mistake(
    "member-of-another-branch",
    "a member that belongs to another branch of the union",
    "One struct or class for the whole union takes the members of all its branches. "
    "Pick the branch first, then check the members against that branch alone.",
)
NAME_CASE = Mistake(
    "member-name-case",
    "a member name in another letter case",
    "Match member names exactly. Go's encoding/json and some .NET and Java binders ignore case.",
)
UNDECLARED = (EXTRA, OTHER_BRANCH, NAME_CASE)
NAME = Mistake(
    "member-name",
    "a member name at the edge of what is allowed",
    "Check names against `propertyNames` and `patternProperties`. Those patterns are unanchored.",
)
DEPENDENCY = Mistake(
    "dependency",
    "a document at the edge of a dependency between members",
    "A dependency binds in one direction, and only when its first member is present.",
)
SEVERAL_ITEMS = Mistake(
    "several-items", "an array of several items", "Keep every item, in the order given."
)
MANY_ITEMS = Mistake(
    "many-items",
    "a long array",
    "The schema allows this many items. Set no lower limit of your own.",
)
LATER_ITEM = Mistake(
    "later-item",
    "an invalid item after valid ones",
    "Check every item, not only the first or the last.",
)
LATER_ENTRY = Mistake(
    "later-entry",
    "an invalid entry among valid ones",
    "Check every entry of a map, not only the first or the last.",
)
MANY_ENTRIES = Mistake(
    "many-entries",
    "a map of many entries",
    "The schema allows this many members. Set no lower limit of your own.",
)
FRAGILE_NAMES = Mistake(
    "fragile-names",
    "a map with dots, spaces or accents in its keys",
    "The keys of a map are data. Take any that the schema allows, and keep each as it came.",
)
RUNTIME_NAME = Mistake(
    "runtime-name",
    "a member name that the runtime has a use for, or that needs an escape",
    "Names are data. Keep them in a Map or a dict, never as attributes or on a prototype, and "
    "look them up with `Object.hasOwn`.",
)
SIMILAR_NAMES = Mistake(
    "similar-names",
    "a map whose keys differ in one character",
    "Compare names in full. Equal lengths or equal hashes do not make two names one.",
)
MANY_NUMBERS = Mistake(
    "many-numbers",
    "an array of thousands of numbers",
    "The schema allows this many. Each is a binary64 number, which must come back as it is.",
)
FREE_DATA = Mistake(
    "free-data",
    "free data with nulls and empty values inside",
    "The schema allows any content here. Take it, and keep it as it came.",
)
RECURSION = Mistake(
    "recursion",
    "a value deep inside a recursive definition",
    "The definition applies alike at every level. Look for a limit on depth.",
)
REPEAT = Mistake(
    "repeated-item",
    "an array with items that are or look alike",
    "Only `uniqueItems` forbids repeats. It compares JSON values: 1 equals 1.0 but not true, "
    "and the order of members does not count.",
)
CONTAINS = Mistake(
    "contains",
    "an array at the edge of its `contains` count",
    "Count the matching items over the whole array.",
)
OVERLAP = Mistake(
    "several-branches",
    "a value that matches several branches",
    "`oneOf` means exactly one, so do not stop at the first match. `anyOf` allows several.",
)
IN_ONE_MODE = Mistake(
    "in-one-mode",
    "an invalid value beside one value of another member",
    "The schema demands this check whatever the other members say. Look for a path that skips it.",
)
NOT_JSON = Mistake(
    "not-json",
    "text that is not JSON",
    "Parse the whole text strictly, as RFC 8259 says. Do not repair it or search it for JSON.",
)
# A parser is lenient about each of these for reasons of its own.
MALFORMED_NUMBER = Mistake(
    "not-json-number",
    NOT_JSON.subject,
    "A number has no plus sign or leading zero, and has ASCII digits on both sides of its point "
    "and after its exponent. Check that before you hand it to the language's own conversion.",
)
MALFORMED_STRING = Mistake(
    "not-json-string",
    NOT_JSON.subject,
    "In a string, each control character is escaped, and `\\u` has exactly four hex digits. "
    "JSON has no other escapes than those of RFC 8259, section 7.",
)
NOT_A_NUMBER = Mistake(
    "not-a-json-number",
    "a number that JSON does not have",
    "Python's json and others read NaN and Infinity by default: turn that off (`parse_constant`).",
)
WHITESPACE = Mistake(
    "json-spelling",
    "another spelling of the same JSON",
    "Judge the parsed value, not its text: whitespace and escapes mean nothing.",
)
DUPLICATE_KEY = Mistake(
    "duplicate-key",
    "a duplicate key",
    "Refuse it, or keep one value and validate that very one. Never pass the input text on.",
)
ODD_TEXT = Mistake(
    "odd-text",
    "a byte order mark or a lone surrogate",
    "Either answer is right, but give one: it often fails later, on encoding to UTF-8.",
)
DEEP = Mistake(
    "deep-nesting",
    "deeply nested text",
    "Bound the depth, or catch the parser's stack overflow, and refuse the document.",
)


def unenforced(keyword: str) -> Mistake:
    return Mistake(
        f"breaks-{keyword}",
        f"a value that breaks `{keyword}`",
        f"`{keyword}` is not enforced at this place, or not in full.",
    )
