"""How an option is declared."""

import math
from typing import Any, Literal, NamedTuple, get_args, get_origin

from msgspec import Struct
from msgspec.structs import replace


class Bounds(Struct, frozen=True):
    text: str  # completes "--flag takes"
    least: float
    most: float = math.inf
    is_above: bool = False  # `least` itself is out
    or_zero: bool = False

    def allows(self, value: float) -> bool:
        is_enough = value > self.least if self.is_above else value >= self.least
        return (is_enough and value <= self.most) or (self.or_zero and value == 0)


COUNT = Bounds("a count, 0 or more", 0, 10**12)


class Flag(Struct, frozen=True):
    """How a field is given, and which commands take it."""

    commands: str
    metavar: str
    help: str
    range: Bounds | None = None
    is_path: bool = False  # in a settings file, it is relative to that file
    is_repeated: bool = True  # in the command that shows a finding again
    is_setting: bool = True
    helps: dict[str, str] = {}

    def but(self, **helps: str) -> "Flag":
        """With another help text in these commands."""
        return replace(self, helps=helps)


class Option(NamedTuple):
    name: str
    kind: Any
    flag: Flag

    @property
    def is_list(self) -> bool:
        return get_origin(self.kind) is tuple

    @property
    def scalar(self) -> type:
        """What one word of a command line is read as."""
        kinds = self.kind, *get_args(self.kind)
        return next((each for each in (bool, int, float) if each in kinds), str)

    @property
    def choices(self) -> tuple[str, ...]:
        kinds = self.kind, *get_args(self.kind)
        return next((get_args(each) for each in kinds if get_origin(each) is Literal), ())


def switch(commands: str, text: str, *, is_setting: bool = True, repeated: bool = False) -> Flag:
    return Flag(commands, "", text, is_repeated=repeated, is_setting=is_setting)


def file(commands: str, text: str, metavar: str = "FILE", *, repeated: bool = True) -> Flag:
    return Flag(commands, metavar, text, is_path=True, is_repeated=repeated)


def seconds(commands: str, text: str) -> Flag:
    return Flag(commands, "S", text, Bounds("seconds, above 0 and up to 86,400", 0, 86_400, True))


def own(commands: str, metavar: str, text: str, range: Bounds | None = None) -> Flag:
    """One that the command for a finding sets in its own way."""
    return Flag(commands, metavar, text, range, is_repeated=False)


def once(commands: str, metavar: str, text: str, range: Bounds | None = None) -> Flag:
    """One that is for one call only, and so has no key in the settings."""
    return Flag(commands, metavar, text, range, is_repeated=False, is_setting=False)
