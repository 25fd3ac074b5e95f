"""Making a generated surface keep Loyumi's rules, and trip none of its notes."""

import re

from conformance.builtin.loyumi import samples
from conformance.builtin.loyumi.checks import WIDGETS, resolved_path
from conformance.builtin.loyumi.surface import (
    REWARD_ID,
    SENSITIVE,
    activity,
    balances,
    rewards,
    sensitive_places,
)
from conformance.contracts import instants
from conformance.contracts.draft import Draft, find, objects
from conformance.document.pointer import Steps
from conformance.document.values import Json

_MAX_ACTIONS = 100
_MAX_ACTION_ID = 400
_MAX_REWARD_ID = 200
_MAX_POSTED_AT = 40
_ENCODED_SEPARATOR = re.compile("%(?=2[fF]|5[cC])")


def fit(draft: Draft) -> None:
    for steps, text in sensitive_places(draft.document):
        draft.set(steps, SENSITIVE.sub(lambda match: "x" * len(match[0]), text))
    for steps, action in objects(draft.document, "actions"):
        _fit_href(draft, (*steps, "href"), action.get("href"))
    for steps, entry in activity(draft.document):
        text = entry.get("postedAt")
        if isinstance(text, str) and len(text) <= _MAX_POSTED_AT and instants.remark_on(text, ()):
            draft.set((*steps, "postedAt"), instants.mended(text) or samples.POSTED_AT)
    if draft.get("context", "personalized") is False:
        shown = list(balances(draft.document))
        if shown and not draft.set(("context", "personalized"), True):
            for steps in shown:
                draft.set(steps, {"availability": "sign_in_required"})
    _Links(draft).mend()


def _is_within(value: Json, max_length: int) -> bool:
    return isinstance(value, str) and 0 < len(value) <= max_length


def _fit_href(draft: Draft, steps: Steps, href: Json) -> None:
    if not (isinstance(href, str) and href.startswith(WIDGETS) and ("." in href or "%" in href)):
        return
    fitting = _ENCODED_SEPARATOR.sub("_", href)
    if not resolved_path(fitting).startswith(WIDGETS):
        fitting = fitting.replace(".", "_").replace("%", "_")
    if fitting != href:
        draft.set(steps, fitting)


class _Links:
    """Gives each action an id of its own, and each reward that names one the right one."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.actions: dict[str, Steps] = {}  # by id
        self.claimed: dict[str, str] = {}  # the reward that the action of an id must redeem

    def mend(self) -> None:
        draft = self.draft
        for steps, action in self._kept_first(list(objects(draft.document, "actions"))):
            if _is_within(name := action.get("id"), _MAX_ACTION_ID):
                if name in self.actions:
                    draft.set((*steps, "id"), name := self._unused(name))
                self.actions[name] = steps
        for steps, reward in self._kept_first(list(rewards(draft.document))):
            name, reward_id = find(reward, "actions", 0), reward.get("id")
            if _is_within(name, _MAX_ACTION_ID) and _is_within(reward_id, _MAX_REWARD_ID):
                self._link(steps, name, reward_id)

    def _kept_first(self, found: list[tuple[Steps, Json]]) -> list[tuple[Steps, Json]]:
        return sorted(found, key=lambda item: self.draft.is_free(item[0]))

    def _unused(self, name: str) -> str:
        number = len(self.actions)
        while (other := f"{name[: _MAX_ACTION_ID - 8]}-{number}") in self.actions:
            number += 1
        return other

    def _link(self, reward: Steps, name: str, reward_id: str) -> None:
        draft, entry = self.draft, (*reward, "actions", 0)
        if self._claim(name, reward_id):
            return
        new = self._unused(name) if name in self.actions else name
        if (new == name or draft.is_free(entry)) and self._add(new, reward_id):
            draft.set(entry, new)
        elif not draft.is_free(entry):
            self._rename_one(name, reward_id)
        elif spare := next((n for n in self.actions if self._claim(n, reward_id)), None):
            draft.set(entry, spare)
        elif self.claimed and draft.is_free((*reward, "id")):  # list one reward twice
            shared, its_reward = next(iter(self.claimed.items()))
            draft.set((*reward, "id"), its_reward)
            draft.set(entry, shared)
        else:
            draft.set((*reward, "actions"), [])

    def _claim(self, name: str, reward_id: str) -> bool:
        if name in self.claimed or name not in self.actions:
            return self.claimed.get(name) == reward_id
        steps = (*self.actions[name], *REWARD_ID)
        redeemed = self.draft.get(*steps)
        if redeemed != reward_id and not (
            _is_within(redeemed, _MAX_REWARD_ID) and self.draft.set(steps, reward_id)
        ):
            return False
        self.claimed[name] = reward_id
        return True

    def _add(self, name: str, reward_id: str) -> bool:
        listed = self.draft.get("actions")
        if not isinstance(listed, list) or len(listed) >= _MAX_ACTIONS:
            return False
        if not self.draft.append(("actions",), samples.action(name, reward_id)):
            return False
        self.actions[name], self.claimed[name] = ("actions", len(listed)), reward_id
        return True

    def _rename_one(self, name: str, reward_id: str) -> None:
        for old, steps in self.actions.items():
            if old not in self.claimed and self.draft.set((*steps, "id"), name):
                self.actions[name] = self.actions.pop(old)
                self._claim(name, reward_id)
                return
