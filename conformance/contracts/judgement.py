"""What a contract's rules say of one document."""

from msgspec import Struct, field

from conformance.document.pointer import Steps


class Breach(Struct, frozen=True):
    rule: str
    pointer: str
    message: str
    steps: Steps = ()


class Judgement(Struct, frozen=True):
    broken: list[Breach] = field(default_factory=list)
    open: list[Breach] = field(default_factory=list)  # either answer is right
    notes: list[Breach] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)  # rules that lack their context

    @property
    def clean(self) -> bool:
        """Must every implementation accept the document, as far as the rules go?"""
        return not (self.broken or self.open or self.notes)
