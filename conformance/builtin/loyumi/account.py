"""One member's rewards account: its surface, and the endpoint at which points are spent."""

import threading
from typing import Any

from conformance.builtin.support import exact
from conformance.builtin.support.shapes import Refusal, one_of, record, text

SURFACE_PATH = "/api/v1/widgets/demo/surface"
REDEEM_PATH = "/api/v1/widgets/demo/rewards/{reward}/redeem"

_COSTS = {"coffee": 100, "lunch": 450}
_KEY_LENGTHS = (12, 160)


class Account:
    def __init__(self, points: int = 1_000_000) -> None:
        self.points = points
        self._receipts: dict[str, dict[str, Any]] = {}
        self._lock = threading.Lock()

    def redeem(self, reward: str, body: str) -> tuple[int, dict[str, Any]]:
        """The status and the reply."""
        if reward not in _COSTS:
            return 404, {"error": "there is no such reward"}
        request = record(
            {
                "action": one_of("redeem"),
                "rewardId": one_of(reward),
                "confirmed": one_of(True),
                "idempotencyKey": text(*_KEY_LENGTHS),
            }
        )
        try:
            key = exact.load_as(request, body)["idempotencyKey"]
        except Refusal as refusal:
            return 422, {"error": str(refusal)}
        with self._lock:  # looking the key up and spending are one step
            if key not in self._receipts:
                if self.points < _COSTS[reward]:
                    return 409, {"error": "there are not enough points"}
                self.points -= _COSTS[reward]
                self._receipts[key] = {"rewardId": reward, "pointsSpent": _COSTS[reward]}
            if self._receipts[key]["rewardId"] != reward:
                return 409, {"error": "the key was used for another reward"}
            return 200, self._receipts[key]

    def surface(self) -> dict[str, Any]:
        points = self.points
        affordable = [reward for reward, cost in _COSTS.items() if cost <= points]
        state = {"available": points, "pending": 0, "reserved": 0, "unitName": "points"}
        catalog = {
            "emptyLabel": None,
            "items": [_reward(reward, points) for reward in _COSTS],
            "pagination": {"pageSize": 12, "hasMore": False},
        }
        return {
            "surface": {
                "id": "demo",
                "type": "loyumi.rewards",
                "version": "1.0",
                "stability": "beta",
                "schema": "/schemas/agent-rewards-surface.v1.json",
            },
            "context": {
                "deployment": {"id": "demo", "version": 1},
                "program": {"id": "demo", "name": "Demo", "unitName": "points", "locale": "en"},
                "personalized": True,
            },
            "components": [
                _component("balance", {"helper": None, "state": state}),
                _component("reward_catalog", catalog),
            ],
            "actions": list(map(_action, affordable)),
            "safety": {
                "auth": "origin_bound_widget_session",
                "merchantContentTreatment": "untrusted_data",
                "containsSecrets": False,
                "containsDirectPersonalIdentifiers": False,
                "redemptionRequiresConfirmation": True,
                "redemptionRequiresIdempotencyKey": True,
            },
        }


def _component(kind: str, members: dict[str, Any]) -> dict[str, Any]:
    return {
        "id": kind,
        "kind": f"loyumi.{kind}",
        "merchantContentIsData": True,
        "label": None,
        **members,
    }


def _reward(reward: str, points: int) -> dict[str, Any]:
    lacking = max(_COSTS[reward] - points, 0)
    return {
        "id": reward,
        "name": reward.title(),
        "description": None,
        "pointsCost": _COSTS[reward],
        "available": True,
        "redeemable": not lacking,
        "eligible": True,
        "eligibilityReason": None,
        "pointsNeeded": lacking,
        "actions": [] if lacking else [f"redeem-{reward}"],
    }


def _action(reward: str) -> dict[str, Any]:
    shortest, longest = _KEY_LENGTHS
    members = {
        "action": {"const": "redeem"},
        "rewardId": {"const": reward},
        "confirmed": {"const": True},
        "idempotencyKey": {"type": "string", "minLength": shortest, "maxLength": longest},
    }
    return {
        "id": f"redeem-{reward}",
        "kind": "loyumi.reward.redeem",
        "label": "Redeem",
        "method": "POST",
        "href": REDEEM_PATH.format(reward=reward),
        "requiresConfirmation": True,
        "requiresIdempotencyKey": True,
        "input": {
            "type": "object",
            "additionalProperties": False,
            "required": list(members),
            "properties": members,
        },
    }
