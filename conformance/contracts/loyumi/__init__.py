"""Loyumi's module of rules."""

from conformance.contracts.loyumi.checks import (
    anonymous_balance,
    href_inside_widgets,
    posted_at,
    reward_actions,
    sensitive_text,
    unique_action_ids,
)
from conformance.contracts.loyumi.edges import examples
from conformance.contracts.loyumi.fitting import fit
from conformance.contracts.loyumi.redemption import ACTION, actions, balance

__all__ = [
    "ACTION",
    "actions",
    "anonymous_balance",
    "balance",
    "examples",
    "fit",
    "href_inside_widgets",
    "posted_at",
    "reward_actions",
    "sensitive_text",
    "unique_action_ids",
]
