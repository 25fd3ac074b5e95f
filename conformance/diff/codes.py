"""The stable code of each kind of change. A code says what was edited, not whether it breaks."""

from enum import StrEnum, auto
from itertools import dropwhile
from typing import NamedTuple


class ChangeCode(StrEnum):
    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[str]) -> str:
        return name.lower().replace("_", "-")

    SCHEMA_ADDED = auto()
    SCHEMA_REMOVED = auto()
    DEFINITION_ADDED = auto()
    DEFINITION_REMOVED = auto()
    TYPE_ADDED = auto()
    TYPE_REMOVED = auto()
    TYPE_REPLACED = auto()
    ENUM_VALUE_ADDED = auto()
    ENUM_VALUE_REMOVED = auto()
    ENUM_ADDED = auto()
    ENUM_REMOVED = auto()
    RANGE_CHANGED = auto()
    MULTIPLE_OF_CHANGED = auto()
    PATTERN_CHANGED = auto()
    LENGTH_CHANGED = auto()
    ITEM_COUNT_CHANGED = auto()
    UNIQUE_ITEMS_CHANGED = auto()
    CONTAINS_CHANGED = auto()
    UNEVALUATED_ITEMS_CHANGED = auto()
    MEMBER_ADDED = auto()
    MEMBER_REMOVED = auto()
    REQUIRED_ADDED = auto()
    REQUIRED_REMOVED = auto()
    MEMBER_COUNT_CHANGED = auto()
    MEMBER_NAMES_CHANGED = auto()
    PATTERN_MEMBERS_CHANGED = auto()
    UNDECLARED_MEMBERS_CHANGED = auto()
    BRANCH_ADDED = auto()
    BRANCH_REMOVED = auto()
    UNION_CHANGED = auto()
    CONDITION_CHANGED = auto()
    COMBINED_EFFECT = auto()
    FORMAT_CHANGED = auto()
    DEFAULT_CHANGED = auto()
    DEPRECATED = auto()
    ACCEPTS_EVERYTHING = auto()
    NOT_COMPARED = auto()
    UNREADABLE_SCHEMA = auto()
    BUDGET_SPENT = auto()
    RELEASE_UNSEEN = auto()
    HISTORY_CUT = auto()

    # From here on, they are about operations.
    OPERATION_ADDED = auto()
    OPERATION_REMOVED = auto()
    OPERATION_DEPRECATED = auto()
    OPERATION_ID_CHANGED = auto()
    BASE_PATH_CHANGED = auto()
    CALLBACK_URL_CHANGED = auto()
    PARAMETER_ADDED = auto()
    PARAMETER_REMOVED = auto()
    PARAMETER_REQUIRED = auto()
    PARAMETER_OPTIONAL = auto()
    PARAMETER_DEPRECATED = auto()
    PARAMETER_STYLE_CHANGED = auto()
    BODY_ADDED = auto()
    BODY_REMOVED = auto()
    BODY_REQUIRED = auto()
    BODY_OPTIONAL = auto()
    BODY_ENCODING_CHANGED = auto()
    MEDIA_TYPE_ADDED = auto()
    MEDIA_TYPE_REMOVED = auto()
    STATUS_ADDED = auto()
    STATUS_REMOVED = auto()
    STATUS_CHANGED = auto()
    HEADER_ADDED = auto()
    HEADER_REMOVED = auto()
    HEADER_REQUIRED = auto()
    HEADER_OPTIONAL = auto()
    SECURITY_CHANGED = auto()

    @property
    def is_of_an_operation(self) -> bool:
        """It is about how an operation is called or answers, and not about a schema."""
        return self in _OF_OPERATIONS

    @property
    def adds(self) -> bool:
        """It offers something new, even where an old reader would take that in its stride."""
        return self in _ADDITIONS

    @property
    def drops(self) -> bool:
        return self in _DROPS

    @property
    def is_note(self) -> bool:
        return self in _NOTES

    @property
    def stands_for_others(self) -> bool:
        """For changes that nobody has seen, so that it can be neither waived nor made a note."""
        return self in (ChangeCode.BUDGET_SPENT, ChangeCode.HISTORY_CUT)

    @property
    def is_unread(self) -> bool:
        """It says what could not be compared, and so has no direction."""
        unread = (ChangeCode.RELEASE_UNSEEN, ChangeCode.HISTORY_CUT, ChangeCode.UNREADABLE_SCHEMA)
        return self in unread

    @property
    def deprecates(self) -> bool:
        return self in _DEPRECATIONS


class Presence(NamedTuple):
    """The codes for one part of a message, which may be there and may be required."""

    added: ChangeCode
    removed: ChangeCode
    required: ChangeCode
    optional: ChangeCode


OF_PARAMETER = Presence(
    *(ChangeCode.PARAMETER_ADDED, ChangeCode.PARAMETER_REMOVED),
    *(ChangeCode.PARAMETER_REQUIRED, ChangeCode.PARAMETER_OPTIONAL),
)
OF_BODY = Presence(
    *(ChangeCode.BODY_ADDED, ChangeCode.BODY_REMOVED),
    *(ChangeCode.BODY_REQUIRED, ChangeCode.BODY_OPTIONAL),
)
OF_HEADER = Presence(
    *(ChangeCode.HEADER_ADDED, ChangeCode.HEADER_REMOVED),
    *(ChangeCode.HEADER_REQUIRED, ChangeCode.HEADER_OPTIONAL),
)
_OF_OPERATIONS = set(dropwhile(lambda code: code is not ChangeCode.OPERATION_ADDED, ChangeCode))
_DEPRECATIONS = {
    ChangeCode.DEPRECATED,
    *(ChangeCode.OPERATION_DEPRECATED, ChangeCode.PARAMETER_DEPRECATED),
}
_ADDITIONS = {
    *(ChangeCode.MEMBER_ADDED, ChangeCode.DEFINITION_ADDED, ChangeCode.PARAMETER_ADDED),
    *(ChangeCode.BODY_ADDED, ChangeCode.STATUS_ADDED, ChangeCode.HEADER_ADDED),
}
_DROPS = {ChangeCode.MEMBER_REMOVED, ChangeCode.PARAMETER_REMOVED, ChangeCode.HEADER_REMOVED}
_NOTES = {
    *(ChangeCode.FORMAT_CHANGED, ChangeCode.DEFAULT_CHANGED, ChangeCode.ACCEPTS_EVERYTHING),
    *(ChangeCode.BUDGET_SPENT, ChangeCode.NOT_COMPARED),
    *(ChangeCode.OPERATION_ID_CHANGED, ChangeCode.BASE_PATH_CHANGED),
    *_DEPRECATIONS,
}
