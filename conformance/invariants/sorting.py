"""A document whose member names come out in another order under each way to sort them."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from conformance.case import Case, Invariant
from conformance.contracts.contract import Contract
from conformance.document.parse import parse
from conformance.document.pointer import at, pointer, replaced, steps_to
from conformance.document.values import Json
from conformance.document.write import write
from conformance.generate.labels import relabelled
from conformance.generate.mistakes import EXTRA, NAME
from conformance.schema.verdict import Expect

# Each pair tells code points from one of: UTF-16 code units, JavaScript's own order, a locale's.
_PAIRS = {"planes": ("\U0001f600", "\uff21"), "numerals": ("9", "10"), "cases": ("a", "B")}
_ATTEMPTS = 50


def with_awkward_names(sweep: Iterable[Case], contract: Contract, _: Json) -> Iterator[Case]:
    """Each pair once, in the first object that is seen to take names of a document's choosing."""
    wanted, attempts = dict(_PAIRS), 0
    for case in sweep:
        yield case
        if case.mistake in (EXTRA, NAME) and case.expect is Expect.ACCEPT and attempts < _ATTEMPTS:
            attempts += 1
            for kind, names in list(wanted.items()):
                if named := _with_names(case, kind, names, contract):
                    del wanted[kind]
                    yield named


def _with_names(case: Case, kind: str, names: tuple[str, ...], contract: Contract) -> Case | None:
    document = parse(case.text)
    steps = steps_to(document, case.pointer)
    if not steps or not isinstance(holder := at(document, steps[:-1]), dict):
        return None
    wider = replaced(document, steps[:-1], dict.fromkeys(names, at(document, steps)) | holder)
    named = relabelled(contract, case, write(wider))
    if named.expect is not Expect.ACCEPT:
        return None
    name = f"{Invariant.CANONICAL}:{case.name}-sorted-{kind}"
    place = pointer((*steps[:-1], names[0]))
    return replace(named, id=name, invariant=Invariant.CANONICAL, pointer=place)
