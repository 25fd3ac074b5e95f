"""What an implementation must do with a document."""

from enum import StrEnum


class Expect(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    EITHER = "either"
