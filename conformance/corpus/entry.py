"""A recorded case, as `schemas/corpus.schema.json` describes it."""

import hashlib
import re

from msgspec.structs import asdict, replace

from conformance.case import Case, Invariant, Mistake
from conformance.contracts.contract import Contract
from conformance.document.canonical import PROFILES
from conformance.document.parse import parse
from conformance.document.values import Json
from conformance.document.write import write_ascii
from conformance.invariants.signed import profile_text
from conformance.schema.verdict import Expect

FORMAT = 1

_UNEXPLAINED = Mistake("recorded", "a recorded document", "")


def entry_of(case: Case, contract: Contract, invariant: Invariant) -> Json:
    entry = {
        "format": FORMAT,
        "id": None,
        "contract": contract.name,
        "entry": contract.entry,
        "schema_digest": contract.schema.digest,
        "invariant": str(invariant),
        "expect": str(case.expect),
        "rule": case.rule,
        "latitude": list(case.latitude) or None,
        "text": case.text,
        "context": case.context,
        "spellings": list(case.spellings) or None,
        **expected_outputs(case, contract),
        "mistake": asdict(case.mistake),
        "pointer": case.pointer or None,
        "place": case.place or None,
        "keyword": case.keyword,
        "location": case.location,
        "found_as": case.found_as or case.id or None,
    }
    entry["id"] = f"{invariant}:corpus:{slug(case.mistake.name)}-{fingerprint(entry)}"
    return {name: value for name, value in entry.items() if value is not None}


def expected_outputs(case: Case, contract: Contract) -> dict[str, Json]:
    """What a reply must hold, for a reader that has neither our profiles nor our rules."""
    if case.expect is not Expect.ACCEPT:
        return {}
    document = parse(case.text)
    texts = {profile: profile_text(document, profile) for profile in PROFILES}
    outputs = {
        "canonical": {profile: text for profile, text in texts.items() if text is not None},
        "fields": expected_fields(contract, document, case.context, True),
    }
    return {name: value for name, value in outputs.items() if value}


def expected_fields(
    contract: Contract, document: Json, context: Json, accepted: bool
) -> dict[str, Json]:
    """For each ability, the members that a reply must add."""
    fields = {
        ability: contract.rulebook.expected_fields(document, context, accepted, [ability])
        for ability in ("rules", "decide")
    }
    return {ability: found for ability, found in fields.items() if found}


def fingerprint(entry: Json) -> str:
    """The same for two entries that put the same requests to one invariant."""
    sent = [
        entry.get(name)
        for name in ("contract", "entry", "invariant", "text", "context", "spellings")
    ]
    return hashlib.sha256(write_ascii(sent).encode()).hexdigest()[:12]


def slug(name: str) -> str:
    return re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")[:48] or "case"


def case_of(entry: Json) -> Case:
    mistake = replace(_UNEXPLAINED, **{k: v for k, v in entry.get("mistake", {}).items() if v})
    return Case(
        id=entry["id"],
        text=entry["text"],
        expect=Expect(entry["expect"]),
        invariant=Invariant(entry["invariant"]),
        mistake=mistake,
        pointer=entry.get("pointer", ""),
        place=entry.get("place", ""),
        keyword=entry.get("keyword"),
        location=entry.get("location"),
        entry=entry["entry"],
        context=entry.get("context"),
        rule=entry.get("rule"),
        latitude=tuple(entry.get("latitude", ())),
        spellings=tuple(entry.get("spellings", ())),
        found_as=entry.get("found_as", ""),
        is_recorded=True,
    )


def text_of(entry: Json) -> str:
    """One member a line, and ASCII alone, so that a review shows what is invisible."""
    members = (f'  "{name}": {write_ascii(value)}' for name, value in entry.items())
    return "{\n" + ",\n".join(members) + "\n}\n"
