"""A small FastAPI service. Under /faulty it is the same, with one slip in each operation."""

from typing import Annotated

from fastapi import FastAPI, HTTPException, Path, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

Money = Annotated[str, Field(pattern=r"^(0|[1-9][0-9]{0,5})\.[0-9]{2}$")]


class Payment(BaseModel, extra="forbid", strict=True):
    amount: Money
    urgent: bool = False


class LaxPayment(BaseModel, extra="forbid"):
    amount: Money
    urgent: bool = False


class Account(BaseModel):
    balance: Money


def service(faulty):
    api = FastAPI()

    @api.exception_handler(RequestValidationError)
    async def refuse(request: Request, error: RequestValidationError):
        return JSONResponse({"detail": []}, 422)

    @api.get("/accounts/{account}", response_model=Account)
    async def account(account: Annotated[int, Path(ge=1, le=5)]):
        return JSONResponse({"balance": 10.5 if faulty else "10.50"})

    @api.get("/search")
    async def search(page: Annotated[int, Query(ge=0, le=9)]):
        return [10 // (page if faulty else 1)]

    @api.post("/accounts/{account}/payments", status_code=201)
    async def pay(account: int, payment: LaxPayment if faulty else Payment):
        if account not in (1, 42):
            raise HTTPException(404)

    @api.delete("/accounts/{account}")
    async def close(account: int):
        raise RuntimeError("this must not be called")

    return api


app = service(faulty=False)
app.mount("/faulty", service(faulty=True))
