"""Making a generated envelope keep Verid's rules."""

import re
from collections.abc import Iterator
from hashlib import sha256

from conformance.builtin.verid import iso
from conformance.builtin.verid.checks import AGREED
from conformance.choices import pick
from conformance.contracts import instants
from conformance.contracts.draft import Draft, objects
from conformance.contracts.leniency import readings
from conformance.document.pointer import Steps
from conformance.document.values import Json

_IDENTIFIER = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9_.:-]{0,126}[A-Za-z0-9])?")
_LIMIT = re.compile(r"(?:0|[1-9][0-9]{0,17})(?:\.[0-9]{1,6})?")
_SHA_256 = re.compile(r"[0-9a-f]{64}")
_CODES = {
    "amount": ("currency", re.compile(r"[A-Z]{3}"), iso.CURRENCIES),
    "region": ("value", re.compile(r"[A-Z]{2}"), iso.REGIONS),
}
_TOOLS = ("payments", "crm.contacts", "ledger:v2", "mail", "Search-API", "files_01")
_ACTIONS = ("read", "refund", "charge", "export.all", "Send", "delete:many")
_ROUND_LIMITS = ("100.00", "0", "2500", "0.5", "999999999999999999.999999")


def fit(draft: Draft) -> None:
    written = draft.get("requested_at")
    if isinstance(written, str) and instants.remark_on(written, ()):
        instant = instants.mended(written)
        if instant and written[10] + written[-1] == "TZ":  # else the schema is what it breaks
            draft.set(("requested_at",), instant)
    for steps, predicate in objects(draft.document, "predicates"):
        kind = predicate.get("type")
        if kind in ("amount", "region"):
            _fit_code(draft, steps, predicate)
        elif kind == "counterparty_reference" and predicate.get("hashed") is True:
            _fit_digest(draft, steps, predicate.get("value"))
    if draft.context is None:
        draft.context = {"tools": _registry(draft)}
        if draft.choices.below(3):
            draft.context["limits"] = _limits(draft)
    else:
        _fit_to_registry(draft, draft.context["tools"])


def _matches(pattern: re.Pattern[str], value: Json) -> bool:
    return isinstance(value, str) and pattern.fullmatch(value) is not None


def _fit_code(draft: Draft, steps: Steps, predicate: Json) -> None:
    member, form, codes = _CODES[predicate["type"]]
    code = predicate.get(member)
    if _matches(form, code) and code not in AGREED[predicate["type"]]:
        draft.set((*steps, member), pick(draft.choices, codes))


def _fit_digest(draft: Draft, steps: Steps, value: Json) -> None:
    if _matches(_SHA_256, value):
        return
    digest = sha256(b"%d" % draft.choices.below(1 << 30)).hexdigest()
    if not (_matches(_IDENTIFIER, value) and draft.set((*steps, "value"), digest)):
        draft.set((*steps, "hashed"), False)


def _registry(draft: Draft) -> dict[str, list[str]]:
    octets = iter(draft.choices.octets(8))
    tools = {tool: _some(octets, _ACTIONS) for tool in _some(octets, _TOOLS)}
    actions = [*_some(octets, _ACTIONS), *_names(draft.get("action"))]
    actions = list(dict.fromkeys(actions + _some(octets, _ACTIONS)))
    tools.update(dict.fromkeys(_names(draft.get("tool")), actions))
    for tool in _some(octets, _TOOLS):
        tools.setdefault(tool, _some(octets, _ACTIONS))
    return tools


def _names(value: Json) -> list[str]:
    return [value] if _matches(_IDENTIFIER, value) else readings(value, 128)


def _some(octets: Iterator[int], names: tuple[str, ...]) -> list[str]:
    """Up to two."""
    start, count = divmod(next(octets) % (3 * len(names)), 3)
    return list(names[start : start + count])


def _limits(draft: Draft) -> dict[str, str]:
    limits = {"USD": pick(draft.choices, _ROUND_LIMITS)}
    for _, predicate in objects(draft.document, "predicates"):
        currency, value = predicate.get("currency"), predicate.get("value")
        if isinstance(currency, str) and currency in AGREED["amount"]:
            at_the_amount = _matches(_LIMIT, value) and draft.choices.below(2)
            limits[currency] = str(value) if at_the_amount else pick(draft.choices, _ROUND_LIMITS)
    return limits


def _fit_to_registry(draft: Draft, tools: dict[str, list[str]]) -> None:
    tool, action = draft.get("tool"), draft.get("action")
    if isinstance(tool, str) and action in tools.get(tool, ()):
        return
    tool_is_free = draft.is_free(("tool",)) and _matches(_IDENTIFIER, tool)
    action_is_free = draft.is_free(("action",)) and _matches(_IDENTIFIER, action)
    pairs = [
        (name, verb)
        for name, verbs in tools.items()
        for verb in verbs
        if _IDENTIFIER.fullmatch(name) and _IDENTIFIER.fullmatch(verb)
    ]
    suited = [
        (name, verb)
        for name, verb in pairs
        if (tool_is_free or name == tool) and (action_is_free or verb == action)
    ]
    if pairs:
        name, verb = pick(draft.choices, suited or pairs)
        if tool_is_free:
            draft.set(("tool",), name)
        if action_is_free:
            draft.set(("action",), verb)
