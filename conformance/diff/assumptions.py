"""What a comparison assumes of writers, and how long it may take."""

from enum import StrEnum

from msgspec import Struct

from conformance.config import BUDGETS

DEFAULT_BUDGET = BUDGETS["diff"]


class MemberPolicy(StrEnum):
    OPEN = "open"  # a writer may add any member that its schema allows
    DECLARED = "declared"  # where an object lists its members, a writer sends only those


class Assumptions(Struct, frozen=True):
    members: MemberPolicy = MemberPolicy.OPEN
    budget: float = DEFAULT_BUDGET  # for each pair of schemas that differ
    withheld: str = ""  # the annotation of the members that a writer leaves out
    server_writes: bool = False  # so an old client needs old readers to accept new documents
    is_api: bool = False

    @property
    def reads_declared(self) -> bool:
        """A reader reads only the members that it declares."""
        return self.is_api or self.members is MemberPolicy.DECLARED
