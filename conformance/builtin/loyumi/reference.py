"""A reader of Loyumi's rewards surface, such as an agent would use."""

import re
from typing import Any

from conformance.builtin.support import exact
from conformance.builtin.support.adapter import Adapter
from conformance.builtin.support.shapes import (
    Shape,
    array,
    boolean,
    date_time,
    integer,
    nullable,
    one_of,
    record,
    require,
    tagged,
    text,
)

_WIDGETS = "/api/v1/widgets/"
_CONTROLS_AND_SPACE = "".join(map(chr, range(0x21)))

_ID = text(1, 200)
_LABEL = nullable(text(0, 500))
_TRUE, _FALSE = one_of(True), one_of(False)
_SIGN_IN = record({"availability": one_of("sign_in_required")})
_POSTED_AT_LENGTH = text(0, 40)


def _resolved_path(href: str) -> str:
    """The WHATWG URL Standard's path parsing, for a link that starts with one slash."""
    cleaned = re.sub(r"[\t\n\r]", "", href.rstrip(_CONTROLS_AND_SPACE))
    path = re.split(r"[?#]", cleaned, maxsplit=1)[0]
    kept: list[str] = []
    dots = ""
    for segment in re.split(r"[/\\]", path)[1:]:
        dots = segment.lower().replace("%2e", ".")
        if dots == "..":
            del kept[-1:]
        elif dots != ".":
            kept.append(segment)
    return "/".join(["", *kept, ""] if dots in (".", "..") else ["", *kept])


def _href(value: Any) -> None:
    require(type(value) is str and value.startswith(_WIDGETS), f"must start with {_WIDGETS}")


def _posted_at(value: Any) -> None:
    _POSTED_AT_LENGTH(value)
    date_time(value)


def _state(**members: Shape) -> Shape:
    signed_in = record(members)
    return lambda value: (
        _SIGN_IN(value) if type(value) is dict and "availability" in value else signed_in(value)
    )


def _component(**members: Shape) -> Shape:
    return record({"id": _ID, "merchantContentIsData": _TRUE, "label": _LABEL, **members})


_REWARD = record(
    {
        "id": _ID,
        "name": text(1, 300),
        "description": nullable(text(0, 2000)),
        "pointsCost": integer(1),
        "available": boolean,
        "redeemable": boolean,
        "eligible": boolean,
        "eligibilityReason": nullable(text(0, 100)),
        "pointsNeeded": nullable(integer(0)),
        "actions": array(text(1, 400), 0, 1),
    }
)
_ENTRY = record({"type": text(1, 120), "points": integer(), "postedAt": _posted_at})
_COMPONENTS = {
    "loyumi.balance": _component(
        helper=_LABEL,
        state=_state(
            available=integer(), pending=integer(), reserved=integer(), unitName=text(1, 80)
        ),
    ),
    "loyumi.tier_progress": _component(
        state=_state(
            tier=text(1, 200),
            qualificationPoints=integer(),
            nextTier=nullable(text(0, 200)),
            nextTierAt=nullable(integer()),
        )
    ),
    "loyumi.reward_catalog": _component(
        emptyLabel=_LABEL,
        items=array(_REWARD, 0, 12),
        pagination=record({"pageSize": integer(1, 100), "hasMore": boolean}),
    ),
    "loyumi.activity": _component(items=array(_ENTRY, 0, 20)),
}
_INPUT_MEMBERS = {
    "action": record({"const": one_of("redeem")}),
    "rewardId": record({"const": _ID}),
    "confirmed": record({"const": _TRUE}),
    "idempotencyKey": record(
        {"type": one_of("string"), "minLength": one_of(12), "maxLength": one_of(160)}
    ),
}
_ACTION = record(
    {
        "id": text(1, 400),
        "kind": one_of("loyumi.reward.redeem"),
        "label": text(1, 80),
        "method": one_of("POST"),
        "href": _href,
        "requiresConfirmation": _TRUE,
        "requiresIdempotencyKey": _TRUE,
        "input": record(
            {
                "type": one_of("object"),
                "additionalProperties": _FALSE,
                "required": one_of(list(_INPUT_MEMBERS)),
                "properties": record(_INPUT_MEMBERS),
            }
        ),
    }
)
_PROGRAM = record({"id": _ID, "name": text(1, 200), "unitName": text(1, 80), "locale": text(1, 80)})
_SURFACE = record(
    {
        "surface": record(
            {
                "id": text(1, 500),
                "type": one_of("loyumi.rewards"),
                "version": one_of("1.0"),
                "stability": one_of("beta"),
                "schema": one_of("/schemas/agent-rewards-surface.v1.json"),
            }
        ),
        "context": record(
            {
                "deployment": record({"id": _ID, "version": integer(1)}),
                "program": _PROGRAM,
                "personalized": boolean,
            }
        ),
        "components": array(tagged("kind", _COMPONENTS), 0, 100),
        "actions": array(_ACTION, 0, 100),
        "safety": record(
            {
                "auth": one_of("origin_bound_widget_session"),
                "merchantContentTreatment": one_of("untrusted_data"),
                "containsSecrets": _FALSE,
                "containsDirectPersonalIdentifiers": _FALSE,
                "redemptionRequiresConfirmation": _TRUE,
                "redemptionRequiresIdempotencyKey": _TRUE,
            }
        ),
    }
)


def read_surface(body: str) -> Any:
    surface = exact.load_as(_SURFACE, body)
    for action in surface["actions"]:
        stays = _resolved_path(action["href"]).startswith(_WIDGETS)
        require(stays, f"actions: an href leads out of {_WIDGETS}")
    return surface


class Implementation(Adapter):
    contract = "loyumi"

    def validate(self, text: str) -> Any:
        return exact.load_as(_SURFACE, text)

    def read(self, text: str, context: Any) -> Any:
        return read_surface(text)


adapter = Implementation(any_name=True)
