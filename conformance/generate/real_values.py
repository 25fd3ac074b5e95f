"""Whether the values that `--set` gives can stand where it puts them."""

from collections.abc import Iterator, Sequence

from conformance.choices import SeededChoices
from conformance.contracts.contract import Contract
from conformance.contracts.pins import Pin, pinned
from conformance.document.pointer import at, replaced
from conformance.document.values import Json
from conformance.errors import InputError
from conformance.generate.cases import Generator
from conformance.solve.search import found

_DRAWS = 100
_SIZE = 40


def with_pins(contracts: Sequence[Contract], pins: Sequence[Pin]) -> list[Contract]:
    """Each contract under the pins that have a place in it."""
    own = [[pin for pin in pins if _suits(contract, pin)] for contract in contracts]
    for pin in pins:
        if not any(pin in each for each in own):  # a slip would leave the endpoint to be blamed
            raise InputError(f"--set {pin.pointer}: {_why_not(contracts, pin)}")
    return [pinned(each, its) if its else each for each, its in zip(contracts, own, strict=True)]


def _suits(contract: Contract, pin: Pin) -> bool:
    return any(map(contract.oracle.is_valid, _holders(contract, pin)))


def _why_not(contracts: Sequence[Contract], pin: Pin) -> str:
    for contract in contracts:
        for document in _holders(contract, pin):
            return f"the schema forbids that: {contract.oracle.violations(document)[0].message}"
    return "the schema declares no such place"


def _holders(contract: Contract, pin: Pin) -> Iterator[Json]:
    generator = Generator(contract)
    for number in range(_DRAWS):
        if not found(document := generator.document(SeededChoices("pins", number), _SIZE)):
            return
        for steps in pin.places(document):
            yield replaced(document, steps, pin.value_for(at(document, steps)))
