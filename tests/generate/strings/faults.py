"""One-place mistakes in the source of a pattern, made without the product's parser."""

import re

_TOKEN = re.compile(
    r"(?P<set>\[(?:\\.|[^\]\\])*\])|(?P<escape>\\[pP]\{\w+\}|\\u....|\\x..|\\c.|\\.)"
    r"|(?P<count>(?:\{\d+(?:,\d*)?\}|[*+?])\??)|(?P<open>\((?:\?<?[=!]|\?:|\?<\w+>)?)|(?P<other>.)",
    re.DOTALL,
)
_SHORT = {"*": "{0,}", "+": "{1,}", "?": "{0,1}"}
_ESCAPES = {
    r"\d": (r"\p{Nd}", "[1-9]", "[0-8]", r"\w"),
    r"\w": (r"[\w\p{L}]", "[a-zA-Z0-9]", r"[\w-]"),
    r"\.": (".", r"\.?"),
    r"\b": ("",),
}
_OTHERS = {"^": ("", "(?m:^)"), "$": ("", r"\n?$", "(?m:$)"), ".": (r"[^\n]", "[^]", r"\.")}


def faulty_patterns(pattern):
    yield ""
    yield f"^(?:{pattern})$"
    yield f"(?i:{pattern})"
    for token in _TOKEN.finditer(pattern):
        for text in _changes(token.lastgroup, token[0]):
            yield pattern[: token.start()] + text + pattern[token.end() :]


def _changes(kind, text):
    if kind == "count":
        least, comma, most = _SHORT.get(text[0], text).strip("{}?").partition(",")
        least, most = int(least), int(most or -1) if comma else int(least)
        if most < 0:
            return [f"{{{n},}}" for n in (least - 1, least + 1) if n >= 0] + [f"{{{least}}}"]
        pairs = ((least - 1, most), (least + 1, most), (least, most - 1), (least, most + 1))
        return [f"{{{a},{b}}}" for a, b in pairs if 0 <= a <= b]
    if kind == "set":
        wider = [f"(?:{text}|{extra})" for extra in " @/"] if len(text) > 4 else []
        ends = dict.fromkeys(each for each in text[1:-1] if each in "_.:-+~azAZ09fF")
        return [*wider, f"(?i:{text})", *(f"(?:(?!\\x{ord(each):02x}){text})" for each in ends)]
    if kind == "open":
        return {"(?!": ["(?![]"], "(?=": ["(?=|"]}.get(text, [])
    if kind == "escape":
        return _ESCAPES.get(text, ())
    if text == "|":
        return ("[]|", "|[]")
    return _OTHERS.get(text, () if text == ")" else (f"(?:{text}|)", "[^]"))
