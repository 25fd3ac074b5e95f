"""RFC 3339 instants, for the rules of every contract: judging them, mending them, their edges."""

import re
from collections.abc import Iterator
from functools import lru_cache

from conformance.contracts.authoring import Remark, broken, either
from conformance.document.pointer import Steps

_DATE_TIME = re.compile(
    r"(\d{4})-(\d\d)-(\d\d)[Tt](\d\d):(\d\d):(\d\d)(\.\d+)?(?:[Zz]|[+-](\d\d):(\d\d))", re.ASCII
)
_MONTH_LENGTHS = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)

HINT = (
    "A pattern does not know the calendar, and many date parsers roll 30 February or hour 24 "
    "over. Check each field's range, with the Gregorian leap years."
)


@lru_cache(maxsize=256)
def remark_on(text: str, steps: Steps) -> Remark | None:
    """None if `text` is an instant for every implementation."""
    if not (match := _DATE_TIME.fullmatch(text)):
        return broken(steps, "this is not an RFC 3339 date-time")
    year, month, day, hour, minute, second = map(int, match.groups()[:6])
    if not 1 <= month <= 12:
        return broken(steps, f"there is no month {month}")
    if not 1 <= day <= _days_in(year, month):
        return broken(steps, f"there is no day {day} in {year:04}-{month:02}")
    if hour > 23 or minute > 59 or second > 60:
        return broken(steps, f"there is no time {hour:02}:{minute:02}:{second:02}")
    if match[8] and (int(match[8]) > 23 or int(match[9]) > 59):
        return broken(steps, f"there is no offset of {match[8]}:{match[9]}")
    if second == 60 or year == 0:
        return either(steps, "implementations differ on second 60 and year 0000")
    return None


@lru_cache(maxsize=256)
def mended(text: str) -> str | None:
    """`text` with each field folded into its range; None if it lacks the form of an instant."""
    if not (match := _DATE_TIME.fullmatch(text)):
        return None
    year, month, day, hour, minute, second = map(int, match.groups()[:6])
    year, month = year or 2000, (month - 1) % 12 + 1 if month else 1
    day = (day - 1) % _days_in(year, month) + 1 if day else 1
    zone = f"{text[-6]}{int(match[8]) % 24:02}:{int(match[9]) % 60:02}" if match[8] else "Z"
    time = f"{hour % 24:02}:{minute % 60:02}:{second % 60:02}{match[7] or ''}"
    return f"{year:04}-{month:02}-{day:02}T{time}{zone}"


def edges() -> Iterator[tuple[str, str, bool]]:
    """Kinds of date and time, to the second and without a zone, and whether each is impossible."""
    for month, length in enumerate(_MONTH_LENGTHS, 1):
        yield f"last-day-of-month-{month}", f"2023-{month:02}-{length}T12:00:00", False
        yield f"day-past-month-{month}", f"2023-{month:02}-{length + 1}T12:00:00", True
    for year in (4, 1600, 2000, 2020, 2024, 2400):
        yield f"leap-day-of-{year}", f"{year:04}-02-29T12:00:00", False
    for year in (1900, 2022, 2100, 2200, 3000):
        yield f"leap-day-of-{year}", f"{year:04}-02-29T12:00:00", True
    for kind, text in _POSSIBLE.items():
        yield kind, text, False
    for kind, text in _IMPOSSIBLE.items():
        yield kind, text, True


def _days_in(year: int, month: int) -> int:
    leap = year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    return 29 if month == 2 and leap else _MONTH_LENGTHS[month - 1]


_POSSIBLE = {
    "first-instant": "0001-01-01T00:00:00",
    "two-digit-year": "0099-06-15T12:00:00",
    "calendar-reform": "1582-10-10T12:00:00",
    "before-the-epoch": "1969-12-31T23:59:59",
    "the-epoch": "1970-01-01T00:00:00",
    "past-32-bit-seconds": "2038-01-19T03:14:08",
    "past-64-bit-nanoseconds": "2263-01-01T00:00:00",
    "last-instant": "9999-12-31T23:59:59",
    "octal-looking-fields": "2024-08-09T08:09:08",
    "daylight-saving-gap": "2024-03-10T02:30:00",
    "last-day-of-a-leap-year": "2024-12-31T13:00:00",
    "second-60": "2016-12-31T23:59:60",
    "year-0000": "0000-01-01T00:00:00",
}
_IMPOSSIBLE = {
    "month-0": "2024-00-15T12:00:00",
    "month-13": "2024-13-01T12:00:00",
    "month-99": "2024-99-01T12:00:00",
    "day-0": "2024-03-00T12:00:00",
    "day-99": "2024-03-99T12:00:00",
    "february-30": "2024-02-30T12:00:00",
    "february-31": "2024-02-31T12:00:00",
    "april-31-of-a-leap-year": "2024-04-31T12:00:00",
    "hour-24": "2024-03-15T24:00:00",
    "hour-24-and-a-half": "2024-03-15T24:30:00",
    "hour-25": "2024-03-15T25:00:00",
    "hour-99": "2024-03-15T99:00:00",
    "minute-60": "2024-03-15T12:60:00",
    "minute-99": "2024-03-15T12:99:00",
    "second-61": "2016-12-31T23:59:61",
    "second-99": "2024-03-15T12:00:99",
}
