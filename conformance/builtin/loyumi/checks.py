"""What Loyumi's surface promises beyond what its keywords enforce."""

import re
from collections.abc import Iterator

from conformance.builtin.loyumi.surface import (
    REWARD_ID,
    activity,
    balances,
    rewards,
    sensitive_places,
)
from conformance.contracts import instants
from conformance.contracts.authoring import Remark, broken, either, note, rule
from conformance.document.pointer import at
from conformance.document.values import Json
from conformance.document.write import write

WIDGETS = "/api/v1/widgets/"

_ENCODED_SLASH = re.compile("%2[fF]")


@rule(
    '"href": {"pattern": "^/api/v1/widgets/"}',
    id="LOYUMI-1",
    hint="Resolve the href of every action as a browser would (.., %2e%2e, backslashes, tabs and "
    "newlines), then check that its path starts with /api/v1/widgets/, final slash included.",
)
def href_inside_widgets(surface: Json) -> Iterator[Remark]:
    for index, action in enumerate(surface["actions"]):
        href, steps = action["href"], ("actions", index, "href")
        if "." not in href and "%" not in href:
            continue
        path = resolved_path(href)
        readings = {path}
        if has_encoded_slash := _ENCODED_SLASH.search(href):
            readings.add(resolved_path(_ENCODED_SLASH.sub("/", href)))
        if not any(reading.startswith(WIDGETS) for reading in readings):
            yield broken(steps, f"it resolves to {write(path)}, outside {WIDGETS}")
        elif has_encoded_slash:
            yield either(steps, "servers differ on whether %2f separates segments")


@rule(
    '"postedAt": {"format": "date-time"}',
    id="LOYUMI-2",
    hint=instants.HINT + " A zone is required.",
)
def posted_at(surface: Json) -> Iterator[Remark]:
    for steps, entry in activity(surface):
        if remark := instants.remark_on(entry["postedAt"], (*steps, "postedAt")):
            yield remark


@note('"actions": a reward names an action by its "id"')
def unique_action_ids(surface: Json) -> Iterator[Remark]:
    seen = set()
    for index, action in enumerate(surface["actions"]):
        if action["id"] in seen:
            yield broken(("actions", index, "id"), "an earlier action has the same id")
        seen.add(action["id"])


@note('"rewardId": {"required": ["const"]}')
def reward_actions(surface: Json) -> Iterator[Remark]:
    redeems = {action["id"]: at(action, REWARD_ID) for action in reversed(surface["actions"])}
    for steps, reward in rewards(surface):
        for index, name in enumerate(reward["actions"]):
            if name not in redeems:
                yield broken((*steps, "actions", index), "no action has this id")
            elif redeems[name] != reward["id"]:
                message = f"this action redeems another reward, {write(redeems[name])}"
                yield broken((*steps, "actions", index), message)


@note('"containsSecrets" and "containsDirectPersonalIdentifiers": {"const": false}')
def sensitive_text(surface: Json) -> Iterator[Remark]:
    for steps, _ in sensitive_places(surface):
        yield broken(steps, "this looks like a secret or a personal identifier")


@note("Privacy-minimized semantic projection of a published Loyumi widget.")
def anonymous_balance(surface: Json) -> Iterator[Remark]:
    if not surface["context"]["personalized"]:
        for steps in balances(surface):
            yield broken(steps, "there is a balance on a surface that is not personalized")


def resolved_path(href: str) -> str:
    """The path that a browser requests for a link that starts with one slash."""
    from ada_url import URL

    well_formed = href.encode("utf-8", "replace").decode()
    return str(URL(well_formed, base="https://widgets.example/").pathname)
