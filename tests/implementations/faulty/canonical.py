"""Verid implementations whose canonical form is not stable, or not one to one."""

import itertools
import json
import os
from decimal import Decimal

from tests.implementations.registry import faulty
from tests.implementations.verid import Verid

COMPACT = (",", ":")


class OwnProfile(Verid):
    """No bytes to compare with: only the properties can show the mistake."""

    can = ("canonical",)
    profile = "own"


class ChangesPredicates(OwnProfile):
    def canonical(self, document):
        if "predicates" in document:
            document = document | {"predicates": self.change(document["predicates"])}
        return super().canonical(document)


@faulty("canonical")
class KeepsMemberOrder(OwnProfile):
    def canonical(self, document):
        return json.dumps(document, separators=COMPACT)


@faulty("canonical")
class SortsOnlyTheTopLevel(OwnProfile):
    def canonical(self, document):
        return json.dumps(dict(sorted(document.items())), separators=COMPACT)


@faulty("canonical")
class KeepsTheSpellingOfANumber(OwnProfile):
    def count(self, value):
        whole = super().count(value)
        return float(whole) if type(value) is Decimal else whole


@faulty("canonical")
class SortsPredicates(ChangesPredicates):
    def change(self, predicates):
        return sorted(predicates, key=lambda predicate: json.dumps(predicate, sort_keys=True))


@faulty("canonical")
class DropsRepeatedPredicates(ChangesPredicates):
    def change(self, predicates):
        return [p for index, p in enumerate(predicates) if p not in predicates[:index]]


@faulty("canonical", also=("decimals",))
class NormalisesScale(ChangesPredicates):
    def change(self, predicates):
        return [
            p | {"value": f"{Decimal(p['value']).normalize():f}"} if p["type"] == "amount" else p
            for p in predicates
        ]


@faulty("canonical", also=("versioning",))
class LeavesOutHashed(ChangesPredicates):
    def change(self, predicates):
        return [{name: p[name] for name in p if name != "hashed"} for p in predicates]


@faulty("canonical", also=("versioning",))
class EmptyIsTheSameAsAbsent(OwnProfile):
    def canonical(self, document):
        return super().canonical({"predicates": []} | document)


@faulty("canonical")
class OrderChangesWithEachStart(OwnProfile):
    """As a hash map with a random seed does."""

    starts = itertools.count(os.getpid())  # unlike chance, never the same twice in a row

    def __init__(self):
        super().__init__()
        orders = list(itertools.permutations(self.envelope))
        self.order = orders[next(self.starts) % len(orders)]

    def canonical(self, document):
        members = json.loads(super().canonical(document))
        names = [name.rstrip("?") for name in self.order]
        return json.dumps({name: members[name] for name in names if name in members})


@faulty("canonical")
class HasSpacesThatItsProfileLacks(Verid):
    def canonical(self, document):
        return json.dumps(document, sort_keys=True)


@faulty("canonical")
class EndsInANewline(Verid):
    """As Go's `json.Encoder` does."""

    profile = "rfc8785"

    def canonical(self, document):
        return super().canonical(document) + "\n"


@faulty("canonical")
class SortsShortNamesFirst(Verid):
    """As canonical CBOR does."""

    def canonical(self, document):
        def shortest_first(pairs):
            return dict(sorted(pairs, key=lambda pair: len(pair[0])))

        members = json.loads(super().canonical(document), object_pairs_hook=shortest_first)
        return json.dumps(members, separators=COMPACT)
