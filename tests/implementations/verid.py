"""A correct Verid implementation with every ability, and no validator library."""

import json
import re
from decimal import Decimal
from functools import cache

from tests.implementations.base import Implementation, require


@cache
def iso_codes():
    import pycountry

    currencies = frozenset(currency.alpha_3 for currency in pycountry.currencies)
    return currencies, frozenset(country.alpha_2 for country in pycountry.countries)


def predicates_of(document, kind):
    return [p for p in document.get("predicates") or () if p["type"] == kind]


class Verid(Implementation):
    contract = "verid"
    can = ("emit", "canonical", "rules", "decide")
    profile = "canonicaljson"

    identifier_pattern = r"[A-Za-z0-9](?:[A-Za-z0-9_.:-]{0,126}[A-Za-z0-9])?"
    decimal_pattern = r"-?(0|[1-9][0-9]{0,17})(\.[0-9]{1,6})?"
    timestamp_pattern = r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]{3}Z"
    digest_pattern = "[0-9a-f]{64}"
    environments = ("development", "staging", "production")
    accesses = ("read", "write", "export")
    hostings = ("self_hosted", "vendor_hosted", "on_device")
    fewest_records, most_records = 0, 1_000_000_000
    fewest_predicates, most_predicates = 0, 64

    def __init__(self):
        """Each shape maps a member to its reader. A name that ends in ? is optional."""
        self.envelope = {
            "schema_version": self.version,
            "agent_id": self.identifier,
            "tool": self.identifier,
            "action": self.identifier,
            "environment": lambda value: self.choice(value, self.environments),
            "requested_at": self.timestamp,
            "predicates?": self.predicates,
        }
        self.shapes = {
            "amount": {"currency": self.currency, "value": self.decimal},
            "counterparty_reference": {"value": self.identifier, "hashed?": self.boolean},
            "data_class": {
                "value": self.identifier,
                "access?": lambda value: self.choice(value, self.accesses),
            },
            "region": {"value": lambda value: self.matching(value, "[A-Z]{2}")},
            "record_count": {"value": self.count},
            "model_provenance": {
                "model": self.identifier,
                "hosting": lambda value: self.choice(value, self.hostings),
                "weights_digest?": lambda value: self.matching(value, self.digest_pattern),
            },
        }

    # The schema

    def read(self, document):
        return self.members(document, self.envelope)

    def members(self, value, shape):
        require(isinstance(value, dict), "not an object")
        for name in shape:
            require(name in value or name.endswith("?"), f"{name} is missing")
        read = {}
        for name, member in value.items():
            if reader := not name.endswith("?") and (shape.get(name) or shape.get(name + "?")):
                read[name] = reader(member)
            else:
                self.unknown_member(name, shape)
        return read

    def unknown_member(self, name, shape):
        require(False, "unknown member")

    def predicates(self, value):
        require(isinstance(value, list), "not an array")
        require(self.fewest_predicates <= len(value) <= self.most_predicates, "how many?")
        return [self.predicate(item) for item in value]

    def predicate(self, value):
        require(isinstance(value, dict), "not an object")
        shape = self.shape_of(value.get("type"))
        return self.members(value, {"type": str, **shape})

    def shape_of(self, kind):
        require(isinstance(kind, str) and kind in self.shapes, "unregistered type")
        return self.shapes[kind]

    def matching(self, value, pattern):
        require(isinstance(value, str) and re.fullmatch(pattern, value), "no match")
        return value

    def choice(self, value, options):
        require(value in options, "not an option")
        return value

    def version(self, value):
        require(value == "1.0", "unknown version")
        return value

    def identifier(self, value):
        return self.matching(value, self.identifier_pattern)

    def decimal(self, value):
        return self.matching(value, self.decimal_pattern)

    def timestamp(self, value):
        return self.matching(value, self.timestamp_pattern)

    def currency(self, value):
        return self.matching(value, "[A-Z]{3}")

    def boolean(self, value):
        require(isinstance(value, bool), "not a boolean")
        return value

    def count(self, value):
        require(type(value) in (int, float, Decimal), "not a number")
        require(self.fewest_records <= value <= self.most_records, "out of range")
        require(value == int(value), "not whole")
        return int(value)

    # The rules

    def keep_rules(self, document, context):
        self.real_time(document["requested_at"])
        for amount in predicates_of(document, "amount"):
            require(self.is_currency(amount["currency"]), "not in ISO 4217")
        for region in predicates_of(document, "region"):
            require(self.is_region(region["value"]), "not in ISO 3166-1")
        require(self.is_registered(document["tool"], document["action"], context["tools"]), "tool")

    def real_time(self, text):
        self.instant(text)

    def is_currency(self, code):
        return code in iso_codes()[0]

    def is_region(self, code):
        return code in iso_codes()[1]

    def is_registered(self, tool, action, tools):
        return action in tools.get(tool, ())

    # What an accepted document gets

    def answer(self, document, context):
        reply = super().answer(document, context)
        if "canonical" in self.can:
            reply["canonical"] = self.canonical(document)
        if "decide" in self.can and "limits" in (context or ()):
            denied = self.denies(predicates_of(document, "amount"), context["limits"])
            reply["decision"] = "deny" if denied else "allow"
        return reply

    def emit(self, document):
        return json.dumps(document)

    def canonical(self, document):
        return json.dumps(document, sort_keys=True, separators=(",", ":"), ensure_ascii=False)

    def denies(self, amounts, limits):
        limited = [amount for amount in amounts if amount["currency"] in limits]
        return any(self.exceeds(amount["value"], limits[amount["currency"]]) for amount in limited)

    def exceeds(self, amount, limit):
        return Decimal(amount) > Decimal(limit)


class VeridWithoutRules(Verid):
    """For mistakes that the rules would hide, or trip over."""

    can = ("emit", "canonical")


class VeridValidator(Verid):
    can = ()
