"""Which of a run's cases one process sends."""

import re
import zlib
from collections import Counter
from collections.abc import Callable
from typing import TypeAlias

from msgspec import Struct

from conformance.case import Case
from conformance.errors import InputError
from conformance.schema.verdict import Expect

SubjectKey: TypeAlias = tuple[str, str, str]  # target, contract, entry point
Dealer: TypeAlias = Callable[[Case, bool], bool]  # given a case, and whether it is followed up


class Share(Struct, frozen=True):
    """All of them."""

    is_whole = True
    is_merged_offline = False  # by a process that has no target to ask

    @property
    def notes(self) -> tuple[str, ...]:
        return ()

    def dealer(self, subject: SubjectKey) -> Dealer:
        """It is shown every case of the subject, in order."""
        return lambda case, is_anchor: True


class Shard(Share, frozen=True):
    index: int  # from 1
    count: int
    is_whole = False
    is_merged_offline = True

    @classmethod
    def of(cls, text: str) -> "Shard":
        found = re.fullmatch(r"\s*([0-9]{1,4})\s*/\s*([0-9]{1,4})\s*", text)
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise InputError(f"--shard takes I/N with I from 1 to N, such as 1/4, not {text!r}")
        return cls(int(found[1]), int(found[2]))

    @property
    def notes(self) -> tuple[str, ...]:
        return (f"this is shard {self} alone; `conformance merge` gives the verdict",)

    def __str__(self) -> str:
        return f"{self.index}/{self.count}"

    def dealer(self, subject: SubjectKey) -> Dealer:
        dealt: Counter[bool] = Counter()

        def deals(case: Case, is_anchor: bool) -> bool:
            if case.is_recorded:  # another shard may be adding to the corpus
                return zlib.crc32(case.id.encode()) % self.count == self.index - 1
            dealt[is_anchor] += 1  # apart, as each anchor brings a dozen requests
            return (dealt[is_anchor] - 1) % self.count == self.index - 1

        return deals


class ValidCases(Share, frozen=True):
    """What it takes to trace a refusal to its cause."""

    is_merged_offline = True

    def dealer(self, subject: SubjectKey) -> Dealer:
        return lambda case, is_anchor: case.expect is Expect.ACCEPT


class AllShards(Share, frozen=True):
    recorded: frozenset[str]  # the corpus as it was before any of them added to it

    def dealer(self, subject: SubjectKey) -> Dealer:
        return lambda case, is_anchor: not case.is_recorded or case.id in self.recorded
