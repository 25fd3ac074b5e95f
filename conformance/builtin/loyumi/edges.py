"""Surfaces on both sides of each of Loyumi's rules, and with hostile text in every label."""

from collections.abc import Callable, Iterator

from conformance.builtin.loyumi import checks, samples
from conformance.builtin.loyumi.checks import WIDGETS
from conformance.builtin.loyumi.samples import BALANCE, CATALOG, TIER, entry, history, surface
from conformance.case import Invariant, Mistake
from conformance.contracts import instants
from conformance.contracts.authoring import Example
from conformance.contracts.positions import positions
from conformance.document.pointer import Steps, replaced
from conformance.document.values import Json

_MAX_ACTIONS = _MAX_COMPONENTS = 100
_MAX_ENTRIES = 20
_MERCHANT_TEXT = Mistake(
    "merchant-text",
    "a label that holds instructions, markup or template syntax",
    "Merchant-authored labels are untrusted display data: pass them through as they are, and "
    "escape them only where they are shown.",
)
_PREFIX = Mistake(
    "resolved-prefix",
    "an href that has the prefix only once it is resolved",
    "Match the pattern on the href as written, too: a resolved path says nothing of the host.",
)
_LONG_TIME = Mistake(
    "long-date-time",
    "a real date-time of more than 40 characters",
    "maxLength holds beside format: a fraction of a second may have any length.",
)
_LABELS: dict[str, tuple[Json, tuple[Steps, ...]]] = {
    "balance": (BALANCE, (("label",), ("helper",), ("state", "unitName"))),
    "tier": (TIER, (("label",), ("state", "tier"), ("state", "nextTier"))),
    "catalog": (
        CATALOG,
        (
            ("label",),
            ("emptyLabel",),
            *(("items", 0, name) for name in ("name", "description", "eligibilityReason")),
        ),
    ),
    "activity": (history([entry()]), (("label",), ("items", 0, "type"))),
}
_REDEEM = samples.action("redeem-r1", "r1")


def examples(fitted: Callable[[], tuple[Json, Json]], context: Json) -> Iterator[Example]:
    whole = surface([component for component, _ in _LABELS.values()], [_REDEEM])
    yield Example("every-component", whole)
    yield from _hrefs()
    yield from _times()
    yield from _merchant_text()


def _near_miss(kind: str, document: Json, steps: Steps, mistake: Mistake) -> Example:
    return Example(kind, document, steps=steps, mistake=mistake, invariant=Invariant.VALIDATION)


def _hrefs() -> Iterator[Example]:
    rule, first = checks.href_inside_widgets.name, ("actions", 0, "href")
    for tails, breaks in ((samples.STAYING, None), (samples.ESCAPING, rule)):
        for kind, tail in tails.items():
            document = surface([], [samples.action("a", "r1", WIDGETS + tail)])
            yield Example(kind, document, steps=first, rule=breaks)
    for kind, href in samples.WITHOUT_THE_PREFIX.items():
        yield _near_miss(kind, surface([], [samples.action("a", "r1", href)]), first, _PREFIX)
    escaping = {**_REDEEM, "href": WIDGETS + "../admin"}
    others = [samples.action(f"a{number}", f"r{number}") for number in range(_MAX_ACTIONS)]
    for position, actions, index in positions(escaping, others, _MAX_ACTIONS):
        yield Example(position, surface([], actions), steps=("actions", index, "href"), rule=rule)
    yield Example("named-by-a-reward", surface([CATALOG], [escaping]), steps=first, rule=rule)
    yield Example("not-personalized", surface([], [escaping], False), steps=first, rule=rule)


def _times() -> Iterator[Example]:
    rule, first = checks.posted_at.name, ("components", 0, "items", 0, "postedAt")
    start = samples.POSTED_AT.removesuffix("Z")
    texts = [
        *((kind, text + "Z", impossible) for kind, text, impossible in instants.edges()),
        *((kind, start + ending, False) for kind, ending in samples.REAL_ENDINGS.items()),
        *((kind, start + ending, True) for kind, ending in samples.WRONG_ENDINGS.items()),
        *((kind, text, True) for kind, text in samples.NO_DATE_TIMES.items()),
    ]
    for kind, text, wrong in texts:
        document = surface([history([entry(text)])], [])
        yield Example(kind, document, steps=first, rule=rule if wrong else None)

    too_long = surface([history([entry(f"{start}.{'1' * 20}Z")])], [])
    yield _near_miss("forty-one-characters", too_long, first, _LONG_TIME)

    wrong_entry = entry("2024-02-30T09:30:00Z")
    for position, entries, index in positions(wrong_entry, [entry()], _MAX_ENTRIES):
        steps = ("components", 0, "items", index, "postedAt")
        yield Example(f"entry-{position}", surface([history(entries)], []), steps=steps, rule=rule)
    wrong_history = history([wrong_entry])
    for company, fillers in (("its-like", [history([entry()])]), ("others", [BALANCE, TIER])):
        for position, parts, index in positions(wrong_history, fillers, _MAX_COMPONENTS):
            named = [{**part, "id": f"c{number}"} for number, part in enumerate(parts)]
            steps = ("components", index, *first[2:])
            yield Example(f"{position}-with-{company}", surface(named, []), steps=steps, rule=rule)
    yield Example("not-personalized", surface([wrong_history], [], False), steps=first, rule=rule)
    yield Example("with-actions", surface([wrong_history], [_REDEEM]), steps=first, rule=rule)


def _merchant_text() -> Iterator[Example]:
    places: list[tuple[str, Json, Steps]] = [
        ("program", surface([], []), ("context", "program", "name")),
        ("program", surface([], []), ("context", "program", "unitName")),
        ("action", surface([], [_REDEEM]), ("actions", 0, "label")),
    ]
    for name, (component, labels) in _LABELS.items():
        document = surface([component], [_REDEEM] if component is CATALOG else [])
        places += [(name, document, ("components", 0, *label)) for label in labels]
    for name, document, steps in places:
        for kind, text in samples.HOSTILE.items():
            yield Example(
                f"{name}-with-{kind}",
                replaced(document, steps, text),
                steps=steps,
                mistake=_MERCHANT_TEXT,
                invariant=Invariant.VALIDATION,
            )
