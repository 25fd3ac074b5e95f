"""Loyumi's module of rules."""

from conformance.builtin.loyumi.checks import (
    anonymous_balance,
    href_inside_widgets,
    posted_at,
    reward_actions,
    sensitive_text,
    unique_action_ids,
)
from conformance.builtin.loyumi.edges import examples
from conformance.builtin.loyumi.fitting import fit
from conformance.builtin.loyumi.redemption import ACTION, actions, balance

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
