"""Probes of a timestamp: real instants in the form that the place takes, and every other form."""

from collections.abc import Iterator

from conformance.generate.strings import mistakes
from conformance.generate.strings.place import StringPlace, StringProbe

_DAY, _CLOCK = "2024-01-15", "10:20:30"
_INSTANTS = {
    "zero-fraction": (f"{_DAY}T{_CLOCK}", "000000000"),
    "fraction-ending-in-zero": (f"{_DAY}T{_CLOCK}", "120000000"),
    "fraction-starting-with-zero": (f"{_DAY}T{_CLOCK}", "001001001"),
    "midnight": (f"{_DAY}T00:00:00", "000000000"),
    "end-of-year": ("2023-12-31T23:59:59", "999999999"),
    "leap-day": ("2024-02-29T12:00:00", "500000000"),
    "leap-century": ("2000-02-29T12:00:00", "123456789"),
    "clock-change": ("2024-03-10T02:30:00", "123456789"),
    "epoch": ("1970-01-01T00:00:00", "000000000"),
    "before-epoch": ("1969-12-31T23:59:59", "999000000"),
    "past-32-bit-seconds": ("2038-01-19T03:14:08", "123456789"),
    "early-year": ("0099-06-15T12:00:00", "123456789"),
    "last-year": ("9999-12-30T23:59:59", "999000000"),
}
_FORMS = {
    "no-fraction": "{day}T{clock}{zone}",
    "tenths": "{day}T{clock}.1{zone}",
    "hundredths": "{day}T{clock}.12{zone}",
    "milliseconds": "{day}T{clock}.123{zone}",
    "microseconds": "{day}T{clock}.123000{zone}",
    "nanoseconds": "{day}T{clock}.123456789{zone}",
    "decimal-comma": "{day}T{clock},123{zone}",
    "zulu": "{day}T{clock}{fraction}Z",
    "zero-offset": "{day}T{clock}{fraction}+00:00",
    "negative-zero-offset": "{day}T{clock}{fraction}-00:00",
    "positive-offset": "{day}T{clock}{fraction}+05:30",
    "negative-offset": "{day}T{clock}{fraction}-08:00",
    "offset-without-colon": "{day}T{clock}{fraction}+0000",
    "no-zone": "{day}T{clock}{fraction}",
    "lower-case-t": "{day}t{clock}{fraction}{zone}",
    "lower-case-z": "{day}T{clock}{fraction}z",
    "space-for-t": "{day} {clock}{fraction}{zone}",
    "no-seconds": "{day}T10:20{zone}",
    "date-only": "{day}",
    "basic-form": "20240115T102030{fraction}{zone}",
    "week-date": "2024-W03-1T{clock}{fraction}{zone}",
    "expanded-year": "+00{day}T{clock}{fraction}{zone}",
    "unpadded": "2024-1-5T{clock}{fraction}{zone}",
    "unix-seconds": "1705314030",
}


def ordinary_instant(place: StringPlace) -> str | None:
    """An everyday instant that the place takes, to make near misses from."""
    form = _usual_form(place)
    return None if form is None else f"{_DAY}T{_CLOCK}{''.join(form)}"


def timestamp_probes(place: StringPlace, _sample: str) -> Iterator[StringProbe]:
    fraction, zone = _usual_form(place) or ("", "Z")
    for kind, (seconds, digits) in _INSTANTS.items():
        forms = (f".{digits}"[: len(fraction) or 4], "")
        if text := place.first_taken(seconds + each + zone for each in forms):
            yield StringProbe(kind, text, mistakes.TIMESTAMP_RANGE)
    for kind, form in _FORMS.items():
        text = form.format(day=_DAY, clock=_CLOCK, fraction=fraction, zone=zone)
        yield StringProbe(kind, text, mistakes.TIMESTAMP_FORM)


def _usual_form(place: StringPlace) -> tuple[str, str] | None:
    """The fraction and the zone of an instant that the place takes."""
    fractions = ("", *(".123456789"[: size + 1] for size in (3, 6, 9, 1, 2, 4, 5, 7, 8)))
    forms = ((fraction, zone) for zone in ("Z", "+00:00", "") for fraction in fractions)
    return next((form for form in forms if place.takes(f"{_DAY}T{_CLOCK}{''.join(form)}")), None)
