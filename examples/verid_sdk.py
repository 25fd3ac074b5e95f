"""A small Verid SDK, on the standard library alone."""

import json
import re
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

Test = Callable[[Any], bool]
CODES = json.loads(Path(__file__).with_name("iso_codes.json").read_bytes())


class RefusedError(ValueError):
    """The text is not a Verid envelope."""


def matching(pattern: str) -> Test:
    # fullmatch, as `$` lets a final newline in; re.ASCII, as `\d` takes the digits of any script.
    compiled = re.compile(pattern, re.ASCII)
    return lambda value: isinstance(value, str) and bool(compiled.fullmatch(value))


def one_of(*values: str) -> Test:
    return lambda value: value in values


def is_instant(value: Any) -> bool:
    try:
        datetime.strptime(value, "%Y-%m-%dT%H:%M:%S.%fZ")
    except (TypeError, ValueError):
        return False
    return matching(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")(value)


def is_count(value: Any) -> bool:
    return type(value) in (int, Decimal) and 0 <= value <= 10**9 and value == int(value)


is_identifier = matching(r"[A-Za-z0-9]([A-Za-z0-9_.:-]{0,126}[A-Za-z0-9])?")
ENVELOPE = {
    "schema_version": one_of("1.0"),
    "agent_id": is_identifier,
    "tool": is_identifier,
    "action": is_identifier,
    "environment": one_of("development", "staging", "production"),
    "requested_at": is_instant,
    "predicates": lambda value: isinstance(value, list) and len(value) <= 64,
}
PREDICATES = {
    "amount": {
        "currency": one_of(*CODES["currencies"]),
        "value": matching(r"-?(0|[1-9]\d{0,17})(\.\d{1,6})?"),
    },
    "counterparty_reference": {"value": is_identifier, "hashed": lambda value: type(value) is bool},
    "data_class": {"value": is_identifier, "access": one_of("read", "write", "export")},
    "region": {"value": one_of(*CODES["regions"])},
    "record_count": {"value": is_count},
    "model_provenance": {
        "model": is_identifier,
        "hosting": one_of("self_hosted", "vendor_hosted", "on_device"),
        "weights_digest": matching("[0-9a-f]{64}"),
    },
}
OPTIONAL = {"predicates", "hashed", "access", "weights_digest"}


def require(holds: bool, reason: str) -> None:
    if not holds:
        raise RefusedError(reason)


def check_members(value: Any, tests: dict[str, Test]) -> None:
    require(isinstance(value, dict) and value.keys() <= tests.keys(), "not a known object")
    for name, test in tests.items():
        require(test(value[name]) if name in value else name in OPTIONAL, f"{name} is not valid")


def parse(text: str, tools: dict[str, list[str]] | None = None) -> dict:
    """The envelope in `text`. With a registry of `tools`, its tool and action must be there."""
    try:
        envelope = json.loads(text, parse_float=Decimal)
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise RefusedError(f"not JSON: {error}") from None
    check_members(envelope, ENVELOPE)
    is_type = one_of(*PREDICATES)
    for predicate in envelope.get("predicates", []):
        require(isinstance(predicate, dict) and is_type(predicate.get("type")), "unknown predicate")
        check_members(predicate, {"type": is_type, **PREDICATES[predicate["type"]]})
        if predicate["type"] == "record_count":
            predicate["value"] = int(predicate["value"])  # 1e2 and 100.0 are 100
    if tools is not None:
        require(envelope["action"] in tools.get(envelope["tool"], []), "unregistered action")
    return envelope


def emit(envelope: dict) -> str:
    return json.dumps(envelope)


def canonical(envelope: dict) -> str:
    return json.dumps(envelope, sort_keys=True, separators=(",", ":"))


def decide(envelope: dict, limits: dict[str, str]) -> str:
    amounts = [each for each in envelope.get("predicates", []) if each["type"] == "amount"]
    over = any(
        Decimal(amount["value"]) > Decimal(limits[amount["currency"]])
        for amount in amounts
        if amount["currency"] in limits
    )
    return "deny" if over else "allow"
