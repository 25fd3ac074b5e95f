"""Where targets answer one document differently, though none of them need be wrong."""

import hashlib
import pickle
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import cached_property
from itertools import combinations, groupby

from msgspec.structs import replace

from conformance.case import Case
from conformance.contracts.contract import Contract
from conformance.engine.commands import Reproducer
from conformance.engine.job import Job
from conformance.errors import InputError
from conformance.invariants.disagreements import Aspect, answers_of, diagnosis_of
from conformance.invariants.exchange import Exchange, Repeat
from conformance.results import Disagreement, Side, Witness

_TABLES = """
    CREATE TABLE cases (key BLOB PRIMARY KEY, pickled BLOB);
    CREATE TABLE answers (key BLOB, aspect, target, answer BLOB, PRIMARY KEY (key, aspect, target));
"""
_DISPUTED = """
    SELECT key, aspect, target, answer FROM answers WHERE (key, aspect) IN (
        SELECT key, aspect FROM answers GROUP BY key, aspect HAVING min(answer) < max(answer)
    ) ORDER BY key, aspect, target
"""


class Disagreements:
    """The answers to one entry point. Targets run in turn, so these wait in a temporary file."""

    def __init__(self, contract: Contract, job: Job) -> None:
        self._contract = contract
        self._job = job
        self._targets: list[str] = []

    @cached_property
    def _store(self) -> sqlite3.Connection:
        store = sqlite3.connect("")
        store.executescript(_TABLES)
        return store

    def observer(self, target: str) -> Callable[[Exchange], None]:
        self._targets.append(target)
        number = len(self._targets) - 1
        return lambda exchange: self._note(number, exchange)

    def _note(self, target: int, exchange: Exchange) -> None:
        if exchange.repeat not in (None, Repeat.SPELLING):
            return
        case = exchange.case
        for aspect, answer in answers_of(exchange):
            key = hashlib.sha256(_encoded(f"{case.id}\0{case.text}")).digest()[:16]
            row = (key, aspect.value, target, _encoded(answer))
            try:
                add = self._store.execute
                add("INSERT OR IGNORE INTO cases VALUES (?, ?)", (key, pickle.dumps(case)))
                add("INSERT OR IGNORE INTO answers VALUES (?, ?, ?, ?)", row)
            except sqlite3.OperationalError as error:
                raise InputError(f"cannot keep the answers in a temporary file: {error}") from None

    def finish(self) -> list[Disagreement]:
        with closing(self._store):
            return joined(self._disputes())

    def _disputes(self) -> Iterator[Disagreement]:
        for (key, aspect), rows in groupby(self._store.execute(_DISPUTED), lambda row: row[:2]):
            sides: dict[str, list[str]] = {}
            for *_, target, answer in rows:
                text = answer.decode(errors="surrogatepass")
                sides.setdefault(text, []).append(self._targets[target])
            found = self._store.execute("SELECT pickled FROM cases WHERE key = ?", (key,))
            case = pickle.loads(found.fetchone()[0])
            cause = diagnosis_of(Aspect(aspect), case, list(sides))
            witness = self._witness(case, tuple(Side(a, tuple(t)) for a, t in sides.items()))
            name, entry = self._contract.name, self._contract.entry
            yield Disagreement(name, entry, cause.message, cause.hint, 1, (witness,))

    def _witness(self, case: Case, sides: tuple[Side, ...]) -> Witness:
        targets = (side.targets[0] for side in sides)
        command = Reproducer.of(self._job, self._contract.spec, *targets)(case.id)
        return Witness(case.id, case.text, case.pointer, sides, command)


def joined(disagreements: Iterable[Disagreement]) -> list[Disagreement]:
    """One for each cause. The result is the same in whatever portions they come."""
    causes: dict[tuple[str, str, str], Disagreement] = {}
    for each in disagreements:
        key = (each.contract, each.entry, each.message)
        if known := causes.get(key):
            witnesses = _best_for_each_pair((*known.witnesses, *each.witnesses))
            each = replace(known, cases=known.cases + each.cases, witnesses=witnesses)
        causes[key] = each
    return [causes[key] for key in sorted(causes)]


def _best_for_each_pair(witnesses: Iterable[Witness]) -> tuple[Witness, ...]:
    """Any two targets that differ are shown to, by a document that parts many and is short."""
    kept: list[Witness] = []
    shown: set[frozenset[str]] = set()
    for each in sorted(witnesses, key=lambda w: (-len(_parted(w)), len(w.text), w.id, w.text)):
        if not _parted(each) <= shown:
            kept.append(each)
            shown |= _parted(each)
    return tuple(kept)


def _parted(witness: Witness) -> set[frozenset[str]]:
    pairs = combinations(witness.sides, 2)
    return {frozenset((a, b)) for one, other in pairs for a in one.targets for b in other.targets}


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
