"""The mistakes that string probes look for. A report adds "is accepted" or "is refused"."""

from conformance.case import Mistake

MIN_LENGTH = Mistake(
    "min-length",
    "a string at the edge of its least length",
    "`minLength` is inclusive: refuse exactly the strings that are shorter.",
)
MAX_LENGTH = Mistake(
    "max-length",
    "a string at the edge of its greatest length",
    "`maxLength` is inclusive: refuse just the strings that are longer, and never cut one short.",
)
UNBOUNDED = Mistake(
    "unbounded-length",
    "a long string",
    "The schema has no `maxLength` here. Set no limit of your own, and never cut a string short.",
)
LENGTH_UNIT = Mistake(
    "length-unit",
    "non-ASCII text at the edge of its length",
    "Count code points, not bytes, UTF-16 units or graphemes. In JavaScript, `[...text].length`.",
)
EMPTY = Mistake(
    "empty-string",
    "an empty string",
    "An empty string is a value like any other: do not skip its checks or treat it as absent.",
)
PADDING = Mistake(
    "padding",
    "a string with whitespace at an end",
    "Check and keep the string as it came. Do not trim it.",
)
DECODING = Mistake(
    "decoded-escapes",
    "a string that is valid only once decoded",
    "Check the string as it came. Do not decode percent escapes or HTML entities in it.",
)
PARTIAL_CHECK = Mistake(
    "partial-check",
    "a long string with one wrong character deep inside",
    "Check every character, not only the first so many and the last.",
)
LETTER_CASE = Mistake(
    "letter-case",
    "a string in another letter case",
    "Letter case is part of the value. Do not fold it, or match with a case-insensitive flag.",
)
TRAILING_NEWLINE = Mistake(
    "trailing-newline",
    "a trailing newline",
    "In Python, PCRE, Java and .NET, `$` also matches before a final newline. "
    "Match the whole string.",
)
MULTILINE = Mistake(
    "multiline-anchors",
    "a string with one good line among others",
    "`^` and `$` mean the ends of the string. Turn off multiline mode; in Ruby use `\\A`, `\\z`.",
)
START_ANCHOR = Mistake(
    "start-anchor",
    "text before the start of the pattern",
    "The pattern starts with `^`, so the match must begin at the first character.",
)
END_ANCHOR = Mistake(
    "end-anchor",
    "text after the end of the pattern",
    "The pattern ends with `$`. Python's `re.match` alone does not reach the end of the string.",
)
UNANCHORED = Mistake(
    "unanchored-pattern",
    "text around the match of an unanchored pattern",
    "A pattern may match anywhere unless it has `^` or `$`. Search; do not match the whole string.",
)
CHARACTER_CLASS = Mistake(
    "character-class",
    "a character at the edge of its class",
    "Compare the class with the schema's, character by character. An unescaped `-` makes a range.",
)
UNICODE_CLASS = Mistake(
    "unicode-class",
    "a non-ASCII character where the pattern has a class",
    "In ECMA-262, `\\d` and `\\w` are ASCII only, unlike `isdigit`, `isalnum` and Python's `re` "
    "without `re.ASCII`; `\\s`, `.` and negated classes take in all of Unicode.",
)
LINE_BREAK = Mistake(
    "line-break",
    "a line break where the pattern has a class",
    "In ECMA-262, `.` matches all but `\\n`, `\\r`, U+2028 and U+2029. `[^x]` matches those too.",
)
LITERAL = Mistake(
    "pattern-literal",
    "a string with a fixed character changed or left out",
    "Each fixed character of the pattern is required. Escape a dot, or it matches anything.",
)
REPEAT = Mistake(
    "repeat-count",
    "a string at the edge of a count in its pattern",
    "Compare each `{m,n}`, `?`, `*` and `+` with the schema's. Both counts are inclusive.",
)
ALTERNATIVE = Mistake(
    "pattern-alternative",
    "one of the pattern's alternatives",
    "Every branch of a `|` counts, and the anchors around a group hold for each.",
)
LOOKAROUND = Mistake(
    "lookaround",
    "a string at the edge of a lookaround or word boundary",
    "RE2, Go and Rust have no lookarounds: check that condition in code rather than drop it.",
)
BACKREFERENCE = Mistake(
    "backreference",
    "a string whose repeated part differs",
    "A backreference matches the very text of its group, not just the same pattern.",
)
PATTERN = Mistake(
    "pattern",
    "a string that does not match the pattern",
    "Check the string against the schema's `pattern`, even where it has a `format` too.",
)
PARTIAL_WORD = Mistake(
    "partial-word",
    "a part or an extension of a listed value",
    "Compare whole strings, not prefixes or substrings.",
)
UNLISTED_WORD = Mistake(
    "unlisted-word",
    "a string that is not a listed value",
    "Refuse what `enum` or `const` does not list. Do not fall back to a default.",
)
SPECIAL_CHARACTERS = Mistake(
    "special-characters",
    "text with quotes, backslashes or control characters",
    "Any character may be in a string. Read and write it with a JSON library, and keep its length.",
)
NORMALISATION = Mistake(
    "unicode-normalisation",
    "text that Unicode normalisation or re-encoding would change",
    "Keep the code points that came: no NFC or NFKC, and no narrower encoding than UTF-8.",
)
TEXT_AS_CODE = Mistake(
    "text-as-code",
    "text that looks like markup, a template or instructions",
    "Text is data. Do not filter, escape, expand or obey it here; escape it where it is shown.",
)
COERCION = Mistake(
    "string-coercion",
    "a string that looks like another type",
    "A string stays a string, whatever it spells. Turn off conversion to numbers, dates and null.",
)
FORMAT = Mistake(
    "format",
    "a string at the edge of its format",
    "Take every form that the format's specification allows, and give it back as it came.",
)

