"""Patterns for dates and times that admit impossible ones."""

from collections.abc import Iterator

from conformance.audit.finding import AuditCheck, AuditFinding, listed
from conformance.audit.spot import Spot
from conformance.case import Invariant
from conformance.generate.frame import Frame
from conformance.solve.atoms import IS, Matches
from conformance.solve.formula import both
from conformance.solve.search import Miss

IMPOSSIBLE_DATE = AuditCheck("impossible-date", Invariant.VALIDATION, "an impossible date is valid")

_SHAPE = r"\d{4}[-/]\d\d?[-/]\d|\d{8}T\d{4}"
_REAL_DAY = r"2024[-/]?11[-/]?18"
_REAL = (
    rf"{_REAL_DAY}[Tt _]10:?27:?36(?:\.0+)?(?:Z|\+00:?00)?$",
    rf"{_REAL_DAY}[Tt _]10:?27",
    _REAL_DAY,
)
# Each field of that instant has digits of its own, so it can be replaced by them.
_OUT_OF_RANGE = {
    "month 13": ("11", "13"),
    "day 32": ("18", "32"),
    "month 00": ("11", "00"),
    "day 00": ("18", "00"),
    "hour 25": ("10", "25"),
    "minute 60": ("27", "60"),
    "second 61": ("36", "61"),
}
# For a pattern that takes other strings too, or has the year last: a real text, an impossible one,
# and some that a pattern for versions or telephone numbers would take and one for dates would not.
_OTHER_FORMS = (
    *(
        (f"2024-11-18{time}", f"2024-13-18{time}", (f"202-411-18{time}", f"2024-111-18{time}"))
        for time in ("", "T10:27:36Z", "T10:27:36.000Z", "T10:27:36+00:00")
    ),
    *(
        (
            f"11{s}11{s}2024",
            f"13{s}13{s}2024",
            (f"11{s}112{s}024", f"11{s}111{s}2024", f"1{s}1{s}1"),
        )
        for s in "/.-"
    ),
    ("10:27:36", "10:60:36", ("1:027:36", "10:277:36", "ab:cd:ef")),
)


def timestamps(spot: Spot) -> Iterator[AuditFinding]:
    if not spot.patterns or not spot.may_be("string"):
        return
    if spot.reach(both(IS["string"], Matches(".", True), Matches(_SHAPE, False))) is Miss.EMPTY:
        yield from _of_dates_alone(spot)
        return
    for real, impossible, garbled in _OTHER_FORMS:
        if spot.takes(real) and spot.takes(impossible) and not any(map(spot.takes, garbled)):
            name = "month 13" if "13" in impossible else "minute 60"
            finding = IMPOSSIBLE_DATE.at(spot.home("string").location, f"the pattern admits {name}")
            yield spot.shown(finding, spot.base.holding(impossible))


def _of_dates_alone(spot: Spot) -> Iterator[AuditFinding]:
    home = spot.home("string")
    real = spot.reach(*(both(IS["string"], Matches(pattern, True)) for pattern in _REAL))
    if isinstance(real, Miss):
        yield from spot.doubts(IMPOSSIBLE_DATE, home, real)
        return
    edited = {name: _edited(real, edit) for name, edit in _OUT_OF_RANGE.items()}
    if admitted := {name: frame for name, frame in edited.items() if frame}:
        message = f"the pattern admits {listed(list(admitted), 7)}"
        yield spot.shown(IMPOSSIBLE_DATE.at(home.location, message), next(iter(admitted.values())))
    elif frame := _edited(real, ("11", "02"), ("18", "30")):
        message = "the pattern knows each field's range, but admits 30 February"
        yield spot.shown(IMPOSSIBLE_DATE.at(home.location, message, binding=False), frame)


def _edited(real: Frame, *edits: tuple[str, str]) -> Frame | None:
    before, year, rest = real.value.partition("2024")
    for old, new in edits:
        if old not in rest:
            return None
        rest = rest.replace(old, new, 1)
    text = before + year + rest
    return real.holding(text) if real.verdict.holds(text) else None
