"""What the implementations share: the protocol, and exact JSON. Each step is a method, so that
a mistake is a subclass of a few lines."""

import json
import re
from datetime import date
from decimal import Decimal
from functools import cache
from pathlib import Path

SCHEMAS = Path(__file__).resolve().parents[2] / "schemas"
_DATE_TIME = re.compile(
    r"(\d{4})-(\d\d)-(\d\d)[Tt](\d\d):(\d\d):(\d\d)(?:\.\d+)?(?:[Zz]|[+-](\d\d):(\d\d))", re.ASCII
)


class Refused(Exception):
    pass


def require(condition, reason):
    if not condition:
        raise Refused(reason)


def dump(value):
    if isinstance(value, dict):
        return "{" + ",".join([f"{json.dumps(k)}:{dump(v)}" for k, v in value.items()]) + "}"
    if isinstance(value, list):
        return "[" + ",".join([dump(item) for item in value]) + "]"
    return str(value) if isinstance(value, Decimal) else json.dumps(value)


class Implementation:
    contract = ""
    can = ("emit", "rules")
    profile = "own"
    unreadable = (ValueError, ArithmeticError, RecursionError)
    last_second = 59
    first_year = 1

    def hello(self, request):
        return {"name": type(self).__name__, "can": list(self.can), "profile": self.profile}

    def check(self, request):
        context = request.get("context")
        try:
            document = self.read(self.parse(request["text"]))
            if "rules" in self.can:
                self.keep_rules(document, context)
            reply = {"accepted": True, **self.answer(document, context)}
        except Refused as refusal:
            reply = self.refusal(str(refusal), request)
        return {"id": request["id"], **reply}

    def refusal(self, reason, request):
        return {"accepted": False, "reason": reason}

    def answer(self, document, context):
        return {"emitted": self.emit(document)} if "emit" in self.can else {}

    def parse(self, text):
        try:
            return self.decode(text)
        except self.unreadable:
            raise Refused("not JSON") from None

    def decode(self, text):
        return json.loads(
            text, parse_float=self.fraction, parse_constant=self.constant, **self.decoder_options()
        )

    def decoder_options(self):
        return {}

    def fraction(self, text):
        return Decimal(text)

    def constant(self, text):
        raise Refused(f"{text} is not JSON")

    def emit(self, document):
        try:
            return dump(document)
        except RecursionError:
            raise Refused("too deep") from None

    def keep_rules(self, document, context):
        pass

    def instant(self, text):
        require(match := _DATE_TIME.fullmatch(text), "not RFC 3339")
        year, month, day, hour, minute, second, *offset = (int(n or 0) for n in match.groups())
        require(year >= self.first_year and self.is_day(year, month, day), "no such day")
        require(self.is_time(hour, minute, second), "no such time")
        require(offset[0] < 24 and offset[1] < 60, "no such offset")

    def is_day(self, year, month, day):
        try:
            return bool(date(year or 400, month, day))
        except ValueError:
            return False

    def is_time(self, hour, minute, second):
        return hour < 24 and minute < 60 and second <= self.last_second


class SchemaDriven(Implementation):
    """Leaves the keywords to a validator library, as most adopters would."""

    schema_file = ""

    def read(self, document):
        validator = _validator(self.schema_file, self.contract.partition("#")[2])
        try:
            require(validator.is_valid(document), "invalid")
        except ValueError:
            raise Refused("a lone surrogate, or too deep") from None
        return document


@cache
def _validator(file, pointer):
    import jsonschema_rs

    schema = json.loads((SCHEMAS / file).read_text(encoding="utf-8"))
    if pointer:
        schema["$ref"] = "#" + pointer
    # The one outside reference is Velox's error code.
    return jsonschema_rs.validator_for(
        schema, validate_formats=False, retriever=lambda uri: {"type": "integer"}
    )
