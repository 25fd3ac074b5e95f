"""Objects that satisfy a conjunction."""

from collections.abc import Iterable, Iterator
from itertools import chain

from conformance import limits
from conformance.document.values import Json
from conformance.solve.atoms import IS, Has, Members, Properties, SomeMember, none_of
from conformance.solve.conjunction import Conjunction
from conformance.solve.formula import TRUE, Formula, both
from conformance.solve.runs import LONG_RUN, run_of
from conformance.solve.search import Miss, Search, found


class ObjectShape:
    """The atoms of an object, by member name."""

    def __init__(self, search: Search, conjunction: Conjunction) -> None:
        self._search = search
        self._properties = conjunction.each(Properties)
        self._members = conjunction.each(Members)
        self.low, self.high = conjunction.sizes()
        self.required = [atom.name for atom in conjunction.each(Has)]
        self.wanted = conjunction.each(SomeMember)

    def declared(self) -> dict[str, None]:
        return dict.fromkeys(name for atom in self._properties for name in atom.named)

    def at(self, name: str) -> Formula:
        formats = self._search.formats
        return both(
            *(atom.named[name] for atom in self._properties if name in atom.named),
            *(atom.formula for atom in self._members if atom.covers(name, formats)),
        )

    def regions(
        self, names: Formula = TRUE, formula: Formula = TRUE
    ) -> Iterator[tuple[Formula, Formula]]:
        """The kinds of undeclared member that there can be, as formulas for name and value."""
        stack = [(0, both(IS["string"], names, none_of(self.declared())), formula)]
        while stack:
            index, names, formula = stack.pop()
            if not (found(self._search.solve(formula)) and found(self._search.solve(names))):
                continue
            if index == len(self._members):
                yield names, formula
                continue
            atom = self._members[index]
            stack.append((index + 1, both(names, atom.names.opposite), formula))
            stack.append((index + 1, both(names, atom.names), both(formula, atom.formula)))

    def fresh_names(self, names: Formula, taken: Iterable[str]) -> Iterator[str]:
        used = list(taken)
        while isinstance(name := self._search.solve(both(names, none_of(used))), str):
            self._search.spend(len(used) // 50, effort=len(used))
            used.append(name)
            yield name


def find_object(search: Search, conjunction: Conjunction) -> dict[str, Json] | Miss:
    shape = ObjectShape(search, conjunction)
    if shape.high is not None and max(shape.low, len(shape.required)) > shape.high:
        return Miss.EMPTY
    required = {name: shape.at(name) for name in shape.required}
    if not all(found(search.solve(formula)) for formula in required.values()):
        return Miss.EMPTY
    if not all(next(_placings(search, shape, required, atom), None) for atom in shape.wanted):
        return Miss.EMPTY
    search.spend(0, effort=2 * len(required))
    members = _with_wanted(search, shape, required, shape.wanted)
    if members is None:
        return Miss.EMPTY
    for name in _spare_names(search, shape, members) if len(members) < shape.low else ():
        search.spend(0, effort=4)
        members[name] = shape.at(name)
        if len(members) == shape.low:
            break
    if len(members) < shape.low:
        return Miss.EMPTY
    return {name: search.solve(formula) for name, formula in members.items()}


def _with_wanted(
    search: Search, shape: ObjectShape, members: dict[str, Formula], wanted: list[SomeMember]
) -> dict[str, Formula] | None:
    if not wanted:
        return members
    for name, formula in _placings(search, shape, members, wanted[0]):
        search.spend()
        if complete := _with_wanted(search, shape, {**members, name: formula}, wanted[1:]):
            return complete
        if name not in members and name not in shape.declared():
            search.doubt(Miss.BEYOND_US)  # another name of the same kind might have served
    return None


def _placings(
    search: Search, shape: ObjectShape, members: dict[str, Formula], atom: SomeMember
) -> Iterator[tuple[str, Formula]]:
    """Each member that can be the one that `atom` wants: present, declared or new."""
    room = shape.high is None or len(members) < shape.high
    for name in members | shape.declared() if room else members:
        if atom.names.holds(name):
            formula = both(members.get(name) or shape.at(name), atom.formula)
            if found(search.solve(formula)):
                yield name, formula
    for names, formula in shape.regions(atom.names, atom.formula) if room else ():
        if (fresh := next(shape.fresh_names(names, members), None)) is not None:
            yield fresh, formula


def _spare_names(search: Search, shape: ObjectShape, members: dict[str, Formula]) -> Iterator[str]:
    def undeclared() -> Iterator[str]:
        if shape.low > limits.current().max_document_size:
            search.doubt(Miss.TOO_LARGE)
            return
        for names, _ in shape.regions():
            if shape.low > LONG_RUN:
                yield from run_of(search, names)
            yield from shape.fresh_names(names, members)

    usable = (name for name in shape.declared() if found(search.solve(shape.at(name))))
    return (name for name in chain(usable, undeclared()) if name not in members)
