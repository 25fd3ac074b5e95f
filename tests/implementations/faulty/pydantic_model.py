"""Verid as most people would first write it in pydantic."""

from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import Annotated, Literal

from tests.implementations.base import Implementation, Refused
from tests.implementations.registry import faulty
from tests.implementations.verid import Verid


@cache
def envelope_model():
    from pydantic import BaseModel, Field

    Identifier = Annotated[str, Field(pattern=f"^{Verid.identifier_pattern}$")]

    class Model(BaseModel, extra="forbid"):
        pass

    class Amount(Model):
        type: Literal["amount"]
        currency: Annotated[str, Field(pattern="^[A-Z]{3}$")]
        value: Annotated[Decimal, Field(max_digits=24, decimal_places=6)]

    class Counterparty(Model):
        type: Literal["counterparty_reference"]
        value: Identifier
        hashed: bool | None = None

    class DataClass(Model):
        type: Literal["data_class"]
        value: Identifier
        access: Literal["read", "write", "export"] | None = None

    class Region(Model):
        type: Literal["region"]
        value: Annotated[str, Field(pattern="^[A-Z]{2}$")]

    class RecordCount(Model):
        type: Literal["record_count"]
        value: Annotated[int, Field(ge=0, le=1_000_000_000)]

    class Provenance(Model):
        type: Literal["model_provenance"]
        model: Identifier
        hosting: Literal["self_hosted", "vendor_hosted", "on_device"]
        weights_digest: Annotated[str, Field(pattern="^[0-9a-f]{64}$")] | None = None

    Predicate = Amount | Counterparty | DataClass | Region | RecordCount | Provenance

    class Envelope(Model):
        schema_version: Literal["1.0"]
        agent_id: Identifier
        tool: Identifier
        action: Identifier
        environment: Literal["development", "staging", "production"]
        requested_at: datetime
        predicates: list[Annotated[Predicate, Field(discriminator="type")]] = Field(
            default=[], max_length=64
        )

    return Envelope


@faulty("decimals", also=("validation",), findings=16)
class NaturalPydantic(Implementation):
    contract = "verid"
    can = ("emit",)

    def parse(self, text):
        return text

    def read(self, text):
        try:
            return envelope_model().model_validate_json(text)
        except ValueError as error:
            raise Refused(str(error)) from None

    def emit(self, model):
        return model.model_dump_json(exclude_unset=True)
