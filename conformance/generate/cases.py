"""The cases of one contract: the sweep, random ones, and shrinking."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Set
from functools import cached_property
from hashlib import blake2b
from itertools import chain, islice
from typing import TYPE_CHECKING

from msgspec.structs import replace

from conformance import limits
from conformance.case import Case, Mistake, Tier
from conformance.choices import Choices, SeededChoices, pick
from conformance.contracts.authoring import Example
from conformance.contracts.contract import Contract
from conformance.document.pointer import Steps, pointer
from conformance.document.spellings import spellings
from conformance.document.values import Json
from conformance.document.write import write
from conformance.generate import mistakes
from conformance.generate.builder import CaseBuilder
from conformance.generate.coverage import CoverageSummary
from conformance.generate.frame import Frame
from conformance.generate.fullest import fullest, without_required
from conformance.generate.near_misses import NearMisses
from conformance.generate.probes.text import whole_texts
from conformance.generate.sampler import Sampler
from conformance.generate.shrink import shrink
from conformance.generate.site import Logic, Site
from conformance.generate.sweep import Candidate, Sweep
from conformance.schema.node import Node
from conformance.schema.verdict import DEPTH, SIZE, Expect
from conformance.solve.formula import Formula
from conformance.solve.search import Miss, found

if TYPE_CHECKING:
    from conformance.generate.search import Exploration

SIZES = (2, 5, 10, 20, 20, 40, 60, 100, 160, 300)
_RICH = 12  # documents in the sweep that mix many members and branches
_OMISSIONS = 20  # of required members, from the document that has all the optional ones
_BEFORE_A_NAME = re.compile(r"^#(/(\$defs|definitions|components/schemas)/)?")
_TRIES = 12
_STANDING = 8  # entry points, for a whole file of definitions
_FAULTS_OF_A_HOST = 5  # finding a document's places costs more than spoiling one
_ORDINARY_WORK = 2_000  # of one document, of about a thousand values
_SHARE_OF_RANDOM = 10  # of the limit on work, for random documents that can only be vast
_HINDRANCES = {
    Miss.EMPTY: "the schema accepts nothing",
    Miss.TOO_LARGE: "it would be past --max-document-size or --max-depth",
    Miss.BEYOND_US: "the search gave up, perhaps at --max-automaton-states",
}
_SEARCHED_SHARE, _MOST_SEARCHED = 5, 1_000  # one random case in five comes from Hypothesis
_PER_GRAFT = 16  # of those, for each subschema that goes to hypothesis-jsonschema


class Generator:
    """`context` is a deployment's own; without one, each case gets a context that suits it.

    `swept_elsewhere` are definitions that are entry points of the same run. Where this one uses
    them, the sweep only meets their keywords and those of their own members.
    """

    def __init__(
        self, contract: Contract, context: Json = None, swept_elsewhere: Set[Node] = frozenset()
    ) -> None:
        self.contract = contract
        self._context = context
        self._swept_elsewhere = swept_elsewhere
        self._builder = CaseBuilder(contract, context)
        # Documents that keep a retired `dependencies` too are `accept`, and the others `either`.
        self._root = contract.schema.legacy_root
        self._logic = Logic(contract.defining_role_of)
        if not _stands_for_its_file(contract.schema.root, swept_elsewhere):
            self._logic.firsts = None
        budget = limits.current().max_sweep_steps
        self._sweep = Sweep(self._logic, self._root, self._admit, budget, swept_elsewhere)
        self._dropped = 0
        self._cut_short = False
        self._faults: dict[str, None] = {}
        self._explored: dict[str, Exploration] = {}  # by the text of each case

    def for_contract(self, contract: Contract) -> "Generator":
        """The same sweep, for a copy of the contract that fits documents in another way."""
        return Generator(contract, self._context, self._swept_elsewhere)

    def sweep(self) -> Iterator[Case]:
        """The same cases on every run, breadth first. The first is the plainest valid document."""
        sent: dict[bytes, str] = {}  # the first id of each text
        uses: Counter[str] = Counter()

        def numbered(case: Case, tier: Tier = Tier.KEYWORD) -> Case:
            uses[case.id] += 1
            again = f"~{uses[case.id]}" if uses[case.id] > 1 else ""
            case = replace(case, tier=tier) if case.tier is Tier.KEYWORD else case
            return self.named(case, case.name + again)

        for case, deliberate in self._breadth():
            if (digest := _digest(case)) not in sent or deliberate:
                sent.setdefault(digest, case.id)
                yield numbered(case)
        # A text keeps the id that it has in this pass, whatever the first took: waivers store ids.
        seen = set()
        for case in self._sweep.depth():
            if (digest := _digest(case)) not in seen and sent.get(digest) != case.id:
                yield numbered(case, Tier.VALUE)
            seen.add(digest)
        seen.update(sent)
        for case in chain(
            self._sweep.runtimes(), self._fullest_cases(), self._sweep.promises(self.contract)
        ):
            if (digest := _digest(case)) not in seen:
                seen.add(digest)
                yield numbered(case, Tier.RUNTIME)

    def coverage(self) -> CoverageSummary:
        schema = self._logic.formula(self.contract.schema.root)
        verdicts = (("nothing", schema), ("everything", schema.opposite))
        accepts = next((n for n, goal in verdicts if self._logic.solve(goal) is Miss.EMPTY), None)
        cut_short = self._cut_short or self._sweep.cut_short
        places, thinned = tuple(self._sweep.places), len(self._sweep.thinned)
        return CoverageSummary(
            places, accepts, self._dropped, cut_short, thinned, tuple(self._faults)
        )

    def why_none_is_valid(self) -> str | None:
        """None if a valid document can be made."""
        answer = self._logic.solve(self._logic.formula(self._root))
        return None if found(answer) else f"no valid document could be made: {_HINDRANCES[answer]}"

    def rules_left_broken(self) -> list[str]:
        """Those that the plainest document, or the fullest, still breaks once it is fitted."""
        documents = (
            self._logic.solve(self._logic.formula(self._root)),
            fullest(self._logic, self._root),
        )
        names: dict[str, None] = {}
        for document in filter(found, documents):
            fitted = self._builder.fitted(document, SeededChoices("texts"))
            if self.contract.oracle.is_valid(fitted[0]):
                breaches = self.contract.rulebook.judge(*fitted).broken
                names |= dict.fromkeys(breach.rule for breach in breaches)
        return list(names)

    def random(
        self, seed: int, count: int, valid_only: bool = False, hypothesis: bool = True
    ) -> Iterator[Case]:
        """`count` cases, or none if the schema accepts nothing. Every other is a near miss."""
        searched: Iterator[Case] = iter(())
        first_searched = count - min(count // _SEARCHED_SHARE, _MOST_SEARCHED) * hypothesis
        work_left = limits.current().max_sweep_steps // _SHARE_OF_RANDOM
        choices = SeededChoices(seed)
        spoilt = self._spoilt(choices, SIZES[:-3])
        for number in range(count):
            if work_left < 0:
                self._cut_short = True
                return
            if number == first_searched and not found(self._outsize_plainest):
                searched = self._searched(seed, count - number, valid_only)
            case = next(searched, None)
            if case is None and number % 2 and not valid_only:
                case = next(spoilt)
            if case := case or self.valid(choices):
                yield self.named(case, f"random:{number}")
                work_left -= self._excess_of(case)

    def valid(self, choices: Choices, sizes: tuple[int, ...] = SIZES) -> Case | None:
        """An `accept` case; or an `either` one, if that is all that the schema leaves."""
        case, size = None, pick(choices, sizes)
        for attempt in range(_TRIES):
            if not found(document := self.document(choices, size >> attempt)):
                return None
            drawn = self.case("random", document, mistakes.RANDOM, choices)
            if drawn.expect is Expect.ACCEPT:
                return drawn
            if drawn.expect is Expect.EITHER and found(self._outsize_plainest):
                return self.case("random", self._outsize_plainest, mistakes.RANDOM, choices)
            if drawn.expect is Expect.EITHER:
                case = drawn
            else:
                self._dropped += 1
        return case

    def near_miss(self, choices: Choices, sizes: tuple[int, ...] = SIZES[:-3]) -> Case | None:
        return next(self._spoilt(choices, sizes))

    def document(self, choices: Choices, size: int) -> Json | Miss:
        """A value that is valid under the schema, and not yet fitted to the rules."""
        return self._sampler.draw(self._schema, choices, size)

    def case(
        self,
        name: str,
        document: Json,
        mistake: Mistake,
        choices: Choices | None = None,
        keep: Steps | None = None,
    ) -> Case:
        """Fit and label a document that was made elsewhere. Fitting leaves `keep` alone."""
        return self._builder.of_document(
            name, document, mistake, choices or SeededChoices(name), keep
        )

    def shrink(self, case: Case, still_fails: Callable[[Case], bool]) -> Case:
        """Hypothesis first shrinks a case that it chose. Then the document itself is edited."""
        if exploration := self._explored.get(case.text):
            drawn = next(each for each in exploration.cases if each.text == case.text)
            simpler = exploration.shrunk(drawn, lambda new: still_fails(replace(new, id=case.id)))
            case = case if simpler is drawn else replace(simpler, id=case.id)
        return shrink(self.contract, case, still_fails)

    @cached_property
    def _random_logic(self) -> Logic:
        """Apart from the sweep's, so that random cases do not depend on whether that has run."""
        return Logic(self.contract.defining_role_of)

    @cached_property
    def _schema(self) -> Formula:
        return self._random_logic.formula(self._root)

    @cached_property
    def _outsize_plainest(self) -> Json | Miss:
        """The plainest document, if it is so large or deep that retries would cost and not help."""
        plainest = self._random_logic.solve(self._schema)
        is_outsize = found(plainest) and (
            _work_of(write(plainest)) > _ORDINARY_WORK
            or not {SIZE, DEPTH}.isdisjoint(self.contract.oracle.label_value(plainest).latitude)
        )
        return plainest if is_outsize else Miss.EMPTY

    @cached_property
    def _sampler(self) -> Sampler:
        return Sampler(self._random_logic)

    @cached_property
    def _near_misses(self) -> NearMisses:
        return NearMisses(self.contract, self._random_logic)

    def _spoilt(self, choices: Choices, sizes: tuple[int, ...]) -> Iterator[Case | None]:
        """Near misses without end, a few from each document. None if many in a row give none."""
        barren = 0
        while True:
            if barren == _TRIES or not found(host := self.document(choices, pick(choices, sizes))):
                barren = 0
                yield None
                continue
            barren += 1
            for candidate in self._near_misses.spoilt(host, choices, _FAULTS_OF_A_HOST):
                case = self._builder.of_candidate(candidate, choices)
                if case.expect is Expect.REJECT:
                    barren = 0
                    yield case

    def _excess_of(self, case: Case) -> int:
        excess = _work_of(case.text) - _ORDINARY_WORK
        return excess if excess > 0 and found(self._outsize_plainest) else 0

    def _searched(self, seed: int, count: int, valid_only: bool) -> Iterator[Case]:
        """Cases that Hypothesis chooses, the first few through hypothesis-jsonschema."""
        from conformance.generate import search, second_source

        choices = SeededChoices(seed, "searched")
        for _ in range(math.ceil(count / _PER_GRAFT)):
            if not found(host := self.document(choices, 10)):
                return
            try:
                for document in second_source.grafts(self.contract, host, choices):
                    case = self.case("random", document, mistakes.RANDOM, choices)
                    if case.expect is Expect.ACCEPT:
                        count -= 1
                        yield case
            except second_source.SecondSourceError as error:
                self._faults[str(error)] = None
        source = search.strategy(self.valid, Expect.ACCEPT, steady=True)
        if not valid_only:
            source |= search.strategy(self.near_miss, Expect.REJECT, steady=True)
        exploration = search.Exploration(source, seed, max(count, 1))
        self._explored |= {case.text: exploration for case in exploration.cases}
        yield from exploration.cases

    def named(self, case: Case, name: str) -> Case:
        """Ids hold the entry point, so that they are unique among all of a contract's cases."""
        entry = _BEFORE_A_NAME.sub("", self.contract.entry)
        joint = ":" if entry and not name.startswith(("/", ":", "@")) else ""
        return replace(case, id=f"{case.invariant}:{entry}{joint}{name}")

    def _breadth(self) -> Iterator[tuple[Case, bool]]:
        """Each case, and whether it counts even if another case has had the same text."""
        for case in self._sweep.keywords():
            yield case, False
        base = Site.root(self._logic, self._root).base
        if not isinstance(base, Frame):
            return
        for case in self._whole_document_cases(base.value):
            yield case, False
        choices = SeededChoices("examples")

        def drawn() -> Json:  # with impossible dates left in, as a rule may be about those
            document = self.document(choices, pick(choices, SIZES[:3]))
            return self.contract.ordinary.document(document, dates=False)

        for example in self.contract.rulebook.examples(drawn, choices, self._context):
            yield self._builder.of_example(self._with_real_dates(example)), True

    def _with_real_dates(self, example: Example) -> Example:
        """Unless the rules would then say something else of it."""
        rulebook, oracle = self.contract.rulebook, self.contract.oracle
        if rulebook.has_fit or not oracle.is_valid(example.document):
            return example
        document = self.contract.ordinary.document(example.document, example.steps)
        before, after = (
            rulebook.judge(each, example.context) for each in (example.document, document)
        )
        return replace(example, document=document) if before == after else example

    def _whole_document_cases(self, plainest: Json) -> Iterator[Case]:
        document, context = self._builder.fitted(plainest, SeededChoices("texts"))
        for kind, mistake, text in whole_texts(document):
            yield _of_parsers(self._builder.of_text(f":{kind}", text, mistake, context))
        for kind, text in spellings(document):
            name = f":spelt-{kind}"
            yield _of_parsers(self._builder.of_text(name, text, mistakes.WHITESPACE, context))
        for number in range(1 if found(self._outsize_plainest) else _RICH):
            if case := self.valid(SeededChoices("rich", number), SIZES[2:-3]):
                yield replace(case, id=f"{case.invariant}::rich-{number}", tier=Tier.VALUE)

    def _fullest_cases(self) -> Iterator[Case]:
        if self._sweep.cut_short or not found(document := fullest(self._logic, self._root)):
            return
        mistake = mistakes.MISSING_BESIDE_OTHERS
        omissions = without_required(document, self.contract.oracle)
        for node, steps, rest in islice(omissions, _OMISSIONS):
            place = pointer(steps)
            case = self.case(f"{place}:{mistake.name}", rest, mistake, keep=steps)
            if case.expect is Expect.REJECT:
                case = replace(case, pointer=place, place=place, tier=Tier.VALUE)
                yield replace(case, keyword="required", location=node.location)

    def _admit(self, candidate: Candidate) -> tuple[Case | None, bool]:
        probe = candidate.probe
        choices = SeededChoices(candidate.site.name, probe.kind)
        case = self._builder.of_candidate(candidate, choices)
        self._logic.charge(_work_of(case.text))
        if probe.raw is not None:
            return _of_parsers(case), False
        if case.latitude:
            return case, False
        if (case.expect is not Expect.REJECT) != candidate.valid:
            self._dropped += 1
            return None, False
        return case, True


def _of_parsers(case: Case) -> Case:
    return replace(case, tier=Tier.RUNTIME)


def _stands_for_its_file(root: Node, others: Set[Node]) -> bool:
    """Many entry points share one parser, so only a few of them get the long lists of probes."""
    rank = sum(other.location < root.location for other in others)
    return rank % (len(others) // _STANDING + 1) == 0


def _digest(case: Case) -> bytes:
    return blake2b(
        (case.drawn or case.text).encode(errors="surrogatepass"), digest_size=12
    ).digest()


def _work_of(text: str) -> int:
    """Of writing and judging a document. Its values count for far more than their lengths."""
    return 2 * sum(map(text.count, ",[{")) + len(text) // 200
