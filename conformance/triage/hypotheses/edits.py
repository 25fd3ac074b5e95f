"""Hypotheses as edits of the schema, which predict the answer to any document.

A branch that takes too much lets in what was aimed at its neighbours. Under `oneOf`, `if`, `not` or
`contains`, it also gets valid documents refused. Only the edited schema as a whole shows that.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from conformance.document.values import ABSENT
from conformance.generate.descent import possible_subschemas
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.probed import code_of_keyword
from conformance.schema.evaluate import evaluate, holds_with
from conformance.schema.keywords import FIELDS
from conformance.schema.node import Node, reachable_from
from conformance.schema.verdict import Expect
from conformance.triage.answers import Answer, RightAnswers, Wrong
from conformance.triage.faults import INSIDE, Link, content
from conformance.triage.group import root
from conformance.triage.hypotheses.cover import LAX, Edit, Hypothesis

_BLANK = Node("", True)
_PLAIN = (INSIDE, "properties", "items", "$ref", "allOf", "type", "enum", "const", "required")
_SUSPECTS = 60
_RIGHT_ANSWERS = 300  # of each kind, besides those that are about the keyword's own subschema


def without(node: Node, keyword: str, names: Sequence[str] = ()) -> Edit:
    """`keyword` is as the schema spells it. Of `required`, only `names` go, if some are given."""
    if keyword == "required" and names:
        return [(node, lambda n: replace(n, required=[k for k in n.required if k not in names]))]
    fields = [field for each, field in FIELDS.items() if node.spelled.get(each, each) == keyword]
    blanks: dict[str, Any] = {name: getattr(_BLANK, name) for name in fields or ["refs", "never"]}
    return [(node, lambda each: replace(each, **blanks))]


def skipping(link: Link) -> Edit:
    if link.keyword == INSIDE:
        return widened(link.node, [str(link.detail)])
    if isinstance(link.detail, Node) and link.detail not in link.node.refs:
        return [(link.detail, lambda _: _BLANK)]
    return without(link.node, link.keyword)


def widened(node: Node, types: Sequence[str]) -> Edit:
    others = Node("", None, types=tuple(types))
    return [(node, lambda each: Node("", None, any_of=[replace(each), others]))]


def dropping(*nodes: Node) -> Edit:
    return [(node, lambda _: Node("", False, never=True)) for node in nodes]


def _stand_ins(edit: Edit) -> dict[Node, Node]:
    made: dict[Node, Node] = {}
    for node, change in edit:
        made[node] = change(made.get(node, node))
    return made


def unenforced(keyword: str, *, in_full: bool = True) -> Diagnosis:
    if keyword == "false":
        message = "a value is accepted where the schema allows none"
        hint = "The subschema there is `false`, which no value meets. Refuse whatever stands there."
    elif in_full:
        message = f"`{keyword}` is not enforced"
        hint = f"No document that breaks only `{keyword}` at these places was refused."
    else:
        message = f"a value that breaks `{keyword}` is accepted"
        hint = f"`{keyword}` is not enforced here, or not in full. Compare the two, edge by edge."
    return Diagnosis(f"breaks-{keyword}", message, hint, code=code_of_keyword(keyword))


class Predictor:
    def __init__(self, right: RightAnswers) -> None:
        self._right = right
        self._schema = right.contract.schema.root
        self._met = cache(self._subschemas_met)

    def flipped(self, edit: Edit, answers: Iterable[Wrong]) -> list[Wrong]:
        """Those whose documents get the wrong verdict under an edit."""
        made = _stand_ins(edit)
        near = (
            a for a in answers if _may_mend(made, a) and not made.keys().isdisjoint(self._met(a))
        )
        return [a for a in near if self._flips(made, a) and not self._is_belied(made, a)]

    def _is_belied(self, edit: Mapping[Node, Node], answer: Answer) -> bool:
        """Would it also refuse a document that was accepted with the same values there?"""
        near, own = self._right.accepted_near(answer.case), [*map(self._met(answer).get, edit)]
        return any([*map(self._met(a).get, edit)] == own and self._flips(edit, a) for a in near)

    def add_if_predicted_jointly(self, hypotheses: Sequence[Hypothesis], answer: Wrong) -> None:
        """Where a document takes several mistakes to get in, the last takes the failure."""
        near = [h for h in hypotheses if any(node in self._met(answer) for node, _ in h.edit)]
        for end in range(2, len(near) + 1):
            if self.flipped([part for each in near[:end] for part in each.edit], [answer]):
                near[end - 1].also_predicts([answer])
                return

    def frees(self, edit: Edit, answer: Answer, name: str) -> bool:
        """Does an edit stop some subschema of a document from requiring a member?"""
        made = ((node, other) for node, other in _stand_ins(edit).items() if name in node.required)
        return any(name not in other.required and node in self._met(answer) for node, other in made)

    def in_a_choice(self) -> set[Node]:
        """The subschemas whose verdicts do not simply add up to that of the document."""
        nodes = self._right.contract.layout.nodes
        if any(node.unevaluated_properties or node.unevaluated_items for node in nodes):
            return set(nodes)
        heads = (each for n in nodes for each in (*n.any_of, *n.one_of, n.not_, n.if_, n.contains))
        return set(reachable_from(list(filter(None, heads))))

    def omissions(self, rivals: Sequence[Hypothesis], eligible: set[Node]) -> Iterator[Hypothesis]:
        """Each keyword whose absence would predict all that two of the rivals do."""
        samples = {each: next(iter(each.predicted)) for each in rivals if not each.is_proved}
        counts = Counter(k for each in samples.values() for k in self._broken(each, eligible))
        for (node, keyword, *names), _ in counts.most_common(_SUSPECTS):
            edit = without(node, keyword, names)
            near = [each for each, one in samples.items() if self.flipped(edit, [one])]
            answers = [answer for each in near for answer in each.predicted]
            if near[1:] and not self._is_refuted(_stand_ins(edit), node):
                code = unenforced(keyword).code
                known = (key for each in near if each.diagnosis.code == code for key in each.roots)
                roots = [root(keyword, content([node])), *known]
                if found := self.flipped(edit, answers):
                    yield Hypothesis(unenforced(keyword), roots, found, LAX + 1, edit)

    def _flips(self, edit: Mapping[Node, Node], answer: Answer) -> bool:
        if answer.document is ABSENT or answer.case.expect is Expect.EITHER:
            return False
        is_valid = answer.case.expect is Expect.ACCEPT
        return holds_with(self._schema, answer.document, edit) != is_valid

    def _is_refuted(self, edit: Mapping[Node, Node], node: Node) -> bool:
        right = self._right
        spread = (a[:: len(a) // _RIGHT_ANSWERS + 1] for a in (right.refused, right.accepted))
        lists = (right.refused_by(node.location), *spread)
        return any(self._flips(edit, each) for answers in lists for each in answers)

    def _subschemas_met(self, answer: Answer) -> dict[Node, list[Any]]:
        """Those that judge some value of a document on any branch, with their values."""
        met: dict[Node, list[Any]] = {}
        if answer.document is not ABSENT:
            places = possible_subschemas(self._schema, answer.document, with_contains=True)
            for _, nodes, value in places:
                for node in nodes:
                    met.setdefault(node, []).append(value)
        return met

    def _broken(self, answer: Answer, eligible: set[Node]) -> list[tuple[Any, ...]]:
        found: list[tuple[Any, ...]] = []
        for node, values in self._met(answer).items():
            for outcome in (evaluate(node, value) for value in values if node in eligible):
                keywords = [keyword for keyword, _, _ in outcome.faults]
                keywords += (keyword for _, keyword, part in outcome.parts if not part.valid)
                keywords = [each for each in keywords if each in FIELDS and each != "properties"]
                found += ((node, node.spelled.get(each, each)) for each in keywords)
                found += ((node, k, *names) for k, _, names in outcome.faults if k == "required")
        return list(dict.fromkeys(found))


def _may_mend(made: Mapping[Node, Node], answer: Answer) -> bool:
    """A fault stays unless its path has an edited subschema, or one with others to turn on."""
    paths = (fault.path for fault in answer.faults if answer.case.expect is Expect.REJECT)
    return all(any(n.node in made or n.keyword not in _PLAIN for n in path) for path in paths)
