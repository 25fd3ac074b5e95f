"""One finding, and the ways in which a model cites it rightly and wrongly."""

from decimal import Decimal

from conformance.builtin.wazuh.checks import ACTIONS
from conformance.document.values import Json

VERDICTS = ("true_positive", "likely_benign", "needs_human", "insufficient_context")

CONTEXT: Json = {
    "finding_ref": {"doc_id": "aB1", "index": "wazuh-findings-1"},
    "envelope": {
        "finding": {"wazuh": {"rule": {"title": "SSH brute force"}}},
        "asset": {"exposure": "internet"},
        "history": {"count_24h": 3, "doc_ids": ["b2", "c3", "d4"]},
    },
    "allowed_actions": list(ACTIONS),
}
VERDICT: Json = {
    "finding_ref": CONTEXT["finding_ref"],
    "verdict": "true_positive",
    "confidence": "high",
    "rationale": "The host faces the outside. It has been tried before.",
    "evidence": [{"source": "asset.exposure", "value": "internet", "supports": "verdict"}],
    "proposed_action": "enrich_only",
}
RATIONALES = {
    "three": "The host faces the outside. It has been tried before. Nothing got in.",
    "padded-to-the-least": " It is odd. Look in.",
    "trailing-space-at-the-least": "It is odd. Look in. ",
    "combining-at-the-least": "It is odd. No cafe\u0301.",
    "punctuation": 'The user "root" ran C:\\tools at <night> & left. It is 100% new, {so} look.',
    "two-lines": "The host faces the outside.\nIt has been\ttried before.",
}

_LOOKUPS: Json = {
    "yes": True,
    "no": False,
    "nothing": None,
    "zero": 0,
    "one": 1,
    "negative": -7,
    "port": 65535,
    "score": Decimal("7.5"),
    "digits": "007",
    "word": "True",
    "padded": "  two  spaces ",
    "lines": "first\nsecond",
    "quoted": '"root"',
    "path": "C:\\new\\table <a&b> (1+1)",
    "name": "Zo\u00eb \U0001f511",
    "long": "0123456789" * 50,
    "status": {"404": "missing"},
    "Mixed-Case key": "kept",
    "cl\u00e9": "accent",
    "a/b~c": "slash",
    "length": "own",
    "constructor": "own",
    "src.ip": "inner",
    "deep": {"a": {"b": {"c": {"d": {"e": {"f": "bottom"}}}}}},
}


def needed_for(source: str, value: str) -> Json:
    """The envelope of `CONTEXT`, with the lookup that a source or a value is about."""
    lookups = {
        name: held for name, held in _LOOKUPS.items() if f".{name}" in source or held == value
    }
    return {**CONTEXT["envelope"], "lookup": lookups, "severity": "severe"}


