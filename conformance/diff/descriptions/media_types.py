"""Which media type of one release stands for one of the other."""

from collections.abc import Iterable
from email.message import Message
from fnmatch import fnmatchcase

from conformance.openapi.operation import essence

_UNSTATED = (
    "charset",
    "boundary",
    "q",
)  # a message has them whether its description says so or not


def covers(wide: str, narrow: str) -> bool:
    """`text/*` covers `text/csv`, and that covers `text/csv; version=2`."""
    asked, given = _parameters(wide), _parameters(narrow)
    return fnmatchcase(essence(narrow), essence(wide)) and all(
        given.get(name, value if name in _UNSTATED else None) == value
        for name, value in asked.items()
    )


def closest(ranges: Iterable[str], media_type: str) -> str | None:
    """The most specific of those that cover it."""
    covering = (each for each in ranges if covers(each, media_type))
    return min(
        covering,
        key=lambda each: (each != media_type, each.count("*"), -each.count(";")),
        default=None,
    )


def _parameters(media_type: str) -> dict[str, str]:
    message = Message()
    message["content-type"] = media_type
    found = {name: str(value) for name, value in (message.get_params() or [])[1:] if name}
    return found | ({"charset": found["charset"].lower()} if "charset" in found else {})
