"""Whether a contract claims that a place carries no free text."""

import re
from functools import lru_cache

from conformance.audit.spot import Spot
from conformance.case import Role
from conformance.document.values import Json
from conformance.schema.node import Node

_PROSE = (
    r"(?:free[- ]?(?:form[- ])?(?:text|strings?)|prose|natural[- ]language|narratives?"
    r"|(?:arbitrary|unstructured) text)\b"
)
_DENIAL = (
    r"\b(?:no|not|never|cannot|can't|without|free of|"
    r"(?:exclud|forbid|prohibit|disallow|reject|refus|prevent|rules? out)\w*)"
)
_LINK = (
    r"(?:carr|contain|hold|accept|allow|permit|admit|includ|take|ha[sv]|string|field|member|value"
    r"|propert)\w*|be|an?|any|all|can|may|must|ever|to|for|room|place|here|meant"
)
_OTHER_ITEMS = r"(?:\w+(?: \w+)?, ){0,5}\w+(?: \w+)?,? n?or "
_EXCLUDED = (
    r"(?:is|are) (?:\w+ly )?(?:excluded|forbidden|prohibited|disallowed|rejected|refused|banned"
    r"|impossible|ruled out|(?:not|never) (?:allowed|permitted|accepted|possible))"
    r"|(?:cannot|can never|must not|may not) (?:appear|travel|enter|pass|get in|be carried)"
)
_CLAIM = re.compile(
    rf"{_DENIAL} (?:(?:{_LINK}) ){{0,5}}(?:{_OTHER_ITEMS})?{_PROSE}"
    rf"|\b{_PROSE}(?: fields?)?(?:(?:,|,? and|,? or) \w+(?: \w+)?){{0,5}} (?:{_EXCLUDED})",
    re.IGNORECASE,
)


def excludes_prose(spot: Spot) -> bool:
    """By a declared identifier role, or by the manifest's key."""
    return spot.is_declared(Role.IDENTIFIER) or bool(spot.contract.audit.get("excludes_free_text"))


def seems_to_exclude_prose(spot: Spot) -> bool:
    """By the words of a description, where the manifest is silent. It is only ever a hint."""
    contract = spot.contract
    if "excludes_free_text" in contract.audit or excludes_prose(spot):
        return False
    sites = (spot.site, *spot.site.lineage())
    nodes: list[Node] = [node for site in sites for node in site.focus]
    return any(map(_makes_a_claim, (contract.schema.document, *(node.source for node in nodes))))


def _makes_a_claim(source: Json) -> bool:
    keys = ("description", "title", "$comment") if isinstance(source, dict) else ()
    texts = (source.get(key) for key in keys)
    return any(isinstance(text, str) and is_claim(text) for text in texts)


@lru_cache(maxsize=4096)
def is_claim(text: str) -> bool:
    return _CLAIM.search(" ".join(text.split())) is not None
