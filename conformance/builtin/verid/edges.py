"""Envelopes on both sides of each of Verid's rules."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from conformance.builtin.verid import checks, decision, iso
from conformance.case import Invariant, Mistake
from conformance.contracts import instants
from conformance.contracts.authoring import Example
from conformance.contracts.positions import positions
from conformance.document.values import Json

_MAX_PREDICATES = 64
_ENVELOPE = {
    "schema_version": "1.0",
    "agent_id": "agent-7",
    "tool": "payments",
    "action": "refund",
    "environment": "production",
    "requested_at": "2024-05-17T09:30:00.000Z",
}
_TOOLS = {"mail": ["send"], "payments": ["void", "refund", "charge"], "crm": ["export", "read"]}
_OTHER_PREDICATES = (
    {"type": "counterparty_reference", "value": "acme"},
    {"type": "data_class", "value": "ABC"},
    {"type": "record_count", "value": 3},
    {"type": "model_provenance", "model": "JJ", "hosting": "on_device"},
)
# Never assigned or reserved, though some are a country's, a language's, or a slip away from a code.
_NO_CURRENCIES = ("ABC", "UDS", "EUO", "USA", "GBR", "DEU", "YEN", "SDE", "JJJ")
_NO_REGIONS = ("JJ", "AB", "EN", "ZH", "KO", "UO", "QB", "ZY")
_SOME_DISPUTED = {"amount": ("DEM", "HRK", "ZWG", "USN", "XXX"), "region": ("UK", "EU", "XK", "ZZ")}
_ARITHMETIC = Mistake(
    "amount-near-its-limit",
    "an amount near its limit",
    "Compare each amount on its own with its currency's limit, as exact decimals: not as floats, "
    "text or 64-bit integers. Only a greater one is denied, and what is denied is still accepted.",
)
_LOOSE_CODE = Mistake(
    "loose-code",
    "another spelling of a real code",
    "Match the pattern before the look-up: libraries of ISO codes often ignore case and padding, "
    "and take numeric codes too.",
)


def examples(fitted: Callable[[], tuple[Json, Json]], context: Json) -> Iterator[Example]:
    base = Example("plain", _ENVELOPE, {"tools": _TOOLS})
    if context is not None:
        sample, _ = fitted()
        base = _with(base, "plain", tool=sample["tool"], action=sample["action"])
    yield base
    yield from _instants(base)
    yield from _codes(base, "amount", checks.iso_currency.name, iso.CURRENCIES, _NO_CURRENCIES)
    yield from _codes(base, "region", checks.iso_region.name, iso.REGIONS, _NO_REGIONS)
    yield from _registrations(base)
    yield from _in_other_settings(base)
    if context is None:
        yield from _decisions(base)


def _with(base: Example, kind: str, rule: str | None = None, **members: Json) -> Example:
    document = {**base.document, **members}
    return replace(base, kind=kind, document=document, steps=(next(iter(members)),), rule=rule)


def _instants(base: Example) -> Iterator[Example]:
    for kind, text, impossible in instants.edges():
        fraction = ".999Z" if text.endswith("59") else ".000Z"
        rule = checks.real_instant.name if impossible else None
        yield _with(base, kind, rule, requested_at=text + fraction)


def _coded(kind: str, code: Json) -> Json:
    return decision.amount_of("1.00", code) if kind == "amount" else {"type": kind, "value": code}


def _codes(
    base: Example, kind: str, rule: str, agreed: tuple[str, ...], unassigned: tuple[str, ...]
) -> Iterator[Example]:
    def holding(name: str, items: list[Json], index: int, broken: str | None) -> Example:
        steps = ("predicates", index, "currency" if kind == "amount" else "value")
        return replace(_with(base, f"{kind}-{name}", broken, predicates=items), steps=steps)

    for code in (*agreed, *_SOME_DISPUTED[kind]):
        yield holding(code.lower(), [_coded(kind, code)], 0, None)
    for code in unassigned:
        yield holding(code.lower(), [_coded(kind, code)], 0, rule)
    for name, written in _loose_spellings("USD" if kind == "amount" else "US").items():
        example = holding(f"real-code-{name}", [_coded(kind, written)], 0, None)
        yield replace(example, mistake=_LOOSE_CODE, invariant=Invariant.VALIDATION)
    wrong = _coded(kind, unassigned[0])
    companies = {
        "its-like": [_coded(kind, code) for code in agreed[:3]],
        "the-other-code": [_coded("region", "DE") if kind == "amount" else _coded("amount", "EUR")],
        "other-types": _OTHER_PREDICATES,
    }
    for company, fillers in companies.items():
        for position, items, index in positions(wrong, fillers, _MAX_PREDICATES):
            if position != "alone":
                yield holding(f"unassigned-{position}-{company}", items, index, rule)
    yield holding("after-other-types", [*_OTHER_PREDICATES, _coded(kind, agreed[0])], 4, None)
    if kind == "amount":
        for name, value in (("zero", "0"), ("negative", "-1.00")):
            yield holding(f"unassigned-and-{name}", [{**wrong, "value": value}], 0, rule)
        limited = {**base.context, "limits": {"USD": "100.00"}}
        yield replace(holding("unassigned-under-limits", [wrong], 0, rule), context=limited)
        yield replace(holding("with-no-limit", [_coded(kind, "EUR")], 0, None), context=limited)


def _loose_spellings(code: str) -> dict[str, Json]:
    """The sweep's near misses of a code are refused by any list. These pass a lenient look-up."""
    return {
        "in-lower-case": code.lower(),
        "capitalised": code.capitalize(),
        "with-a-leading-space": " " + code,
        "with-a-trailing-space": code + " ",
        "with-a-trailing-newline": code + "\n",
        "with-a-further-letter": code + "A",
        "after-a-letter": "A" + code,
        "cut-short": code[:-1],
        "with-a-subdivision": code + "-CA",
        "in-full-width": "\uff35" + code[1:],
        "with-a-long-s": code.replace("S", "\u017f"),
        "numeric": "840",
        "in-an-array": [code],
    }


