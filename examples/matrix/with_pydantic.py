"""Verid as pydantic models, in the default (lax) mode, with the schema's own patterns."""

from typing import Annotated, Literal

import pydantic
from canonicaljson import encode_canonical_json
from pydantic import BaseModel, ConfigDict, Field, ValidationError

Identifier = Annotated[str, Field(pattern=r"^[A-Za-z0-9](?:[A-Za-z0-9_.:-]{0,126}[A-Za-z0-9])?$")]


class Closed(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Amount(Closed):
    type: Literal["amount"]
    currency: str = Field(pattern=r"^[A-Z]{3}$")
    value: str = Field(pattern=r"^-?(0|[1-9]\d{0,17})(\.\d{1,6})?$")


class Counterparty(Closed):
    type: Literal["counterparty_reference"]
    value: Identifier
    hashed: bool = False


class DataClass(Closed):
    type: Literal["data_class"]
    value: Identifier
    access: Literal["read", "write", "export"] = "read"


class Region(Closed):
    type: Literal["region"]
    value: str = Field(pattern=r"^[A-Z]{2}$")


class RecordCount(Closed):
    type: Literal["record_count"]
    value: int = Field(ge=0, le=1_000_000_000)


class Provenance(Closed):
    type: Literal["model_provenance"]
    model: Identifier
    hosting: Literal["self_hosted", "vendor_hosted", "on_device"]
    weights_digest: str = Field(default="", pattern=r"^[0-9a-f]{64}$")


Predicate = Amount | Counterparty | DataClass | Region | RecordCount | Provenance


class Envelope(Closed):
    schema_version: Literal["1.0"]
    agent_id: Identifier
    tool: Identifier
    action: Identifier
    environment: Literal["development", "staging", "production"]
    requested_at: str = Field(pattern=r"^\d{4}-\d{2}-\d{2}T\d{2}:\d{2}:\d{2}\.\d{3}Z$")
    predicates: list[Annotated[Predicate, Field(discriminator="type")]] = Field([], max_length=64)


class Adapter:
    def hello(self, request: dict) -> dict:
        if request["contract"] != "verid":
            return {"unsupported": True}
        about = {"name": "pydantic", "version": pydantic.VERSION}
        return about | {"can": ["emit", "canonical"], "profile": "canonicaljson"}

    def check(self, request: dict) -> dict:
        try:
            envelope = Envelope.model_validate_json(request["text"])
        except ValidationError as error:
            return {"accepted": False, "reason": error.errors()[0]["msg"]}
        emitted = envelope.model_dump_json(exclude_unset=True)
        canonical = encode_canonical_json(envelope.model_dump(exclude_unset=True)).decode()
        return {"accepted": True, "emitted": emitted, "canonical": canonical}
