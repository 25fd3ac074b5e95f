"""How an implementation under this folder says what the suite must find in it."""

import re
from dataclasses import dataclass

REGISTERED = {}


@dataclass(frozen=True)
class Entry:
    name: str
    build: type
    breaks: str | None = None  # the invariant that must fail; None for a correct implementation
    also: tuple[str, ...] = ()  # invariants that the same mistake may break as well
    findings: int = 0  # the most findings that a reader should have to go through

    @property
    def contract(self):
        return self.build.contract


def faulty(breaks, *, also=(), findings=2):
    return lambda build: _register(build, breaks, also, findings)


def correct(build):
    return _register(build)


def _register(build, *verdict):
    family = re.match("[a-z]+", build.contract)[0]
    name = family + re.sub("[A-Z]", lambda capital: "-" + capital[0].lower(), build.__name__)
    assert name not in REGISTERED, name
    REGISTERED[name] = Entry(name, build, *verdict)
    return build