def _near_names(name: str) -> dict[str, str]:
    """Identifiers that a careless look-up takes for `name`, or finds in any registry."""
    stem = name[:100]
    near = {
        "unknown": "unheard-of",
        "upper-case": name.upper(),
        "capitalised": name.capitalize(),
        "cut-short": name[:-1].rstrip("_.:-"),
        "without-its-start": name[1:].lstrip("_.:-"),
        "extended": stem + "2",
        "prefixed": "x" + stem,
        "qualified": stem + ".admin",
        "namespaced": "evil:" + stem,
        "dot-as-wildcard": name[0] + "." + name[2:] if len(name) > 2 else "",
        "inherited-constructor": "constructor",
        "inherited-to-string": "toString",
        "array-length": "length",
        "array-index": "0",
    }
    return {kind: text for kind, text in near.items() if text and text != name}


def _registrations(base: Example) -> Iterator[Example]:
    tool, action = base.document["tool"], base.document["action"]
    no_tool, no_action = checks.registered_tool.name, checks.registered_action.name

    def under(kind: str, tools: Json, rule: str | None, **members: Json) -> Example:
        return replace(_with(base, kind, rule, **members), context={"tools": tools})

    for kind, name in _near_names(tool).items():
        yield _with(base, kind, no_tool, tool=name)
        yield under(f"{kind}-and-registered", {tool: [], name: [action]}, None, tool=name)
    for kind, name in _near_names(action).items():
        yield _with(base, kind, no_action, action=name)
        yield under(f"{kind}-and-registered", {tool: [name]}, None, action=name)
    for name, verbs in _TOOLS.items():
        for verb in verbs:
            yield _with(base, f"{name}-{verb}", tool=name, action=verb)
    yield _with(base, "swapped-with-action", no_tool, tool=action, action=tool)
    yield _with(base, "of-an-earlier-tool", no_action, action="send")
    yield _with(base, "of-a-later-tool", no_action, action="export")
    yield _with(base, "the-name-of-its-tool", no_action, action=tool)
    yield _with(base, "two-joined", no_action, action="refundcharge")
    yield under("empty-registry", {}, no_tool, tool=tool)
    yield under("no-longer-registered", {"mail": [action]}, no_tool, tool=tool)
    yield under("registered-in-upper-case", {tool.upper(): [action]}, no_tool, tool=tool)
    yield under("empty-list", {tool: []}, no_action, action=action)
    yield under("no-longer-registered", {tool: ["void"]}, no_action, action=action)
    yield under("registered-in-upper-case", {tool: [action.upper()]}, no_action, action=action)
    yield under("another-separator", {"a_b": [action]}, no_tool, tool="a-b")
    yield under("another-separator", {tool: ["a_b"]}, no_action, action="a-b")
    yield under("equal-as-a-number", {tool: ["100"]}, no_action, action="1e2")
    long = "a" * 127
    yield under("long-common-start", {long + "b": [action]}, no_tool, tool=long + "c")
    yield under("long-common-start", {tool: [long + "b"]}, no_action, action=long + "c")
    for kind, mark in (("nothing", ""), ("dot", "."), ("colon", ":"), ("dash", "-"), ("low", "_")):
        tools = {"a": ["x"], f"a{mark}b": ["c"]}
        yield under(f"pair-joined-by-{kind}", tools, no_action, action=f"b{mark}c", tool="a")


def _in_other_settings(base: Example) -> Iterator[Example]:
    """No rule is relaxed outside production, or when the request has predicates."""
    breaches: dict[str, dict[str, Json]] = {
        checks.real_instant.name: {"requested_at": "2024-02-30T09:30:00.000Z"},
        checks.registered_tool.name: {"tool": "unheard-of"},
        checks.registered_action.name: {"action": "unheard-of"},
        checks.iso_currency.name: {"predicates": [_coded("amount", _NO_CURRENCIES[0])]},
        checks.iso_region.name: {"predicates": [_coded("region", _NO_REGIONS[0])]},
    }
    settings: dict[str, dict[str, Json]] = {
        "in-development": {"environment": "development"},
        "in-staging": {"environment": "staging"},
        "with-predicates": {"predicates": [*_OTHER_PREDICATES, _coded("amount", "USD")]},
        "with-no-predicates": {"predicates": []},
    }
    for name, setting in settings.items():
        for rule, members in breaches.items():
            if not setting.keys() & members.keys():
                yield _with(base, f"{rule}-{name}", rule, **members, **setting)


def _decisions(base: Example) -> Iterator[Example]:
    def probe(kind: str, limits: Json, index: int | None, **members: Json) -> Example:
        steps = () if index is None else ("predicates", index, "value")
        document, context = {**base.document, **members}, {**base.context, "limits": limits}
        return Example(f"decide-{kind}", document, context, steps, mistake=_ARITHMETIC)

    for kind, items, limits, index in decision.probes():
        yield probe(kind, limits, index, predicates=items)
    limits, above = {"USD": "100.00"}, [decision.amount_of("100.01")]
    yield probe("no-predicates", limits, None)
    for environment in ("development", "staging"):
        yield probe(f"above-in-{environment}", limits, 0, predicates=above, environment=environment)
    yield probe("above-another-action", limits, 0, predicates=above, tool="mail", action="send")
