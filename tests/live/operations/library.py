"""A small API that stores things, in another style than its description's plainest reading.

It has envelopes, integer ids, a member that must be unique, a reference in a body, a rule between
two members, and members that are its own. Each fault is one slip in it.
"""

import json
import re
import time
from decimal import Decimal
from itertools import count

from jsonschema_rs import is_valid

FEE = {"type": "string", "pattern": r"^(0|[1-9][0-9]{0,2})(\.[0-9]{1,2})?$"}
CODE = {"type": "string", "pattern": "^[a-z0-9][a-z0-9-]{0,19}$"}
DAY = {"type": "integer", "minimum": 1, "maximum": 30}
SHELF = {"code": CODE, "fee": FEE, "open": {"type": "boolean"}, "note": {"type": "string"}}
LOAN = {"shelfId": {"type": "integer"}, "from": DAY, "until": DAY}
OWN = {"id": {"type": "integer"}, "revision": {"type": "integer"}}


def closed(members, *required):
    schema = {"type": "object", "properties": members, "additionalProperties": False}
    return schema | {"required": list(required)}


def wrapped(schema):
    return closed({"data": schema}, "data")


NEW_SHELF, CHANGE = closed(SHELF, "code", "fee"), closed(SHELF)
NEW_LOAN = closed(LOAN, *LOAN)


def operation(takes=None, gives=None, status="200"):
    def content(schema):
        return {"content": {"application/json": {"schema": schema}}} if schema else {}

    responses = {status: {"description": "", **content(gives and wrapped(gives))}}
    body = {"requestBody": {"required": True, **content(takes)}} if takes else {}
    return {"responses": responses, **body}


def description():
    shelf, loan = closed(SHELF | OWN), closed(LOAN | OWN)
    key = [{"name": "key", "in": "path", "required": True, "schema": {"type": "integer"}}]
    paths = {
        "/shelves": {
            "post": operation(NEW_SHELF, status="201"),
            "get": operation(gives={"type": "array", "items": shelf}),
        },
        "/shelves/{key}": {
            "parameters": key,
            "get": operation(gives=shelf),
            "patch": operation(CHANGE, status="204"),
            "delete": operation(status="204"),
        },
        "/loans": {"post": operation(NEW_LOAN, loan, "201")},
        "/loan/{key}": {"parameters": key, "get": operation(gives=loan)},
    }
    return {"openapi": "3.1.0", "info": {"title": "Library", "version": "1"}, "paths": paths}


class Library:
    def __init__(self, fault=None, lag=0.0):
        self.fault, self.lag, self.numbers = fault, lag, count(2)
        self.shelves = {1: {"id": 1, "code": "theirs", "fee": "1", "revision": 1}}
        self.loans, self.ghosts, self.due = {}, {}, {}

    def __call__(self, request):
        name, _, key = request.path[1:].partition("/")
        if key and not re.fullmatch("[0-9]{1,9}", key):
            return 404, {}
        handle = getattr(self, f"{request.method.lower()}_{name}{'_item' * bool(key)}", None)
        if handle is None:
            return 405, {}
        return handle(
            *([int(key)] if key else []), *([request] if request.method[0] == "P" else [])
        )

    def read(self, request, schema):
        try:
            document = json.loads(request.body.decode(), parse_float=Decimal, parse_constant=int)
            return document if is_valid(schema, document) else None
        except (ValueError, RecursionError, ArithmeticError):
            return None

    def is_taken(self, change, key=None):
        return any(
            each["code"] == change.get("code") for n, each in self.shelves.items() if n != key
        )

    def store(self, shelf):
        shelf["revision"] = shelf.get("revision", 0) + 1
        if "note" in shelf:
            shelf["note"] = " ".join(shelf["note"].split()).capitalize()
        if self.fault == "fee-normalised":
            shelf["fee"] = f"{Decimal(shelf['fee']).normalize():f}"
        if self.fault == "code-cut":
            shelf["code"] = shelf["code"][:16]
        if self.fault == "note-lost":
            shelf.pop("note", None)
        self.shelves[shelf["id"]] = shelf

    def post_shelves(self, request):
        new = self.read(request, NEW_SHELF)
        if new is None or self.is_taken(new):
            return 422, {}
        self.store({"id": (key := next(self.numbers)), "open": True, **new})
        self.due[key] = time.monotonic() + self.lag
        return 201, b"", {"Location": f"/shelves/{key}"}

    def get_shelves(self):
        return 200, {"data": [*self.shelves.values(), *self.ghosts.values()][-10:]}

    def get_shelves_item(self, key):
        is_there = key in self.shelves and self.due.get(key, 0) <= time.monotonic()
        return (200, {"data": self.shelves[key]}) if is_there else (404, {})

    def patch_shelves_item(self, key, request):
        if key not in self.shelves:
            return 404, {}
        if self.fault == "half-applied" and isinstance(sent := request.json, dict):
            self.shelves[key] |= {"open": sent["open"]} if type(sent.get("open")) is bool else {}
        change = self.read(request, CHANGE)
        if change is None or self.is_taken(change, key):
            return 422, {}
        if self.fault == "fee-not-patched":
            change.pop("fee", None)
        self.store(
            self.shelves[key] | ({"open": True} if self.fault == "reopened" else {}) | change
        )
        if self.fault == "all-patched" and "fee" in change:
            for other in self.shelves.keys() - {1}:
                self.shelves[other] = self.shelves[other] | {"fee": change["fee"]}
        return 204, b""

    def delete_shelves_item(self, key):
        if key not in self.shelves:
            return 404, {}
        gone = self.shelves.pop(key)
        self.ghosts |= {key: gone} if self.fault == "still-listed" else {}
        return 204, b""

    def post_loans(self, request):
        new = self.read(request, NEW_LOAN)
        if new is None or new["shelfId"] not in self.shelves or new["until"] <= new["from"]:
            return 422, {}
        loan = {name: int(value) for name, value in new.items()} | {"id": next(self.numbers)}
        self.loans |= {} if self.fault == "loan-not-stored" else {loan["id"]: loan}
        return 201, {"data": loan}

    def get_loan_item(self, key):
        return (200, {"data": self.loans[key]}) if key in self.loans else (404, {})
