"""A `format` as the constraint that it stands for."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache

from conformance.document.values import SAFE_INTEGER, Json, has_surrogate
from conformance.schema.formats import INTEGER_RANGES, format_pattern, registered
from conformance.solve.atoms import Atom, Bound, Matches, Multiple
from conformance.solve.formula import TRUE, Formula, any_of, both

_BINARY32 = Decimal("3.4028235e38")
# The least number, the greatest, and the step. `double` is what any JSON number is taken to be.
_NUMBERS: dict[str, tuple[int | Decimal, int | Decimal, int | Decimal | None]] = {
    **{name: (*bounds, 1) for name, bounds in INTEGER_RANGES.items()},
    "double-int": (-SAFE_INTEGER, SAFE_INTEGER, 1),
    "sf-integer": (1 - 10**15, 10**15 - 1, 1),
    "sf-decimal": (Decimal("0.001") - 10**12, 10**12 - Decimal("0.001"), Decimal("0.001")),
    "float": (-_BINARY32, _BINARY32, None),
}
_TOKEN = r"[\w!#$%&'*+.^`|~-]+"
# Of these, a run sends only the commonest strings. A comparison must allow for the others too.
_WHOLE_SYNTAX = {
    "base16": "(?:[0-9A-Fa-f]{2})*",
    "base32": "[A-Z2-7]*={0,6}",
    "base64url": r"[\w-]*={0,2}",
    "byte": "(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?",
    "decimal": r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[Ee][+-]?\d+)?",
    "language": "[A-Za-z]{1,8}(?:-[A-Za-z0-9]{1,8})*",
    "media-range": f"{_TOKEN}/{_TOKEN}(?: *;[ -~]*)?",
    "quoted-printable": r"(?:[\t\r\n -<>-~]|=[0-9A-F]{2}|=\r\n)*",
    "7bit": r"[\x01-\x7f]*",
    "unixtime": r"-?\d+",
}


@cache
def constraint(name: str) -> Formula:
    """It holds of everything if the format is not known, or promises nothing that we can tell."""
    return both(_of_numbers(name), _of_strings(name))


@cache
def tolerance(name: str) -> Formula:
    """What a reader of the format may accept. No witness rests on the refusal of any of it."""
    if name in registered() or format_pattern(name) is None:
        return constraint(name)
    return any_of((constraint(name), _Specified(name)))


def _of_numbers(name: str) -> Formula:
    if name not in _NUMBERS:
        return TRUE
    least, most, step = _NUMBERS[name]
    whole = Multiple(Fraction(step), True) if step else TRUE
    return both(Bound(Fraction(least), False, False), Bound(Fraction(most), True, False), whole)


def _of_strings(name: str) -> Formula:
    pattern = _WHOLE_SYNTAX.get(name) or format_pattern(name)
    if name in INTEGER_RANGES:
        least, most = INTEGER_RANGES[name]
        pattern = f"0|{_up_to(most)}" + (f"|-(?:{_up_to(-least)})" if least else "")
    return Matches(f"^(?:{pattern})$", True) if pattern else TRUE


def _up_to(most: int) -> str:
    """A pattern for the numerals from 1 to a number of two digits or more."""
    digits = str(most)
    lower = (
        rf"{digits[:at]}[{0 if at else 1}-{int(digit) - 1}]\d{{{len(digits) - at - 1}}}"
        for at, digit in enumerate(digits)
        if int(digit) > (0 if at else 1)
    )
    return "|".join((rf"[1-9]\d{{0,{len(digits) - 2}}}", *lower, digits))


@dataclass(eq=False)
class _Specified(Atom):
    """A string that the format's own specification allows, though some checkers refuse it."""

    kind = "string"
    name: str

    def test(self, value: Json, formats: bool) -> bool:
        return _checker(self.name)(value)


@cache
def _checker(name: str) -> Callable[[str], bool]:
    import jsonschema_rs

    is_valid = jsonschema_rs.Draft202012Validator({"format": name}, validate_formats=True).is_valid
    return lambda text: not has_surrogate(text) and is_valid(text)
