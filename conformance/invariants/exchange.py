"""One document and what the target said to it, with all that the invariants work out from that."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from operator import is_
from typing import NamedTuple

from msgspec.structs import replace

from conformance.case import Case, Invariant
from conformance.document.canonical import OLPC, to_binary64
from conformance.document.differences import Difference, differences
from conformance.document.parse import parse
from conformance.document.pointer import Steps, at, replaced
from conformance.document.values import ABSENT, Json, is_number
from conformance.errors import InputError
from conformance.generate.strings.mistakes import WIDE_OFFSET
from conformance.invariants.diagnoses import Diagnosis, likely_cause
from conformance.invariants.outputs import Output, read_output
from conformance.invariants.roles import keeps_role
from conformance.invariants.signed import Signed
from conformance.invariants.terms import Terms
from conformance.invariants.tolerance import Needed
from conformance.schema.implementation_defined import doubt
from conformance.schema.node import Node
from conformance.schema.verdict import DUPLICATE_KEY, FORMAT, KEPT_IF_TAKEN, LOOSE_DECIMAL, Expect
from conformance.targets.base import Crash, Reply
from conformance.targets.protocol import UNWRITTEN

_OFFSET = re.compile(r"[+-](?:[01][0-9]|2[0-3]):[0-5][0-9]\Z")


class Repeat(Enum):
    """Why a value that was accepted is sent once more."""

    SPELLING = auto()
    FIXED_POINT = auto()
    AGAIN = auto()
    RESTART = auto()


class Change(NamedTuple):
    field: str
    difference: Difference
    diagnosis: Diagnosis
    owner: Invariant | None  # by the role of the place
    tolerable: Needed = ()


@dataclass
class Exchange:
    terms: Terms
    case: Case
    outcome: Reply | Crash
    first: "Exchange | None" = None  # the exchange that this one follows up
    repeat: Repeat | None = None

    def __post_init__(self) -> None:
        self.reply = self.outcome if isinstance(self.outcome, Reply) else None
        self.accepted = self.reply is not None and self.reply.accepted
        self.expected = self.terms.expects(self.case)
        self.owner = self.terms.owner(self.case)
        # Is there a value that the outputs must hold?
        self.is_held = self.accepted and (
            self.expected is Expect.ACCEPT
            or self._is_open_only_for(*KEPT_IF_TAKEN)
            or (self._is_open_only_for(FORMAT, *KEPT_IF_TAKEN) and self._keeps_its_formats())
        )
        self.has_duplicate_key = self.accepted and self._is_open_only_for(DUPLICATE_KEY)
        if self.is_wrongly_refused and self.terms.can("canonical") and self._signed.is_impossible:
            self.expected = Expect.EITHER
        if self.terms.tolerate and self._takes_invalid_json:
            self._excuse()
        is_doubtful = self.terms.tolerate and self.is_wrongly_refused
        if is_doubtful and self.terms.tolerator.may_refuse(self.document):
            self.expected = Expect.EITHER

    def _keeps_its_formats(self) -> bool:
        """Whether all that breaks a format is a decimal or a real offset, which must come back."""
        contract = self.terms.contract
        if not (self.terms.can("emit") and _may_be_kept(self.case)):
            return False
        for steps, nodes in contract.nodes_in(self.document).items():
            value = at(self.document, steps)
            plain = _OFFSET.sub("Z", value) if type(value) is str else value
            is_broken = any(doubt(node, plain) for node in nodes)
            if is_broken and contract.role_map.must_accept(nodes) is None:
                return False
        return True

    @property
    def _takes_invalid_json(self) -> bool:
        if not (self.accepted and self.expected is Expect.REJECT) or self.case.rule:
            return False
        try:
            return self.document is not ABSENT
        except InputError:
            return False

    def _excuse(self) -> None:
        """A document that is valid but for its tolerated parts is judged as that valid one."""
        reading = self.terms.tolerator.reading(self.document)
        if reading is not ABSENT:
            label = self.terms.contract.oracle.label_value(reading)
            self.expected = Expect.EITHER
            self.is_held = KEPT_IF_TAKEN.issuperset(label.latitude)

    @property
    def tolerable(self) -> Needed:
        """The further names under which the target could give this wrong answer."""
        tolerator = self.terms.tolerator
        if self.is_wrongly_refused:
            return tolerator.needed_to_refuse(self.document)
        needed = tolerator.needed_for(self.case, self.document) if self._takes_invalid_json else ()
        if needed and self._written is not ABSENT:
            return needed if tolerator.covers_output(needed, self.document, self._written) else ()
        return needed

    @property
    def repairs(self) -> tuple[Difference, ...]:
        """Where a target that took an invalid document has written a valid one, what it changed."""
        if not self._takes_invalid_json or self._written is ABSENT:
            return ()
        changes = tuple(differences(self.document, self._written))
        return changes if changes and self.terms.contract.oracle.is_valid(self._written) else ()

    @cached_property
    def _written(self) -> Json:
        """The value of `emitted` as it came, or ABSENT."""
        if not (self.reply and self.terms.can("emit")):
            return ABSENT
        output = read_output("emitted", "emit", self.reply.emitted)
        return ABSENT if output.flaw else output.value

    def _is_open_only_for(self, *choices: str) -> bool:
        latitude = set(self.case.latitude)
        return self.expected is Expect.EITHER and bool(latitude) and latitude <= set(choices)

    @property
    def is_decisive(self) -> bool:
        """Is one of the two answers wrong?"""
        return self.expected is not Expect.EITHER

    @property
    def is_plainly_right(self) -> bool:
        """Is the answer allowed, with nothing else in the reply to judge?"""
        if self.accepted:
            return self.expected is not Expect.REJECT and not self.terms.identity.can
        return bool(self.reply and not (self.reply.fields or self.expected is Expect.ACCEPT))

    @property
    def is_wrongly_refused(self) -> bool:
        return self.expected is Expect.ACCEPT and self.reply is not None and not self.accepted

    @cached_property
    def document(self) -> Json:
        """Of a duplicate key, it holds one of the values."""
        return self.first.document if self.first else parse(self.case.text)

    @cached_property
    def emitted(self) -> Output | None:
        """None where it is not judged, as with `canonical`."""
        if not (self.reply and self.is_held and self.terms.can("emit")) or self.why_unwritten:
            return None
        if self.reply.emitted == self.case.text:
            return Output("emitted", self.case.text, self.document)
        first = self.first
        if first and first.reply and first.reply.emitted == self.reply.emitted and first.emitted:
            return first.emitted
        return self._reconciled(read_output("emitted", "emit", self.reply.emitted))

    @property
    def why_unwritten(self) -> str:
        """Why our own host could not write back a value that the target had accepted."""
        is_due = self.reply and self.is_held and UNWRITTEN in self.reply.fields
        return str(self.reply.fields[UNWRITTEN]) if self.reply and is_due else ""

    @cached_property
    def canonical(self) -> Output | None:
        if not (self.reply and self.accepted and self.expected is Expect.ACCEPT):
            return None
        if not (self.terms.can("canonical") and self._signed.is_judged):
            return None
        text = self.reply.canonical
        if text is not None and not self.terms.tolerate and text == self.profile_text:
            return Output("canonical", text, self.document)
        return self._reconciled(self._signed.read(text))

    def _reconciled(self, output: Output) -> Output:
        if output.flaw or not self.terms.tolerate:
            return output
        return replace(output, value=self.terms.tolerator.reconciled(self.document, output.value))

    @cached_property
    def changes(self) -> list[Change]:
        """Where the outputs are not the value that was sent."""
        outputs = self.emitted, self.canonical
        if self.first and all(map(is_, outputs, (self.first.emitted, self.first.canonical))):
            return self.first.changes
        found = [
            (output, difference)
            for output in outputs
            if output and not output.flaw and output.value is not self.document
            for difference in _changes_in(output, self.document)
            if not _is_one_way(difference, self.terms.contract.one_way_members)
        ]
        nodes = self.terms.contract.nodes_in(self.document) if found else {}
        owners: dict[tuple[str, Steps], Invariant | None] = {}
        for output, each in list(found):
            if not self._keeps_role(each, nodes.get(each.steps, [])):
                owners[output.field, each.steps] = self.terms.owner_of(nodes.get(each.steps, []))
            elif output.field == "emitted":  # a signature is on the very text
                found.remove((output, each))
        tolerable = {
            field: self.terms.tolerator.needed_to_write(self.document, value)
            for field, value in {output.field: output.value for output, _ in found}.items()
        }
        return [
            Change(
                output.field,
                each,
                likely_cause(each.sent, each.got),
                owners.get((output.field, each.steps)),
                tolerable[output.field].get(each.steps, ()),
            )
            for output, each in found
        ]

    def _keeps_role(self, difference: Difference, nodes: list[Node]) -> bool:
        """Its role allows the change, and the schema what has come of it."""
        contract = self.terms.contract
        steps, sent, got = difference
        is_allowed = keeps_role(contract, nodes, sent, got)
        return is_allowed and contract.oracle.is_valid(replaced(self.document, steps, got))

    @property
    def faithful_canonical(self) -> str | None:
        """The canonical text, if it holds the value that was sent."""
        output = self.canonical
        if not output or output.flaw or any(c.field == output.field for c in self.changes):
            return None
        return output.shown

    @cached_property
    def profile_text(self) -> str | None:
        if self.terms.tolerate and self.reply:
            return self._signed.text_of_what_is_kept(self.reply.canonical, self.reply.emitted)
        return self._signed.text

    @cached_property
    def _signed(self) -> Signed:
        form = self.terms.canonical_form
        if self.first and form.profile == OLPC:  # which takes 100, and not 1e2
            return Signed(form, parse(self.case.text))
        return self.first._signed if self.first else Signed(form, self.document)

    @cached_property
    def promised_fields(self) -> dict[str, Json]:
        """What the contract's rules want in the reply, such as `decision`."""
        if self.reply is None or (self.accepted and self.expected is not Expect.ACCEPT):
            return {}
        if not (self.terms.can("rules") or self.terms.can("decide")):
            return {}
        document = self.document if self.accepted else None
        return self.terms.contract.rulebook.expected_fields(
            document, self.case.context, self.accepted, self.terms.identity.can
        )


def _may_be_kept(case: Case) -> bool:
    return LOOSE_DECIMAL in case.latitude or case.mistake == WIDE_OFFSET


def _is_one_way(difference: Difference, names: frozenset[str]) -> bool:
    steps, sent, got = difference
    return (sent is ABSENT or got is ABSENT) and steps[-1] in names


def _changes_in(output: Output, document: Json) -> Iterator[Difference]:
    for difference in differences(document, output.value):
        _, sent, got = difference
        # A canonical form may write all the digits of a double, such as 0.10000000000000001.
        rounds = output.field == "canonical" and is_number(sent) and is_number(got)
        if not (rounds and to_binary64(sent) == to_binary64(got)):
            yield difference
