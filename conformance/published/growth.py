"""A suite only grows: an id keeps its text and its label for ever, or is retired."""

import hashlib
from collections.abc import Hashable, Iterable, Mapping

from conformance.contracts.contract import Contract
from conformance.document.values import Json, same
from conformance.document.write import write_ascii
from conformance.errors import InputError
from conformance.published.vectors import case_of, respelt, vector_of

_OUTPUTS = ("canonical", "fields", "refusal_fields")


class Vectors:
    """Those of an earlier export come first, in their order, so that a diff only adds lines."""

    def __init__(self, retired: Iterable[Json] = ()) -> None:
        self.current: dict[str, Json] = {}
        self.retired = {each["id"]: each for each in retired}
        self._ids: dict[Hashable, str] = {}

    def keep(self, old: Json, contracts: Mapping[str, Contract]) -> None:
        """Judge a published vector by today's contract."""
        if old["id"] in self.retired:
            return
        today, why = self._reviewed(old, contracts.get(old["entry"]))
        if why:
            self.retired[old["id"]] = {"id": old["id"], "reason": why}
        else:
            self._put(today)

    def add(self, vector: Json) -> Json:
        """The vector under the id that it has in the suite, whether or not it is new."""
        name = self._ids.get(_question(vector), vector["id"])
        while _question(vector) not in self._ids and (name in self.current or name in self.retired):
            mark = write_ascii([name, vector["text"], vector.get("context")]).encode()
            name = f"{vector['id']}-{hashlib.sha256(mark).hexdigest()[:6]}"
        return self._put(vector | {"id": name})

    def _put(self, vector: Json) -> Json:
        self.current[vector["id"]] = vector
        self._ids.setdefault(_question(vector), vector["id"])
        return vector

    def _reviewed(self, old: Json, contract: Contract | None) -> tuple[Json, str]:
        if contract is None:
            return old, f"the contract no longer has the entry point {old['entry']}"
        if first := old.get("same_as"):
            if first not in self.current:
                return old, f"it is another spelling of {first}, which is retired"
            if (expect := contract.oracle.label(old["text"]).expect) != old["expect"]:
                return old, f"it expects {old['expect']}, and the contract now says {expect}"
            return respelt(self.current[first], "", old["text"]) | {"id": old["id"]}, ""
        try:
            if "context" in old:
                contract.check_context(old["context"], "its `context`")
        except InputError as error:
            return old, str(error)
        today = vector_of(case_of(old), contract)
        return today, _change(old, today)


def _question(vector: Json) -> Hashable:
    about = vector.get("same_as") or vector.get("probe", {}).get("name")
    asked = vector["text"], write_ascii(vector.get("context"))
    return vector["entry"], vector["invariant"], about, *asked


def _change(old: Json, today: Json) -> str:
    """Why an implementation that was right by `old` may be wrong today."""
    was, now = (each["expect"] + _for_whom(each) for each in (old, today))
    if was != now:
        return f"it expects {was}, and the contract now says {now}: {today['reason']}"
    for name in _OUTPUTS:
        for key, value in old.get(name, {}).items():
            if not same(value, today.get(name, {}).get(key)):
                return f"the contract now gives another `{name}` for {key}"
    return ""


def _for_whom(vector: Json) -> str:
    return " by a rule" if vector["expect"] == "reject" and "needs" in vector else ""
