"""What Verid's descriptions promise beyond its keywords."""

import re
from collections.abc import Iterator

from conformance.builtin.verid import iso
from conformance.contracts import instants
from conformance.contracts.authoring import Remark, broken, either, note, rule
from conformance.document.pointer import Steps
from conformance.document.values import Json

AGREED = {"amount": frozenset(iso.CURRENCIES), "region": frozenset(iso.REGIONS)}

# Hexadecimal of 128 bits or more, or base64url of 256, perhaps after the algorithm's name.
_DIGEST = re.compile(r"(?:[\w-]{1,20}:)?(?:[0-9a-fA-F]{32,}|[\w-]{43}|[\w-]{64}|[\w-]{86})")


def predicates(envelope: Json, kind: str) -> Iterator[tuple[Steps, Json]]:
    for index, predicate in enumerate(envelope.get("predicates", ())):
        if predicate["type"] == kind:
            yield ("predicates", index), predicate


@rule("RFC 3339, UTC, Z suffix, millisecond precision.", id="VERID-1", hint=instants.HINT)
def real_instant(envelope: Json) -> Remark | None:
    return instants.remark_on(envelope["requested_at"], ("requested_at",))


@rule(
    "ISO 4217 alphabetic code, uppercase.",
    id="VERID-2",
    hint="Three capitals are not enough: look up the currency of every amount in ISO 4217.",
)
def iso_currency(envelope: Json) -> Iterator[Remark]:
    for steps, amount in predicates(envelope, "amount"):
        if (code := amount["currency"]) not in AGREED["amount"]:
            yield _unlisted((*steps, "currency"), code, "ISO 4217", iso.DISPUTED_CURRENCIES)


@rule(
    "ISO 3166-1 alpha-2, uppercase.",
    id="VERID-3",
    hint="Two capitals are not enough: look up the value of every region in ISO 3166-1.",
)
def iso_region(envelope: Json) -> Iterator[Remark]:
    for steps, region in predicates(envelope, "region"):
        if (code := region["value"]) not in AGREED["region"]:
            yield _unlisted((*steps, "value"), code, "ISO 3166-1", iso.DISPUTED_REGIONS)


@rule(
    "Registered tool key. Must exist in the tenant tool registry.",
    id="VERID-4",
    hint="Look the tool up, exactly as written, among the own keys of this request's registry.",
)
def registered_tool(envelope: Json, context: Json) -> Iterator[Remark]:
    if envelope["tool"] not in context["tools"]:
        yield broken(("tool",), f"{envelope['tool']} is not a registered tool")


@rule(
    "Registered action verb for that tool.",
    id="VERID-5",
    hint="Look the action up, whole and exactly as written, in the list of that one tool.",
)
def registered_action(envelope: Json, context: Json) -> Iterator[Remark]:
    tool, action = envelope["tool"], envelope["action"]
    if tool in context["tools"] and action not in context["tools"][tool]:
        yield broken(("action",), f"{action} is not a registered action of {tool}")


@note("True when value is an HMAC rather than a registered reference.")
def hashed_counterparty(envelope: Json) -> Iterator[Remark]:
    for steps, party in predicates(envelope, "counterparty_reference"):
        if party.get("hashed") and not _DIGEST.fullmatch(party["value"]):
            yield broken((*steps, "value"), "this is marked as hashed, but looks like no digest")


def _unlisted(steps: Steps, code: str, standard: str, disputed: tuple[str, ...]) -> Remark:
    if code in disputed:
        return either(steps, f"lists of {standard} disagree on {code}")
    return broken(steps, f"{code} is not in {standard}")
