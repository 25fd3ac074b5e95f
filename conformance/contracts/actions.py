"""What a served document offers to do, as its contract's module of rules tells the live checks."""

from msgspec import Struct

from conformance.document.values import Json


class Action(Struct, frozen=True):
    """A POST that spends from a balance. A module lists them in `actions(document)`."""

    name: str
    href: str
    input: Json  # the schema of the request
    key: str  # the member that makes a repeated request harmless
    item: str  # the member that says what is bought
    cost: int | None = None
    other_items: tuple[str, ...] = ()  # real ones, which are not on offer at `href`
