"""A small contract with an identifier and a decimal, and an implementation to make mistakes in."""

import json
import re
from decimal import Decimal

ID = "[A-Za-z0-9][A-Za-z0-9_-]{0,15}"
AMOUNT = r"-?(0|[1-9][0-9]{0,17})(\.[0-9]{1,6})?"

SCHEMA = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "type": "object",
    "additionalProperties": False,
    "required": ["buyer", "seller"],
    "properties": {
        "buyer": {"$ref": "#/$defs/id"},
        "seller": {"$ref": "#/$defs/id"},
        "price": {"type": "string", "pattern": f"^{AMOUNT}$"},
        "counts": {"type": "array", "items": {"type": "integer", "minimum": 0, "maximum": 100}},
    },
    "$defs": {"id": {"type": "string", "pattern": f"^{ID}$"}},
}


def require(condition):
    if not condition:
        raise ValueError("invalid")


class Shop:
    can = ("emit", "canonical")
    profile = "own"

    def hello(self, request):
        return {"name": "shop", "can": list(self.can), "profile": self.profile}

    def check(self, request):
        try:
            order = self.read(self.parse(request["text"]))
        except (ValueError, ArithmeticError, RecursionError):
            return {"accepted": False, "reason": "invalid"}
        return {"accepted": True, "emitted": self.emit(order), "canonical": self.canonical(order)}

    def parse(self, text):
        return json.loads(text, parse_float=Decimal, parse_constant=lambda _: require(False))

    def read(self, order):
        readers = {"buyer": self.id, "seller": self.id, "price": self.price, "counts": self.counts}
        require(isinstance(order, dict) and {"buyer", "seller"} <= set(order) <= set(readers))
        return {name: readers[name](value) for name, value in order.items()}

    def id(self, value):
        require(isinstance(value, str) and self.is_id(value))
        return value

    def is_id(self, text):
        return re.fullmatch(ID, text)

    def price(self, value):
        require(isinstance(value, str) and re.fullmatch(AMOUNT, value))
        return value

    def counts(self, value):
        require(isinstance(value, list))
        return [self.count(item) for item in value]

    def count(self, value):
        require(type(value) in (int, Decimal) and 0 <= value <= 100 and value == int(value))
        return int(value)

    def emit(self, order):
        return json.dumps(order)

    def canonical(self, order):
        return json.dumps(order, sort_keys=True, separators=(",", ":"))


class TrailingNewline(Shop):
    def is_id(self, text):
        return re.match(ID + "$", text)


class Unsorted(Shop):
    def canonical(self, order):
        return json.dumps(order)


class Stalls(TrailingNewline):
    """Tells the test once it has been shown its mistake, then never answers again."""

    shown = 0

    def is_id(self, text):
        self.shown += text.endswith("\n") and bool(super().is_id(text))
        return super().is_id(text)

    def price(self, value):
        import pathlib
        import time

        if self.shown:
            time.sleep(0.3)
            pathlib.Path("stalled").touch()
            time.sleep(60)
        return super().price(value)
