"""How much work an audit may do."""

import time

from msgspec import Struct, field


class OutOfTimeError(Exception):
    pass


class Budget(Struct, frozen=True):
    seconds: float  # for the whole audit
    steps: int  # for each question to the solver
    started: float = field(default_factory=time.monotonic)

    @property
    def deadline(self) -> float:
        return self.started + self.seconds

    def check(self) -> None:
        if time.monotonic() >= self.deadline:
            raise OutOfTimeError
