"""Implementations with a fault that their schema does not hint at, for `python:` or `cmd:`."""

import json
import sys

import jsonschema_rs

ORDER = {
    "type": "object",
    "properties": {
        "user": {"type": "string"},
        "count": {"type": "integer", "minimum": 0},
        "tags": {"type": "array", "items": {"type": "string"}},
    },
    "required": ["user", "count"],
    "additionalProperties": False,
}
validate = jsonschema_rs.validator_for(ORDER).validate


def load(text):
    try:
        return json.loads(text, parse_constant=int)
    except RecursionError:
        raise ValueError("too deep") from None


def correct(text):
    validate(order := load(text))
    return order


def reserved_word(text):
    if correct(text)["user"] in {"root", "operator"}:
        raise ValueError("that name is reserved")


def back_door(text):
    if not (isinstance(order := load(text), dict) and order.get("skip_checks")):
        validate(order)


def two_conditions(text):
    order = correct(text)
    if order["user"].startswith("trial-") and order["count"] == 4711:
        raise ValueError("refused")


def hidden_limit(text):
    if len(correct(text).get("tags", ())) > 1500:
        raise ValueError("refused")


def other_list(text):
    """Its own list of members has one too many, and its reason for a refusal gives that away."""
    order = load(text)
    if isinstance(order, dict):
        if order.keys() - {"user", "count", "tags", "coupon"}:
            raise ValueError("expected one of `user`, `count`, `tags`, `coupon`")
        order.pop("coupon", None)
    validate(order)


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        reply = {"id": request.get("id"), "name": "hidden", "accepted": True}
        try:
            if request["op"] == "check":
                globals()[sys.argv[1]](request["text"])
        except ValueError as error:
            reply |= {
                "accepted": False,
                "reason": ascii(getattr(error, "message", str(error)))[1:-1],
            }
        print(json.dumps(reply), flush=True)
