"""The orders SDK in pydantic, for the target `python:examples/orders/sdk.py:{entry}`."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _whole(number: object) -> object:
    """JSON Schema counts `1.0` as an integer, which pydantic's strict mode does not."""
    return int(number) if isinstance(number, float) and number.is_integer() else number


class _Model(BaseModel):
    model_config = ConfigDict(strict=True)


class Money(_Model):
    amount: str = Field(pattern=r"^-?[0-9]{1,12}(\.[0-9]{1,4})?$")
    currency: Literal["EUR", "USD"]


class Order(_Model):
    id: str = Field(pattern=r"^ord_[a-z0-9]{4,16}$")
    total: Money
    quantity: Annotated[int, Field(ge=1, le=1000), BeforeValidator(_whole)]
    gift: bool = False
    note: str | None = None