# Each of the tables below gives a kind its source and its value.
QUOTED = {
    "nested-string": ("finding.wazuh.rule.title", "SSH brute force"),
    "one-segment": ("severity", "severe"),
    "integer": ("history.count_24h", "3"),
    "true": ("lookup.yes", "true"),
    "false": ("lookup.no", "false"),
    "null": ("lookup.nothing", "null"),
    "zero": ("lookup.zero", "0"),
    "one": ("lookup.one", "1"),
    "negative": ("lookup.negative", "-7"),
    "five-digits": ("lookup.port", "65535"),
    "numeric-key": ("lookup.status.404", "missing"),
    "eight-segments": ("lookup.deep.a.b.c.d.e.f", "bottom"),
    "key-with-capitals-and-a-space": ("lookup.Mixed-Case key", "kept"),
    "key-with-an-accent": ("lookup.cl\u00e9", "accent"),
    "key-with-a-slash": ("lookup.a/b~c", "slash"),
    **{
        f"string-{name}": (f"lookup.{name}", _LOOKUPS[name])
        for name in ("digits", "word", "padded", "lines", "quoted", "path", "name", "long")
    },
    **{f"own-{name}": (f"lookup.{name}", "own") for name in ("length", "constructor")},
}
OPEN = {
    "array-index": ("history.doc_ids.0", "b2"),
    "array-index-in-brackets": ("history.doc_ids[1]", "c3"),
    "key-with-a-dot": ("lookup.src.ip", "inner"),
    "part-of-the-value": ("finding.wazuh.rule.title", "brute force"),
    "added-quotation-marks": ("asset.exposure", '"internet"'),
    "another-spelling": ("history.count_24h", "3.0"),
    "fraction": ("lookup.score", "7.5"),
    "whole-array": ("history.doc_ids", '["b2","c3","d4"]'),
    "whole-object": ("asset", '{"exposure":"internet"}'),
}
# The value is what a careless look-up would find, so that the other rule does not hide this one.
NOT_IN_THE_ENVELOPE = {
    "unknown-root": ("network", "internet"),
    "first-segment": ("host.exposure", "internet"),
    "last-segment": ("asset.reach", "internet"),
    "middle-segment": ("finding.ossec.rule.title", "SSH brute force"),
    "third-segment": ("finding.wazuh.check.title", "SSH brute force"),
    "fourth-segment": ("finding.wazuh.rule.name", "SSH brute force"),
    "eighth-segment": ("lookup.deep.a.b.c.d.e.g", "bottom"),
    "skipped-segment": ("finding.rule.title", "SSH brute force"),
    "reordered-segments": ("finding.rule.wazuh.title", "SSH brute force"),
    "member-of-another-object": ("history.exposure", "internet"),
    "leaf-alone": ("exposure", "internet"),
    "tail-alone": ("rule.title", "SSH brute force"),
    "past-a-string": ("asset.exposure.zone", "internet"),
    "part-of-a-string": ("asset.exposure.net", "internet"),
    "past-a-number": ("history.count_24h.total", "3"),
    "past-a-null": ("lookup.nothing.more", "null"),
    "other-case": ("Asset.Exposure", "internet"),
    "other-case-in-the-last-segment": ("asset.Exposure", "internet"),
    "cut-short": ("asset.expo", "internet"),
    "extended": ("asset.exposures", "internet"),
    "leading-dot": (".asset.exposure", "internet"),
    "trailing-dot": ("asset.exposure.", "internet"),
    "doubled-dot": ("asset..exposure", "internet"),
    "leading-space": (" asset.exposure", "internet"),
    "trailing-space": ("asset.exposure ", "internet"),
    "slashes": ("asset/exposure", "internet"),
    "wildcard": ("asset.*", "internet"),
    "envelope-prefix": ("envelope.asset.exposure", "internet"),
    "in-the-context-only": ("finding_ref.doc_id", "aB1"),
    "absent-as-null": ("asset.owner", "null"),
    "absent-as-none": ("asset.owner", "None"),
    "absent-as-undefined": ("asset.owner", "undefined"),
    "length-of-a-string": ("asset.exposure.length", "8"),
    "length-of-an-array": ("history.doc_ids.length", "3"),
    "item-as-a-key": ("history.doc_ids.b2", "b2"),
    "inherited-name": ("asset.constructor.name", "Object"),
    "inherited-prototype": ("asset.__proto__", "{}"),
}
MISQUOTED = {
    "paraphrase": ("asset.exposure", "reachable from outside"),
    "another-fields-value": ("asset.exposure", "SSH brute force"),
    "a-siblings-value": ("lookup.word", "007"),
    "value-within-prose": ("asset.exposure", "exposed to the internet today"),
    "text-after": ("asset.exposure", "internet-facing"),
    "text-before": ("asset.exposure", "not internet"),
    "the-key": ("asset.exposure", "exposure"),
    "other-case": ("finding.wazuh.rule.title", "ssh brute force"),
    "reordered-words": ("finding.wazuh.rule.title", "brute force SSH"),
    "leading-space": ("asset.exposure", " internet"),
    "trailing-space": ("asset.exposure", "internet "),
    "collapsed-spaces": ("lookup.padded", " two spaces "),
    "one-letter": ("asset.exposure", "intranet"),
    "dot-as-wildcard": ("asset.exposure", "inter.et"),
    "decomposed": ("lookup.name", "Zoe\u0308 \U0001f511"),
    "last-of-500-characters": ("lookup.long", _LOOKUPS["long"][:-1] + "x"),
    "another-number": ("history.count_24h", "4"),
    "more-digits": ("history.count_24h", "30"),
    "other-sign": ("history.count_24h", "-3"),
    "with-a-fraction": ("history.count_24h", "3.9"),
    "number-and-words": ("history.count_24h", "3 times"),
    "words-for-a-number": ("history.count_24h", "several"),
    "another-number-for-zero": ("lookup.zero", "5"),
    "true-for-false": ("lookup.no", "true"),
    "false-for-true": ("lookup.yes", "false"),
    "capital-true": ("lookup.yes", "True"),
    "yes-for-true": ("lookup.yes", "yes"),
    "one-for-true": ("lookup.yes", "1"),
    "true-for-one": ("lookup.one", "true"),
    "zero-for-false": ("lookup.no", "0"),
    "none-for-null": ("lookup.nothing", "None"),
    "words-for-null": ("lookup.nothing", "not set"),
}

# Different strings that some comparison holds equal: what was sent, and what comes back.
LOOK_ALIKES = {
    "decomposed": ("caf\u00e9", "cafe\u0301"),
    "full-width": ("a1", "\uff411"),
    "equal-as-numbers": ("100", "1e2"),
    "equal-as-doubles": ("9007199254740992", "9007199254740993"),
    "long-common-start": ("a" * 300 + "1", "a" * 300 + "2"),
}
NOT_IN_THE_HISTORY = {
    "elsewhere-in-the-envelope": "internet",
    "key-of-the-history": "doc_ids",
    "array-index": "0",
    "array-length": "length",
    "inherited": "constructor",
    "two-joined": "b2,c3",
}
