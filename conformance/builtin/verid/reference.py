"""A Verid SDK: it reads predicate envelopes, and holds amounts to their limits."""

from decimal import Decimal
from functools import cache
from typing import Any

from conformance.builtin.support import exact
from conformance.builtin.support.adapter import Adapter
from conformance.builtin.support.shapes import (
    array,
    boolean,
    date_time,
    integer,
    matching,
    one_of,
    record,
    require,
    tagged,
)

_IDENTIFIER = matching(r"[A-Za-z0-9](?:[A-Za-z0-9_.:-]{0,126}[A-Za-z0-9])?")
_DECIMAL = matching(r"-?(?:0|[1-9]\d{0,17})(?:\.\d{1,6})?")


@cache
def _iso_codes() -> tuple[frozenset[str], frozenset[str]]:
    import pycountry  # slow, and many envelopes have no code

    currencies = frozenset(currency.alpha_3 for currency in pycountry.currencies)
    return currencies, frozenset(country.alpha_2 for country in pycountry.countries)


_PREDICATES = {
    "amount": record({"currency": matching("[A-Z]{3}"), "value": _DECIMAL}),
    "counterparty_reference": record({"value": _IDENTIFIER}, {"hashed": boolean}),
    "data_class": record({"value": _IDENTIFIER}, {"access": one_of("read", "write", "export")}),
    "region": record({"value": matching("[A-Z]{2}")}),
    "record_count": record({"value": integer(0, 1_000_000_000)}),
    "model_provenance": record(
        {"model": _IDENTIFIER, "hosting": one_of("self_hosted", "vendor_hosted", "on_device")},
        {"weights_digest": matching(r"[0-9a-f]{64}")},
    ),
}
_ENVELOPE = record(
    {
        "schema_version": one_of("1.0"),
        "agent_id": _IDENTIFIER,
        "tool": _IDENTIFIER,
        "action": _IDENTIFIER,
        "environment": one_of("development", "staging", "production"),
        "requested_at": matching(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z"),
    },
    {"predicates": array(tagged("type", _PREDICATES), 0, 64)},
)


def read_envelope(text: str, tools: dict[str, list[str]] | None = None) -> Any:
    envelope = exact.load_as(_ENVELOPE, text)
    date_time(envelope["requested_at"])
    for predicate in envelope.get("predicates", ()):
        if predicate["type"] == "amount":
            require(predicate["currency"] in _iso_codes()[0], "currency: must be in ISO 4217")
        elif predicate["type"] == "region":
            require(predicate["value"] in _iso_codes()[1], "region: must be in ISO 3166-1")
    if tools is not None:
        require(envelope["tool"] in tools, "tool: is not registered")
        require(envelope["action"] in tools[envelope["tool"]], "action: is not one of the tool's")
    return envelope


def decide(envelope: Any, limits: dict[str, str]) -> str:
    for predicate in envelope.get("predicates", ()):
        limit = limits.get(predicate["currency"]) if predicate["type"] == "amount" else None
        if limit is not None and Decimal(predicate["value"]) > Decimal(limit):
            return "deny"
    return "allow"


class Implementation(Adapter):
    contract = "verid"
    abilities = (*Adapter.abilities, "decide")

    def validate(self, text: str) -> Any:
        return exact.load_as(_ENVELOPE, text)

    def read(self, text: str, context: Any) -> Any:
        return read_envelope(text, context["tools"] if context else None)

    def outcome(self, document: Any, context: Any) -> dict[str, Any]:
        if not context or "limits" not in context:
            return {}
        return {"decision": decide(document, context["limits"])}


adapter = Implementation(any_name=True)
