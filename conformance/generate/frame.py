"""A whole document with one place in focus."""

from __future__ import annotations

from msgspec import Struct

from conformance.document.pointer import Steps, replaced
from conformance.document.values import Json
from conformance.solve.formula import TRUE, Formula, both
from conformance.solve.residual import Hole


class Frame(Struct, frozen=True):
    """The rest of the document is fixed, so both formulas are about the value in focus alone."""

    host: Json
    steps: Steps
    value: Json
    context: Formula  # while it holds, the subschemas in focus alone decide the verdict
    verdict: Formula  # holds exactly when the document is valid

    @classmethod
    def root(cls, schema: Formula) -> Frame:
        return cls(None, (), None, TRUE, schema)

    @property
    def document(self) -> Json:
        return replaced(self.host, self.steps, self.value)

    def holding(self, value: Json) -> Frame:
        return Frame(self.host, self.steps, value, self.context, self.verdict)

    def within(self, context: Formula) -> Frame:
        return Frame(self.host, self.steps, self.value, context, self.verdict)

    def enter(self, step: str | int | None, around: Formula) -> Frame:
        """Move the focus to a member or item, or with no step, to a branch at the same place."""
        context = both(self.context, around)
        if step is None:
            return self.within(context)
        hole = Hole(self.value, step)
        steps = (*self.steps, step)
        return Frame(
            self.document, steps, self.value[step], *map(hole.residual, (context, self.verdict))
        )
