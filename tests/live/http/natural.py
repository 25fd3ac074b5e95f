"""Verid as most people would first serve it: FastAPI, and the natural pydantic model."""

from fastapi import FastAPI

from tests.implementations.faulty.pydantic_model import envelope_model

app = FastAPI()
Envelope = envelope_model()


@app.post("/verid", response_model=Envelope, response_model_exclude_unset=True)
async def authorize(envelope: Envelope):
    return envelope
