"""The part of the target protocol that the four implementations share."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from conformance.builtin.support import exact
from conformance.builtin.support.shapes import Refusal


class Adapter(ABC):
    contract: ClassVar[str]
    entries: ClassVar[tuple[str, ...]] = ("#",)
    abilities: ClassVar[tuple[str, ...]] = ("emit", "canonical", "rules")

    def __init__(self, *, any_name: bool = False) -> None:
        """`any_name` is for a manifest's `reference`: a copy may call the contract otherwise."""
        self._any_name = any_name
        self.entry = self.entries[0]

    @abstractmethod
    def validate(self, text: str) -> Any:
        """The document, if it keeps the schema and its formats. Raises `Refusal`."""

    @abstractmethod
    def read(self, text: str, context: Any) -> Any:
        """The document, if it keeps the contract. Raises `Refusal`."""

    def outcome(self, document: Any, context: Any) -> dict[str, Any]:
        """What the contract adds to the reply for an accepted document."""
        return {}

    def hello(self, request: dict[str, Any]) -> dict[str, Any]:
        is_ours = self._any_name or request["contract"] == self.contract
        if not is_ours or request["entry"] not in self.entries:
            return {"unsupported": True}
        self.entry = request["entry"]
        name = f"reference-{self.contract}"
        return {
            "name": name,
            "version": "1",
            "can": list(self.abilities),
            "profile": "canonicaljson",
        }

    def check(self, request: dict[str, Any]) -> dict[str, Any]:
        context = request.get("context")
        try:
            document = self.read(request["text"], context)
        except Refusal as refusal:
            return {"id": request.get("id"), "accepted": False, "reason": str(refusal)}
        return {
            "id": request.get("id"),
            "accepted": True,
            "emitted": exact.dumps(document),
            "canonical": exact.canonical(document),
            **self.outcome(document, context),
        }
