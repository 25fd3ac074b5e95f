"""A small contract with a must and a should, and implementations of it."""

import json
from pathlib import Path

SCHEMA = {
    "type": "object",
    "required": ["seats"],
    "additionalProperties": False,
    "properties": {"seats": {"type": "integer", "minimum": 1, "maximum": 500}},
}
RULES = """
from conformance import broken, rule

@rule("Seats come in no multiple of 7.", id="LIC-1", url="https://example.com/a b#sevens")
def no_sevens(licence):
    if licence["seats"] % 7 == 0 or licence["seats"] == 2:
        yield broken(("seats",), "a multiple of 7")

@rule("A licence has at most 100 seats.", id="LIC-2", level="should")
def few_seats(licence):
    if licence["seats"] > 100:
        yield broken(("seats",), "too many")
"""


def write_contract(home=Path(), schema=SCHEMA, rules=RULES, manifest=""):
    folder = home / "licence"
    folder.mkdir(exist_ok=True)
    (folder / "schema.json").write_text(json.dumps(schema))
    # Under a new name each time, as a module is imported once.
    name = "rules.py" if rules == RULES else f"rules_{abs(hash(rules))}.py"
    (folder / name).write_text(rules)
    (folder / "contract.toml").write_text(
        f'format = 1\nschema = "schema.json"\nrules = "{name}"\n{manifest}'
    )
    return folder


def once_each(pairs):
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a repeated member")
    return dict(pairs)


class Sdk:
    def __init__(self, name="full", *, most=100, sevens=False, can=("rules", "emit", "canonical")):
        self.name, self.most, self.sevens, self.can = name, most, sevens, list(can)

    def hello(self, request):
        return {"name": self.name, "can": self.can, "profile": "rfc8785"}

    def check(self, request):
        try:
            value = json.loads(request["text"], object_pairs_hook=once_each)
        except (ValueError, RecursionError):
            return {"accepted": False}
        seats = value.get("seats") if type(value) is dict and len(value) == 1 else None
        is_valid = type(seats) in (int, float) and 1 <= seats <= self.most and seats % 1 == 0
        if not is_valid or ((seats % 7 == 0 or seats == 2) and not self.sevens):
            return {"accepted": False}
        return {"accepted": True, "emitted": request["text"], "canonical": self.canonical(seats)}

    def canonical(self, seats):
        return f'{{"seats":{int(seats)}}}'
