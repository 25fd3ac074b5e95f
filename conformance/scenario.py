"""A scenario: the steps that it takes to show a failure, where one document does not."""

from msgspec import Struct

SEQUENCE = "#/sequence"  # the entry point under which a corpus keeps steps


class Step(Struct, frozen=True, omit_defaults=True):
    """A request with no real id or unique value in it yet, so that it can be made again."""

    operation: str
    entry: str | None = None  # of the input that `text` is for; the others are as in the control
    text: str | None = None  # with an entry and no text, there is no body
    creates: bool = False  # a PUT goes to an id that is not in use
    name: int = 0  # in a sequence, of what it makes
    on: int | None = None  # the name of the resource that it is about


class Scenario(Struct, frozen=True):
    """It has been played and reduced by the phase that made it, so triage only groups it."""

    steps: tuple[Step, ...] | None = None  # of a whole API, which a corpus can play again
    curl: str | None = None  # its requests, one a line
    related: tuple[str, ...] = ()  # the other documents that it takes
    only: tuple[str, ...] = ()  # the ids of the cases that show it; none for the whole run
    other_target: str | None = None  # that it takes to show it
    value: str | None = None  # the JSON text at the failure's pointer
