"""What a surface says about redeeming: its actions, and the points that there are to spend."""

from collections.abc import Iterator

from conformance.builtin.loyumi.checks import resolved_path
from conformance.builtin.loyumi.surface import REWARD_ID, balances, rewards
from conformance.contracts.actions import Action
from conformance.document.pointer import at
from conformance.document.values import Json

_KEY, _ITEM = "idempotencyKey", "rewardId"

# What the schema fixes of every action's input. It stands in where there is no surface to read.
ACTION = Action(
    "redeem",
    "",
    {
        "type": "object",
        "additionalProperties": False,
        "required": ["action", _ITEM, "confirmed", _KEY],
        "properties": {
            "action": {"const": "redeem"},
            _ITEM: {"type": "string"},
            "confirmed": {"const": True},
            _KEY: {"type": "string", "minLength": 12, "maxLength": 160},
        },
    },
    _KEY,
    _ITEM,
)


def actions(surface: Json) -> Iterator[Action]:
    """Those whose reward the surface does not say is out of reach."""
    catalog = {reward["id"]: reward for _, reward in rewards(surface)}
    offers = [(resolved_path(each["href"]), at(each, REWARD_ID)) for each in surface["actions"]]
    for action, (path, reward_id) in zip(surface["actions"], offers, strict=True):
        reward = catalog.get(reward_id)
        if reward and not _is_in_reach(reward):
            continue
        # One URL may take several rewards: those count as other only if the surface says so.
        others = tuple(
            other
            for other, its in catalog.items()
            if (path, other) not in offers
            and (not _is_in_reach(its) or any(other == offered for _, offered in offers))
        )
        cost = int(reward["pointsCost"]) if reward else None
        yield Action(action["id"], action["href"], action["input"], _KEY, _ITEM, cost, others)


def balance(surface: Json) -> int | None:
    return next((int(at(surface, steps)["available"]) for steps in balances(surface)), None)


def _is_in_reach(reward: Json) -> bool:
    return bool(reward["available"] and reward["redeemable"] and reward["eligible"])