WHITESPACE = Mistake(
    "identifier-whitespace",
    "whitespace in an identifier",
    "Match the whole, untrimmed string against the allowed characters. Whitespace lets prose in.",
)
INVISIBLE = Mistake(
    "identifier-invisible",
    "a control or invisible character in an identifier",
    "List the characters that are allowed rather than those that are not, and strip nothing first.",
)
LOOK_ALIKE = Mistake(
    "identifier-look-alike",
    "a non-ASCII letter, digit or sign in an identifier",
    "Use explicit ASCII ranges on the string as it came: no `\\w`, `isalnum`, normalisation "
    "or case-insensitive flag.",
)
PROSE = Mistake(
    "identifier-prose",
    "a sentence or an address as an identifier",
    "Hold an identifier to the schema's pattern, no more and no less, at every place that has one.",
)
VERBATIM = Mistake(
    "identifier-verbatim",
    "an identifier that tidying would change",
    "An identifier is opaque. Do not case-fold it, collapse its separators or cut it short.",
)

DECIMAL_SCALE = Mistake(
    "decimal-scale",
    "a decimal whose zeros or sign a number type would drop",
    "Keep the string that came. Parsing and printing it loses trailing zeros and `-0`, "
    "or brings in an exponent.",
)
DECIMAL_PRECISION = Mistake(
    "decimal-precision",
    "a decimal with many digits",
    "Never pass it through a float, a 64-bit integer or a decimal context of limited precision.",
)
DECIMAL_SYNTAX = Mistake(
    "decimal-syntax",
    "a number in a form of its own",
    "Check the string against the pattern. Number parsers take exponents, signs, `NaN` and more.",
)
TIMESTAMP_FORM = Mistake(
    "timestamp-form",
    "a timestamp in another form",
    "Check the string itself and keep it. Date libraries read more forms, and write their own.",
)
TIMESTAMP_RANGE = Mistake(
    "timestamp-range",
    "an unusual but real instant",
    "Keep the string that came. A date type may drop zeros, shift zones or lack the range.",
)
WIDE_OFFSET = Mistake(
    "wide-offset",
    "a time whose offset is 14:00 or more",
    "RFC 3339 allows offsets up to 23:59, though some date types do not. Keep the string.",
)
VERSION = Mistake(
    "version-marker",
    "another version marker",
    "Compare the marker as a whole string: not as a number, by prefix, or by its major part.",
)
