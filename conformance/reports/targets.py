"""How reports name targets, and what they say of the abilities that one lacks."""

import re
from collections import Counter
from collections.abc import Iterable

from conformance.reports.text import inert
from conformance.results import Remedy, Result, Run

_LONGEST_LABEL = 36
_WORD = re.compile(r"""[^\s:'"=]+""")
ABILITIES: dict[str, str] = {
    Remedy.DECLARE_EMIT: "`emit` writes each accepted document back",
    Remedy.DECLARE_CANONICAL: "`canonical` gives a document's canonical text",
    Remedy.DECLARE_RULES: "`rules` enforces the contract's rules as well as its schema",
}
_ECHO = "If the endpoint answers with the document, --echo or --echo-at gives it `emit`."
_ADAPTER = (
    "An adapter round the implementation can declare an ability, by naming it in `can`. "
    "`conformance init SCHEMA` writes one to start from (docs/how-to/adapters.md)."
)


def labels(run: Run) -> dict[str, str]:
    """The shortest name that tells each target from the others. They are inert."""
    targets = dict.fromkeys([*(r.target for r in run.results), *(s.target for s in run.subjects)])
    names = {target: _names(target, run) for target in targets}
    uses = Counter(name for own in names.values() for name in set(own))
    return {
        target: next((name for name in own if uses[name] == 1), f"{own[0]} #{number}")
        for number, (target, own) in enumerate(names.items(), 1)
    }


def _names(target: str, run: Run) -> list[str]:
    """What it calls itself, then more and more of what the user wrote."""
    if "://" in target:
        return [_cut(target.partition("://")[2]), _cut(target)]
    selves = {
        (each.identity.name, each.identity.version)
        for each in run.subjects
        if each.target == target and each.identity and each.identity.name
    }
    claimed = [
        text for name, version in selves for text in (name, f"{name} {version}") if len(selves) == 1
    ]
    written = target.partition(":")[2] or target
    short = [_WORD.sub(_without_folders, name).strip() for name in (*claimed, written)]
    return [_cut(name) for name in (*short, written, target) if name] or [""]


def _without_folders(word: re.Match[str]) -> str:
    return word[0].rpartition("/")[2] or word[0]


def _cut(name: str) -> str:
    half = _LONGEST_LABEL // 2
    return inert(name if len(name) <= _LONGEST_LABEL else f"{name[: half - 3]}...{name[-half:]}")


def ability_advice(results: Iterable[Result]) -> list[str]:
    """Sentences that explain the abilities which these results ask for, if they ask for any."""
    wanted = [(name, r.target) for r in results for name in r.remedies if name in ABILITIES]
    abilities = {ability for ability, _ in wanted}
    meanings = [meaning for name, meaning in ABILITIES.items() if name in abilities]
    if not meanings:
        return []
    meaning = f"Some checks need an ability of the target: {'; '.join(meanings)}."
    return [meaning, *dict.fromkeys(_remedy(*each) for each in wanted)]


def _remedy(ability: str, target: str) -> str:
    is_endpoint = target.lower().startswith(("http://", "https://"))
    return _ECHO if is_endpoint and ability == Remedy.DECLARE_EMIT else _ADAPTER
